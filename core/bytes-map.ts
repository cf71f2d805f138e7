import { createHash } from 'node:crypto';
import type { Bytes } from './bytes';

/** V8 hashes a longer string by its length alone, so a Map with many of one length slows down with each. */
export const LONGEST_HASHED_STRING = 16383;

/** A short string that stands for the bytes in a Map or a Set. Its first character is no byte, so no two clash. */
export function mapKey(bytes: Bytes): string {
  if (bytes.length <= LONGEST_HASHED_STRING) return bytes;
  return `\u0100${createHash('sha256').update(bytes, 'latin1').digest('binary')}`;
}

/** A Map for keys that users choose, and that may be long. It keeps the order of insertion. */
export class BytesMap<V> {
  private readonly entries = new Map<string, [Bytes, V]>();

  constructor(entries: Iterable<readonly [Bytes, V]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.entries.size;
  }

  has(key: Bytes): boolean {
    return this.entries.has(mapKey(key));
  }

  get(key: Bytes): V | undefined {
    return this.entries.get(mapKey(key))?.[1];
  }

  set(key: Bytes, value: V): this {
    this.entries.set(mapKey(key), [key, value]);
    return this;
  }

  delete(key: Bytes): boolean {
    return this.entries.delete(mapKey(key));
  }

  clear(): void {
    this.entries.clear();
  }

  *keys(): Generator<Bytes> {
    for (const [key] of this.entries.values()) yield key;
  }

  *values(): Generator<V> {
    for (const [, value] of this.entries.values()) yield value;
  }

  [Symbol.iterator](): Iterator<[Bytes, V]> {
    return this.entries.values();
  }
}

/** A Set for members that users choose, as `BytesMap` is a Map. */
export class BytesSet {
  private readonly members = new Map<string, Bytes>();

  constructor(members: Iterable<Bytes> = []) {
    for (const member of members) this.add(member);
  }

  get size(): number {
    return this.members.size;
  }

  has(member: Bytes): boolean {
    return this.members.has(mapKey(member));
  }

  add(member: Bytes): this {
    this.members.set(mapKey(member), member);
    return this;
  }

  delete(member: Bytes): boolean {
    return this.members.delete(mapKey(member));
  }

  [Symbol.iterator](): Iterator<Bytes> {
    return this.members.values();
  }
}
