import { isUtf8 } from 'node:buffer';

/** A binary-safe string: each character is one byte, 0 to 255. V8 stores these compactly, and they key a Map. */
export type Bytes = string;

/** Encodes text as UTF-8. */
export function toBytes(text: string): Bytes {
  return Buffer.from(text, 'utf8').toString('latin1');
}

/** Decodes UTF-8, with U+FFFD for bytes that are not. */
export function toText(bytes: Bytes): string {
  return /[\x80-\uffff]/.test(bytes) ? toBuffer(bytes).toString('utf8') : bytes;
}

/** Whether the bytes are valid UTF-8. */
export function isText(bytes: Bytes): boolean {
  return !/[\x80-\xff]/.test(bytes) || isUtf8(toBuffer(bytes));
}

export function toBuffer(bytes: Bytes): Buffer {
  return Buffer.from(bytes, 'latin1');
}

export function sha1(bytes: Bytes): string {
  // Loaded late: it takes several milliseconds, and most lints need no digest.
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  return createHash('sha1').update(bytes, 'latin1').digest('hex');
}

/** V8 copies a shorter substring. A longer one only points into its source. */
const SHORTEST_SHARED_SUBSTRING = 13;

/** The same bytes, in memory of their own. A substring would keep its whole source alive. */
export function detach(bytes: Bytes): Bytes {
  return bytes.length < SHORTEST_SHARED_SUBSTRING ? bytes : [bytes[0], bytes.slice(1)].join('');
}
