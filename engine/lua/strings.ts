// Building strings within the limits of the watchdog and of V8.
import { constants } from 'node:buffer';
import type { Bytes } from '../../core/bytes';
import { Abort } from '../watchdog';
import { reserve, spend, spendOnBytes } from './vm/running';

/** V8 joins strings lazily, and copies them when they are first read, unseen by the watchdog. From here, it must not. */
const EAGER_LENGTH = 256 * 1024;

/** Call it before making a string of this length. */
export function reserveString(length: number): void {
  reserve(length);
  if (length > constants.MAX_STRING_LENGTH) {
    throw new Abort(`ERR the embedded engine cannot hold a string of more than ${constants.MAX_STRING_LENGTH} bytes`);
  }
}

/** Longer strings are seldom names. V8 also hashes very long ones badly, so that many would slow each other down. */
const LONGEST_INTERNED = 200;

/** For a name that is compared often. As a property name, V8 keeps one copy of the text, and compares it by address. */
export function intern(text: Bytes): Bytes {
  return text.length > LONGEST_INTERNED ? text : Object.keys({ [text]: 0 })[0];
}

export function joinStrings(left: Bytes, right: Bytes): Bytes {
  if (left.length + right.length < EAGER_LENGTH) return left + right;
  reserveString(left.length + right.length);
  return [left, right].join('');
}

/** V8 cannot be stopped inside one of its own functions, and crashes on too long a list, so work comes in batches. */
const BATCH_PIECES = 4096;
const BATCH_BYTES = 64 * 1024;

/** Collects the pieces of a string whose length is not known beforehand. */
export class StringBuilder {
  private readonly batches: Bytes[] = [];
  private pieces: Bytes[] = [];
  private length = 0;
  private batchedLength = 0;

  constructor(private readonly separator: Bytes = '') {}

  add(piece: Bytes): void {
    if (this.pieces.length === BATCH_PIECES) this.endBatch();
    this.pieces.push(piece);
    this.length += piece.length + this.separator.length;
    spend(1);
  }

  build(): Bytes {
    this.endBatch();
    if (this.batches.length === 1) return this.batches[0];
    reserveString(this.length);
    return this.batches.join(this.separator);
  }

  private endBatch(): void {
    reserveString(this.length - this.batchedLength);
    this.batches.push(this.pieces.join(this.separator));
    this.pieces = [];
    this.batchedLength = this.length;
  }
}

/** For a change that treats each byte alone. */
export function changeInBatches(text: Bytes, change: (batch: Bytes) => Bytes): Bytes {
  spendOnBytes(text.length);
  if (text.length <= BATCH_BYTES) return change(text);
  const result = new StringBuilder();
  for (let at = 0; at < text.length; at += BATCH_BYTES) {
    reserve(BATCH_BYTES);
    result.add(change(text.slice(at, at + BATCH_BYTES)));
  }
  return result.build();
}

/** V8's search takes linear time only for a needle up to about this long. */
const QUICK_NEEDLE = 200;

/** `indexOf`, within reach of the watchdog. */
export function findText(text: Bytes, needle: Bytes, from: number): number {
  const prefix = needle.slice(0, QUICK_NEEDLE);
  for (let at = from; ; ) {
    const start = text.indexOf(prefix, at);
    spendOnBytes((start < 0 ? text.length : start) - at + needle.length);
    if (start < 0 || needle.length <= QUICK_NEEDLE || text.slice(start, start + needle.length) === needle) return start;
    at = start + 1;
  }
}
