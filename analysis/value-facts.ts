// The groups of facts that a `Value` holds. Each has its own join, in `join.ts`.
import type { Bytes } from '../core/bytes';
import type { Closure, Fact, Operand, PcallResult, Table, Value } from './value';

/** What calling a value does. */
export interface Callee {
  closure?: Closure;
  /** The sandbox's function or library that this is, such as `redis.call`. */
  api?: string;
  /** It is an iterator over these tables: the values of a round. */
  iteration?: { next(): Value[]; tables?: Table[] };
}

/** The ways in which a value may not be the usual one. */
export interface Failure {
  /** It is `false` or nil when the command finds nothing, unless `present` is proven. */
  missing?: { command: string; present: Fact };
  pcallResult?: PcallResult;
  /** It is really `value`, where `fact` is proven: the result of a `pcall`. */
  pending?: { fact: Fact; value: Value };
}

/** A length, a count or a status. Any value but `empty` proves `filled`, and an upper limit proves `bounded`. */
export interface Measure {
  empty: number | Bytes;
  filled: Fact[];
  bounded: Fact[];
  /** What being `empty` proves. */
  nothing?: Fact;
  /** The highest that it can be. */
  most?: number;
}

/** What a test of a value tells. */
export interface Proofs {
  /** What is proven when it is true, and when it is false or nil. */
  ifTrue?: Fact[];
  ifFalse?: Fact[];
  measure?: Measure;
  /** It is `type()` of this. */
  typeOf?: Operand;
}

/** What is known of a number, or of the number that a string spells. */
export interface NumberFacts {
  /** It is a string that spells a number. */
  numeric?: boolean;
  /** `score`: as a score it can have one, but scores in sums are mostly times. */
  fraction?: boolean | 'score';
  /** Its usual size, and its finest step if that is below 1. */
  magnitude?: number;
  step?: number;
  /** Where it is a number, that is a literal standing in for a missing string: `reply or 0`. */
  defaulted?: boolean;
  /** The length of a list of pairs or other groups. */
  countsGroups?: boolean;
  /** A value that this counter takes in its loop. */
  sample?: number;
}

// Every value and group has every field, in one order, and none is made by a spread: V8 reads and makes objects of one
// shape several times faster.
export function proofsOf(ifTrue?: Fact[], ifFalse?: Fact[], measure?: Measure, typeOf?: Operand): Proofs {
  return { ifTrue, ifFalse, measure, typeOf };
}

export function failureOf(
  missing?: Failure['missing'],
  pcallResult?: PcallResult,
  pending?: Failure['pending'],
): Failure {
  return { missing, pcallResult, pending };
}

export function measureOf(
  empty: number | Bytes,
  filled: Fact[],
  bounded: Fact[],
  nothing?: Fact,
  most?: number,
): Measure {
  return { empty, filled, bounded, nothing, most };
}

export function numberFacts({
  numeric,
  fraction,
  magnitude,
  step,
  defaulted,
  countsGroups,
  sample,
}: NumberFacts): NumberFacts {
  return { numeric, fraction, magnitude, step, defaulted, countsGroups, sample };
}

export const NO_CALLEE: Callee = { closure: undefined, api: undefined, iteration: undefined };
export const NO_FAILURE: Failure = failureOf();
export const NO_PROOFS: Proofs = proofsOf();
export const NO_NUMBER: NumberFacts = numberFacts({});
