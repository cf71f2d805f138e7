import type { Bytes } from '../../core/bytes';
import { BytesMap, BytesSet } from '../../core/bytes-map';
import { cached } from '../../core/cached';
import type { KeyChange } from '../../core/key-snapshot';
import type { Database, Stored } from './database';
import { compareKey } from './snapshot';
import type { Value } from './value';

/** Each key as it was before its first change since the journal opened. */
export class Journal {
  private readonly originals = new Map<Database, BytesMap<Stored | undefined>>();
  /** Picks the values that cost too much to copy. Their keys can be neither compared nor rolled back. */
  skips?: (value: Value) => boolean;
  readonly skipped = new Map<Database, BytesSet>();

  record(db: Database, key: Bytes): void {
    const keys = cached(this.originals, db, () => new BytesMap());
    if (keys.has(key) || this.skipped.get(db)?.has(key)) return;
    const stored = db.getRaw(key);
    if (stored && this.skips?.(stored.value)) cached(this.skipped, db, () => new BytesSet()).add(key);
    else keys.set(key, stored && { value: stored.value.clone(), expiresAt: stored.expiresAt });
  }

  /** How one key differs from what it was, if it does. */
  change(db: Database, key: Bytes, now: number, maxRows?: number): KeyChange | undefined {
    const keys = this.originals.get(db);
    const difference = keys?.has(key) ? compareKey(keys.get(key), db.getRaw(key), now, maxRows) : undefined;
    return difference && { db: db.index, key, ...difference };
  }

  /** The kind of change. It compares the contents only if the sizes are the same. */
  effect(db: Database, key: Bytes): 'created' | 'changed' | 'deleted' | undefined {
    const keys = this.originals.get(db);
    if (this.skipped.get(db)?.has(key)) return db.getRaw(key) ? 'changed' : 'deleted';
    if (!keys?.has(key)) return undefined;
    const [before, after] = [keys.get(key), db.getRaw(key)];
    if (!before || !after) return before ? 'deleted' : after && 'created';
    return before.value.size !== after.value.size || compareKey(before, after, 0) ? 'changed' : undefined;
  }

  /** A key as it was when the journal opened. */
  original(db: Database, key: Bytes): Stored | undefined {
    const keys = this.originals.get(db);
    return keys?.has(key) ? keys.get(key) : db.getRaw(key);
  }

  /** The keys that differ from what they were, in the order of their first change. */
  *changes(now: number, maxRows?: () => number): Generator<KeyChange> {
    for (const [db, keys] of this.originals) {
      for (const key of keys.keys()) {
        const change = this.change(db, key, now, maxRows?.());
        if (change) yield change;
      }
    }
  }

  /** Each key that was opened for a change, in that order. Some may be as they were. */
  *written(): Generator<[Database, Bytes]> {
    for (const [db, keys] of this.originals) for (const key of keys.keys()) yield [db, key];
  }

  /** Puts every key back as it was, and starts afresh. */
  rollBack(): void {
    for (const [db, keys] of this.originals) for (const [key, stored] of keys) db.setRaw(key, stored);
    this.originals.clear();
  }
}
