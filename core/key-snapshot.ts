import type { Bytes } from './bytes';

export type KeyType = 'string' | 'list' | 'hash' | 'set' | 'zset' | 'stream' | 'array' | 'ReJSON-RL';

/**
 * One element of a value, for people to read: a list's index and element, a hash's field and value, a sorted set's
 * member and score, a stream's id and fields, a JSON scalar's path and text.
 * A string and a set's member have no label.
 */
export interface Row {
  label?: Bytes;
  value: Bytes;
  /** When a hash field expires, in Unix milliseconds. */
  expiresAt?: number;
  /** In a `KeyChange`: the other side lacks this row. */
  differs?: true;
}

/** A key as it stood at one moment, or a page of it. */
export interface KeySnapshot {
  type: KeyType;
  /** Milliseconds left; absent where the key does not expire. */
  ttl?: number;
  /** The number of elements, or of bytes in a string. */
  size: number;
  rows: Row[];
  /** Whether the key has rows that are not in `rows`. */
  partial: boolean;
}

/** A key that a run created (no `before`), deleted (no `after`) or changed. */
export interface KeyChange {
  db: number;
  key: Bytes;
  before?: KeySnapshot;
  after?: KeySnapshot;
}
