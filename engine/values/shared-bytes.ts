import type { Bytes } from '../../core/bytes';

const MOST_REMEMBERED = 4096;

const recent = new Map<Bytes, Bytes>();

/** An equal string that other values may already hold. Many small hashes have the same few field names. */
export function shared(bytes: Bytes): Bytes {
  const known = recent.get(bytes);
  if (known !== undefined) return known;
  if (recent.size === MOST_REMEMBERED) recent.clear();
  recent.set(bytes, bytes);
  return bytes;
}
