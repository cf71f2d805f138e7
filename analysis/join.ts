import { derive } from './derivation';
import { copy, FALSY, type Fact, NEVER, NUMBER, type Origin, TABLE, type Table, TRUTHY, type Value } from './value';
import {
  type Callee,
  type Failure,
  NO_CALLEE,
  NO_FAILURE,
  NO_PROOFS,
  type NumberFacts,
  type Proofs,
} from './value-facts';

/** A value follows this many tables at most, so that joining takes constant time. */
const MAX_TABLES = 4;

/** Of two origins, the one that a rule has more to say about. */
const INTEREST = ['keys', 'literal', 'computed', 'decoded', 'argv', 'reply'];

/** What is known of a value that is one or the other. */
export function join(a: Value, b: Value): Value {
  if (a === b || b.kinds === 0) return a;
  if (a.kinds === 0) return b;
  // Nil and false add only their kind, and what it proves.
  const only = a.kinds & TRUTHY && b.kinds & TRUTHY ? undefined : a.kinds & TRUTHY ? a : b;
  const value = copy(only ?? NEVER);
  value.kinds = a.kinds | b.kinds;
  value.failure = joinFailures(a.failure, b.failure, only?.failure);
  value.proofs = joinProofs(a, b, only?.proofs);
  if (only) return value;
  if (a.constant === b.constant) value.constant = a.constant;
  value.origin = joinOrigins(a, b);
  value.tables = joinTables(a, b);
  value.callee = joinCallees(a.callee, b.callee);
  value.number = joinNumbers(a, b);
  if (a.id !== b.id) return derive(value, 'either', [a, b]);
  value.id = a.id;
  value.derivation = a.derivation;
  return value;
}

const same = <T>(a: T, b: T): T | undefined => (a === b ? a : undefined);

function joinOrigins(a: Value, b: Value): Origin | undefined {
  if (!a.origin || !b.origin) return undefined;
  // An empty string stands in for a value to come.
  if (a.constant === '' || b.constant === '') return a.constant === '' ? b.origin : a.origin;
  if (a.origin.kind !== b.origin.kind) {
    return INTEREST.indexOf(a.origin.kind) > INTEREST.indexOf(b.origin.kind) ? a.origin : b.origin;
  }
  const differ = 'index' in a.origin && 'index' in b.origin && a.origin.index !== b.origin.index;
  return differ ? { kind: a.origin.kind as 'keys' | 'argv', node: a.origin.node } : a.origin;
}

function joinTables(a: Value, b: Value): Table[] | undefined {
  if (!(a.kinds & b.kinds & TABLE) || a.tables === b.tables) return a.tables ?? b.tables;
  const tables = a.tables && b.tables && [...new Set([...a.tables, ...b.tables])];
  return tables && tables.length <= MAX_TABLES ? tables : undefined;
}

function joinCallees(a: Callee, b: Callee): Callee {
  return a.closure === b.closure && a.api === b.api && a.iteration === b.iteration ? a : NO_CALLEE;
}

function joinFailures(a: Failure, b: Failure, only: Failure | undefined): Failure {
  if (a === NO_FAILURE && b === NO_FAILURE) return a;
  return {
    missing: a.missing ?? b.missing,
    pcallResult: only ? only.pcallResult : (a.pcallResult ?? b.pcallResult),
    pending: only?.pending,
  };
}

function common(a: Fact[] | undefined, b: Fact[] | undefined): Fact[] | undefined {
  return a && b && a.filter((fact) => b.includes(fact));
}

function joinProofs(
  { proofs: a, kinds }: Value,
  { proofs: b, kinds: otherKinds }: Value,
  only: Proofs | undefined,
): Proofs {
  if (a === NO_PROOFS && b === NO_PROOFS) return a;
  return {
    ifTrue: only ? only.ifTrue : common(a.ifTrue, b.ifTrue),
    ifFalse: !(kinds & FALSY) ? b.ifFalse : !(otherKinds & FALSY) ? a.ifFalse : common(a.ifFalse, b.ifFalse),
    measure: only ? only.measure : same(a.measure, b.measure),
    typeOf: only?.typeOf,
  };
}

function hasOnlyLiteralNumbers({ kinds, number, origin }: Value): boolean {
  return !(kinds & NUMBER) || number.defaulted || origin?.kind === 'literal';
}

function joinNumbers(first: Value, second: Value): NumberFacts {
  const a = first.number;
  const b = second.number;
  return {
    numeric: a.numeric || b.numeric,
    fraction: a.fraction || b.fraction,
    magnitude: a.magnitude && b.magnitude && Math.min(a.magnitude, b.magnitude),
    step: same(a.step, b.step),
    defaulted: hasOnlyLiteralNumbers(first) && hasOnlyLiteralNumbers(second),
    countsGroups: undefined,
    sample: same(a.sample, b.sample),
  };
}
