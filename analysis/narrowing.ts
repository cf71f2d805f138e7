import type { BinaryExpression } from 'luaparse';
import type { Bytes } from '../core/bytes';
import { join } from './join';
import { type Narrowing, NO_CHANGES, withNarrowing } from './store';
import {
  constantOf,
  FALSE,
  FALSY,
  type Fact,
  FUNCTION,
  factsIfTrue,
  isKnown,
  isOnly,
  NIL,
  NUMBER,
  type Operand,
  ofKinds,
  restrict,
  STRING,
  TABLE,
  TRUE,
  TRUTHY,
  type Value,
  withNumber,
  YES,
} from './value';
import { type Measure, proofsOf } from './value-facts';

/** What a test tells when it passes and when it fails. A side that cannot happen is left out. */
export interface TestSides {
  yes?: Narrowing;
  no?: Narrowing;
}

type Comparer = BinaryExpression['operator'];

const TYPE_KINDS = new Map(
  Object.entries({ nil: NIL, boolean: TRUE | FALSE, number: NUMBER, string: STRING, table: TABLE, function: FUNCTION }),
);
const MIRRORED: Partial<Record<Comparer, Comparer>> = { '<': '>', '>': '<', '<=': '>=', '>=': '<=' };
const HUGE = 1e9;

/** A side of a test keeps this many of its latest entries, so that a long chain of tests takes linear time. */
const MAX_NARROWED = 256;

export const NOTHING: Narrowing = [];
const OPEN: Required<TestSides> = { yes: NOTHING, no: NOTHING };

function proofs(facts: Fact[] | undefined): Narrowing {
  return facts?.length ? facts.map((cell) => ({ cell, value: YES })) : NOTHING;
}

/** Where the operand is of these kinds. */
function narrow({ value, cell }: Operand, kinds: number): Narrowing {
  const narrowed = restrict(value, kinds);
  // An item that is not nil proves that its list has items, even if the item could be false.
  const isPresent = !(narrowed.kinds & FALSY) || (kinds === ~NIL && !value.failure.missing && !isKnown(value));
  const facts = proofs(isPresent ? factsIfTrue(value) : narrowed.kinds & TRUTHY ? undefined : value.proofs.ifFalse);
  if (!cell || narrowed === value) return facts;
  const entry = { cell, value: narrowed };
  return followedBy(facts, [entry]);
}

/**
 * Whether a test of this value may be decided from its type. For a reply it may not: a test that a reply's type
 * decides is a mistake, and both of its branches still need checking.
 */
function isSettled({ origin, kinds, failure: { pcallResult } }: Value): boolean {
  const isInputTable = kinds === TABLE && (origin?.kind === 'keys' || origin?.kind === 'argv');
  return !pcallResult && (!origin || origin.kind === 'literal' || isInputTable);
}

function split(operand: Operand, kinds: number, settled: boolean): TestSides {
  const own = operand.value.kinds;
  return {
    yes: settled && own !== 0 && !(own & kinds) ? undefined : narrow(operand, kinds),
    no: settled && own !== 0 && !(own & ~kinds) ? undefined : narrow(operand, ~kinds),
  };
}

export function truthSides(operand: Operand): TestSides {
  return split(operand, TRUTHY, isSettled(operand.value) && !operand.value.proofs.measure);
}

export function negate({ yes, no }: TestSides): TestSides {
  return { yes: no, no: yes };
}

function followedBy(first: Narrowing, second: Narrowing): Narrowing {
  if (first.length === 0 || second.length === 0) return first.length === 0 ? second : first;
  const all = [...first, ...second];
  return all.length > MAX_NARROWED ? all.slice(-MAX_NARROWED) : all;
}

export function both(first?: Narrowing, second?: Narrowing): Narrowing | undefined {
  return first && second && followedBy(first, second);
}

/** What holds when one or the other does. */
export function either(first?: Narrowing, second?: Narrowing): Narrowing | undefined {
  if (!first || !second) return first ?? second;
  if (first.length === 0 || second.length === 0) return NOTHING;
  const others = withNarrowing(NO_CHANGES, second);
  const common: Narrowing[number][] = [];
  withNarrowing(NO_CHANGES, first).forEach((value, cell) => {
    const other = others.get(cell);
    if (other) common.push({ cell, value: join(value, other) });
  });
  return common;
}

function holds(left: Bytes | number, operator: Comparer, right: Bytes | number): boolean {
  if (operator === '==') return left === right;
  return operator === '<'
    ? left < right
    : operator === '<='
      ? left <= right
      : operator === '>'
        ? left > right
        : left >= right;
}

