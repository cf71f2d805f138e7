import type { KeyType, Row } from '../../core/key-snapshot';

/** What the keyspace needs of each type of value. */
export interface Value {
  readonly type: KeyType;
  /** The number of elements, or of bytes in a string. */
  readonly size: number;
  /** What OBJECT ENCODING says. */
  readonly encoding: string;
  /** A copy that shares nothing mutable. */
  clone(): Value;
  /** All that can be read of the value, in its own order. Two values with the same rows count as unchanged. */
  rows(): Iterable<Row>;
  /** Hashes only: when the first field expires, in Unix milliseconds, or Infinity. */
  readonly nextExpiry?: number;
  /** Hashes only: removes the fields that expired before `now`. */
  dropExpired?(now: number): void;
  /** Hashes only: makes each field expire this much later. */
  postpone?(ms: number): void;
}

/** A class of values. Called with no arguments, it makes an empty one. */
export type ValueClass<V extends Value> = new () => V;
