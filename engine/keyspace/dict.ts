import type { Bytes } from '../../core/bytes';
import { mapKey } from '../../core/bytes-map';

/**
 * V8 keeps a deleted key in its bucket until the Map is rebuilt, so adding and deleting one key over and over, as a
 * lock does, takes time in proportion to the Map's size. A larger one therefore deletes this many keys at a time.
 */
const DELETION_BATCH = 1024;
/** A longer key is not worth keeping in memory until then. */
const LONGEST_KEPT_KEY = 1024;

/** A map that also has O(1) access by position, for random picks and SCAN. A delete moves the last entry. */
export class Dict<V> {
  private readonly positions = new Map<string, number | undefined>();
  /** The keys that were left in `positions` with no position. */
  private deleted: Set<string> | undefined = undefined;
  private readonly keyList: Bytes[] = [];
  private readonly valueList: V[] = [];

  get size(): number {
    return this.keyList.length;
  }

  get keys(): readonly Bytes[] {
    return this.keyList;
  }

  /** In the order of `keys`. */
  get values(): readonly V[] {
    return this.valueList;
  }

  has(key: Bytes): boolean {
    return this.positions.get(mapKey(key)) !== undefined;
  }

  get(key: Bytes): V | undefined {
    const position = this.positions.get(mapKey(key));
    return position === undefined ? undefined : this.valueList[position];
  }

  /** Returns whether the key is new. */
  set(key: Bytes, value: V): boolean {
    const name = mapKey(key);
    const position = this.positions.get(name);
    if (position !== undefined) {
      this.valueList[position] = value;
      return false;
    }
    this.positions.set(name, this.keyList.length);
    this.keyList.push(key);
    this.valueList.push(value);
    return true;
  }

  /** The positions whose keys a delete of `key` would take or move. */
  disturbedBy(key: Bytes): number[] {
    const position = this.positions.get(mapKey(key));
    return position === undefined ? [] : [position, this.size - 1];
  }

  delete(key: Bytes): boolean {
    const name = mapKey(key);
    const position = this.positions.get(name);
    if (position === undefined) return false;
    this.forget(name);
    const lastKey = this.keyList.pop() as Bytes;
    const lastValue = this.valueList.pop() as V;
    if (position < this.keyList.length) {
      this.keyList[position] = lastKey;
      this.valueList[position] = lastValue;
      this.positions.set(mapKey(lastKey), position);
    }
    return true;
  }

  /** Moves each of these keys, which it must have, to its position. */
  arrange(places: ReadonlyMap<number, Bytes>): void {
    const { keyList, valueList, positions } = this;
    for (const [at, key] of places) {
      if (keyList[at] === key) continue;
      const from = positions.get(mapKey(key)) as number;
      [keyList[at], keyList[from]] = [keyList[from], keyList[at]];
      [valueList[at], valueList[from]] = [valueList[from], valueList[at]];
      positions.set(mapKey(keyList[at]), at).set(mapKey(keyList[from]), from);
    }
  }

  /**
   * One page of a SCAN. It walks from the end to the start, and a delete only moves an entry towards the start, so
   * an entry that is there throughout is never missed.
   */
  scan(cursor: number, count: number): { cursor: number; keys: Bytes[] } {
    const end = cursor === 0 ? this.size : Math.min(cursor, this.size);
    const start = Math.max(0, end - count);
    return { cursor: start, keys: this.keyList.slice(start, end) };
  }

  private forget(key: string): void {
    if (this.size < DELETION_BATCH || key.length > LONGEST_KEPT_KEY) {
      this.positions.delete(key);
      return;
    }
    this.positions.set(key, undefined);
    this.deleted ??= new Set();
    if (this.deleted.add(key).size < DELETION_BATCH) return;
    for (const old of this.deleted) if (this.positions.get(old) === undefined) this.positions.delete(old);
    this.deleted = undefined;
  }
}