/** What comparing a length, a count or a counter with `other` tells. */
function measureSides(operand: Operand, operator: Comparer, other: Value): Required<TestSides> {
  const { proofs, number } = operand.value;
  return proofs.measure || number.sample !== undefined ? sidesBySamples(operand, operator, other) : OPEN;
}

function sidesBySamples({ value, cell }: Operand, operator: Comparer, other: Value): Required<TestSides> {
  const { measure } = value.proofs;
  const { sample } = value.number;
  const limit = constantOf(other);
  const sides = { yes: NOTHING, no: NOTHING };
  const addWithout = (sample: Bytes | number, narrowing: Narrowing): void => {
    if (holds(sample, operator, limit ?? 1)) sides.no = followedBy(sides.no, narrowing);
    else sides.yes = followedBy(sides.yes, narrowing);
  };
  if (measure) {
    addWithout(measure.empty, proofs(measure.filled));
    if (Number(limit ?? 1) <= 8000) addWithout(HUGE, proofs(measure.bounded));
    const side = measure.nothing && limit !== undefined && sideOfOnlyEmpty(measure, operator, limit);
    if (side) sides[side] = followedBy(sides[side], proofs([measure.nothing as Fact]));
  }
  if (cell && sample !== undefined && limit !== undefined) {
    addWithout(sample, [{ cell, value: withNumber(value, { sample: undefined }) }]);
  }
  return sides;
}

/** The side of a comparison that a measure takes only when it is empty, if there is one. */
function sideOfOnlyEmpty(
  { empty, most = HUGE }: Measure,
  operator: Comparer,
  limit: Bytes | number,
): 'yes' | 'no' | false {
  if (typeof empty !== 'number' || typeof limit !== 'number') return operator === '==' && limit === empty && 'yes';
  const isEmptyTaken = holds(empty, operator, limit);
  const others = [empty + 1, most, Math.min(Math.max(limit, empty + 1), most)];
  return others.every((other) => holds(other, operator, limit) !== isEmptyTaken) && (isEmptyTaken ? 'yes' : 'no');
}

function isFixed({ kinds }: Value): boolean {
  return kinds === NIL || kinds === FALSE || kinds === TRUE;
}

function bothSides(first: TestSides, second: TestSides): TestSides {
  if (first === OPEN || second === OPEN) return first === OPEN ? second : first;
  return { yes: both(first.yes, second.yes), no: both(first.no, second.no) };
}

function equalitySides(subject: Operand, other: Value): TestSides {
  const { kinds } = subject.value;
  const { typeOf } = subject.value.proofs;
  const typeKinds = typeOf && TYPE_KINDS.get(constantOf(other) as Bytes);
  if (typeOf && typeKinds) {
    const isCurrent = typeOf.cell?.value.kinds === typeOf.value.kinds;
    return split(
      isCurrent ? typeOf : { node: typeOf.node, value: typeOf.value },
      typeKinds,
      !typeOf.value.failure.pcallResult && typeKinds === TABLE,
    );
  }
  if (isFixed(other)) return split(subject, other.kinds, isSettled(subject.value));
  // A value that equals one that is not missing is not missing either.
  const mayBothLack = other.failure.missing !== undefined || isOnly(other, FALSY);
  return mayBothLack || !(kinds & TRUTHY) ? OPEN : { yes: narrow(subject, TRUTHY), no: NOTHING };
}

export function comparisonSides(left: Operand, operator: Comparer, right: Operand): TestSides {
  if (operator === '~=') return negate(comparisonSides(left, '==', right));
  const first = constantOf(left.value);
  const second = constantOf(right.value);
  if (first !== undefined && second !== undefined && typeof first === typeof second) {
    return holds(first, operator, second) ? { yes: NOTHING, no: undefined } : { yes: undefined, no: NOTHING };
  }
  let sides = bothSides(
    measureSides(left, operator, right.value),
    measureSides(right, MIRRORED[operator] ?? operator, left.value),
  );
  if (operator !== '==') return sides;
  if (!isFixed(right.value) || isFixed(left.value)) sides = bothSides(sides, equalitySides(right, left.value));
  return isFixed(left.value) ? sides : bothSides(sides, equalitySides(left, right.value));
}

function factsIn(side: Narrowing = NOTHING): Fact[] {
  const facts: Fact[] = [];
  for (let at = 0; at < side.length; at++) if (side[at].value === YES) facts.push(side[at].cell);
  return facts;
}

/** The boolean that a test gives, which proves what the test does. */
export function booleanOf({ yes, no }: TestSides): Value {
  const value = ofKinds((yes ? TRUE : 0) | (no ? FALSE : 0));
  value.proofs = proofsOf(factsIn(yes), factsIn(no));
  return value;
}
