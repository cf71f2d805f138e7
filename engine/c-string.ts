import type { Bytes } from '../core/bytes';

/** What C's string functions see of the bytes: all before the first zero. */
export function beforeZero(bytes: Bytes): Bytes {
  const end = bytes.indexOf('\0');
  return end < 0 ? bytes : bytes.slice(0, end);
}

/** An argument as it ends an error's text, from which Redis trims line breaks. */
export function asPrinted(bytes: Bytes): Bytes {
  return beforeZero(bytes).replace(/(?<![\r\n])[\r\n]+$/, '');
}
