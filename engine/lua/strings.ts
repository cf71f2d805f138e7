// Building strings within the limits of the watchdog and of V8.
import { constants } from 'node:buffer';
import { type Bytes, detach } from '../../core/bytes';
import { Abort } from '../watchdog';
import { charge, chargeString, reserve, running, spend, spendOnBytes } from './vm/running';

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

/** A part of a shorter string than this may as well keep all of it. */
const SHORTEST_RELEASED = 128;

/**
 * A part of a string, as a value for a script. In V8 it would keep the whole alive, however small it is. So it is
 * copied each time its length falls below another power of two, and never holds more than twice its size.
 */
export function substring(text: Bytes, start: number, end: number): Bytes {
  const part = text.slice(start, end);
  chargeString(part.length);
  if (text.length < SHORTEST_RELEASED || Math.clz32(part.length) === Math.clz32(text.length)) return part;
  reserve(part.length);
  return detach(part);
}

export function joinStrings(left: Bytes, right: Bytes): Bytes {
  if (left.length + right.length < EAGER_LENGTH) return left + right;
  reserveString(left.length + right.length);
  return [left, right].join('');
}

/** V8 cannot be stopped inside one of its own functions, and crashes on too long a list, so work comes in batches. */
const BATCH_PIECES = 4096;
const BATCH_BYTES = 64 * 1024;

/** `LUAL_BUFFERSIZE`. */
const LUA_BUFFER_BYTES = 8192;

/** Tells a profile of a string that Lua builds in a buffer. It joins full buffers a few at a time, and hashes each result. */
export function chargeBuffer(length: number): void {
  if (running.profiler !== undefined)
    chargeString(length * (1 + Math.log2(Math.max(length / LUA_BUFFER_BYTES, 1)) / 2));
}

/** Up to this many pieces, adding strings is quicker than joining a list. */
const FEW_PIECES = 12;

/** Collects the pieces of a string whose length is not known beforehand. */
export class StringBuilder {
  private batches: Bytes[] | undefined = undefined;
  private pieces: Bytes[] = [];
  private length = 0;
  private batchedLength = 0;

  constructor(private readonly separator: Bytes = '') {}

  add(piece: Bytes): void {
    if (this.pieces.length === BATCH_PIECES) this.endBatch();
    this.pieces.push(piece);
    this.length += piece.length + this.separator.length;
    spend(1);
    charge('joinedPiece');
  }

  build(): Bytes {
    const { pieces, separator } = this;
    chargeBuffer(this.length);
    if (!this.batches && pieces.length <= FEW_PIECES && this.length < SHORTEST_RELEASED) {
      let text = pieces[0] ?? '';
      for (let at = 1; at < pieces.length; at++) text += separator + pieces[at];
      return text;
    }
    const batches = this.endBatch();
    if (batches.length === 1) return batches[0];
    reserveString(this.length);
    return batches.join(separator);
  }

  private endBatch(): Bytes[] {
    reserveString(this.length - this.batchedLength);
    this.batches ??= [];
    this.batches.push(this.pieces.join(this.separator));
    this.pieces = [];
    this.batchedLength = this.length;
    return this.batches;
  }
}

/** For a change that treats each byte alone. */
export function changeInBatches(text: Bytes, change: (batch: Bytes) => Bytes): Bytes {
  spendOnBytes(text.length);
  chargeBuffer(text.length);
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

/** Lua runs to each place that has the needle's first byte, and compares there. */
function chargeSearch(passed: Bytes, needle: Bytes): void {
  let stops = 0;
  for (let at = passed.indexOf(needle[0]); at >= 0 && needle !== ''; at = passed.indexOf(needle[0], at + 1)) stops++;
  charge('searchedByte', passed.length);
  charge('searchStop', stops);
}

/** `indexOf`, within reach of the watchdog. */
export function findText(text: Bytes, needle: Bytes, from: number): number {
  const prefix = needle.slice(0, QUICK_NEEDLE);
  for (let at = from; ; ) {
    const start = text.indexOf(prefix, at);
    spendOnBytes((start < 0 ? text.length : start) - at + needle.length);
    if (running.profiler !== undefined) chargeSearch(text.slice(at, start < 0 ? undefined : start), needle);
    if (start < 0 || needle.length <= QUICK_NEEDLE || text.slice(start, start + needle.length) === needle) return start;
    at = start + 1;
  }
}
