import type { Bytes } from '../../core/bytes';

/** Up to this length, a copy is cheap. V8 would give an array that grows in place 16 spare slots. */
const LONGEST_COPIED = 16;

/** The array with items put in at `index`: the same array, or a new one with no room to spare. */
export function withInserted<T>(array: T[], index: number, ...items: T[]): T[] {
  if (array.length < LONGEST_COPIED) return array.toSpliced(index, 0, ...items);
  array.splice(index, 0, ...items);
  return array;
}

const MOST_REMEMBERED = 4096;
const LONGEST_REMEMBERED = 64;

const recent = new Map<Bytes, Bytes>();

/** An equal string that other values may already hold. Many small hashes have the same few field names. */
export function shared(bytes: Bytes): Bytes {
  if (bytes.length > LONGEST_REMEMBERED) return bytes;
  const known = recent.get(bytes);
  if (known !== undefined) return known;
  if (recent.size === MOST_REMEMBERED) recent.clear();
  recent.set(bytes, bytes);
  return bytes;
}
