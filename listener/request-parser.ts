import type { Bytes } from '../core/bytes';
import { splitWords } from '../core/quoting';
import { parseInteger } from '../engine/commands/numbers';

/** Redis's limit on an inline request, and on a line that gives a length. */
const MAX_LINE_BYTES = 64 * 1024;
/** What one client may have sent and not yet had run. More would not fit in the engine's memory. */
export const MAX_REQUEST_BYTES = 256 * 2 ** 20;
/** What a word costs in memory, beside its bytes. */
const WORD_OVERHEAD = 24;

const CR = 13;
const LF = 10;
const STAR = 42;
const DOLLAR = 36;
const ZERO = 48;

export class ProtocolError {
  readonly text: Bytes;

  constructor(problem: Bytes) {
    this.text = `ERR Protocol error: ${problem}`;
  }
}

/** The usual length of a word, read without making a string: up to six digits, with no 0 in front. */
function shortNumber(buffer: Buffer, start: number, end: number): number | undefined {
  if (end === start || end - start > 6 || buffer[start] === ZERO) return undefined;
  let number = 0;
  for (let at = start; at < end; at++) {
    const digit = buffer[at] - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    number = number * 10 + digit;
  }
  return number;
}

/** Cuts a client's bytes into commands: arrays of bulk strings, or inline lines. Each byte is read once. */
export class RequestParser {
  private buffer: Buffer = Buffer.alloc(0);
  private at = 0;
  private chunks: Buffer[] = [];
  private chunkBytes = 0;
  private words: Bytes[] = [];
  private wordBytes = 0;
  private missingWords = 0;
  /** The length of the bulk string whose header was read, or -1. */
  private bulkLength = -1;

  /** Returns false if the client is past its limit. */
  push(chunk: Buffer): boolean {
    this.chunks.push(chunk);
    this.chunkBytes += chunk.length;
    return this.wordBytes + this.available <= MAX_REQUEST_BYTES + MAX_LINE_BYTES;
  }

  /** The next whole command, if there is one. Throws a `ProtocolError`. */
  next(maxBulkLength: number): Bytes[] | undefined {
    if (this.available < this.bulkLength + 2) return undefined;
    this.gather();
    while (this.missingWords === 0) {
      if (this.at === this.buffer.length) return undefined;
      if (this.buffer[this.at] === STAR) {
        const count = this.readLength('mbulk', 'multibulk', -Infinity, 2 ** 31 - 1);
        if (count === undefined) return undefined;
        this.missingWords = Math.max(count, 0);
      } else {
        const words = this.readInline();
        if (words?.length !== 0) return words;
      }
    }
    while (this.missingWords > 0) if (!this.readBulk(Math.min(maxBulkLength, MAX_REQUEST_BYTES))) return undefined;
    const { words } = this;
    this.words = [];
    this.wordBytes = 0;
    return words;
  }

  private get available(): number {
    return this.buffer.length - this.at + this.chunkBytes;
  }

  private gather(): void {
    if (this.chunks.length === 0) return;
    if (this.at < this.buffer.length) this.chunks.unshift(this.buffer.subarray(this.at));
    this.buffer = this.chunks.length === 1 ? this.chunks[0] : Buffer.concat(this.chunks);
    this.at = 0;
    this.chunks = [];
    this.chunkBytes = 0;
  }

  private readInline(): Bytes[] | undefined {
    const end = this.buffer.indexOf(LF, this.at);
    if (end < 0) {
      if (this.available > MAX_LINE_BYTES) throw new ProtocolError('too big inline request');
      return undefined;
    }
    const words = splitWords(this.buffer.toString('latin1', this.at, end));
    if (!words) throw new ProtocolError('unbalanced quotes in request');
    this.at = end + 1;
    return words;
  }

  /** Reads a `*3` or `$5` line. The names are those in Redis's two errors for it. */
  private readLength(shortName: string, name: string, min: number, max: number): number | undefined {
    const { buffer, at } = this;
    let end = at;
    while (end < buffer.length && buffer[end] !== CR) end++;
    if (end + 1 >= buffer.length) {
      if (end - at > MAX_LINE_BYTES) throw new ProtocolError(`too big ${shortName} count string`);
      return undefined;
    }
    if (name === 'bulk' && buffer[at] !== DOLLAR) {
      throw new ProtocolError(`expected '$', got '${String.fromCharCode(buffer[at])}'`);
    }
    const length = shortNumber(buffer, at + 1, end) ?? parseInteger(buffer.toString('latin1', at + 1, end));
    if (length === undefined || length < min || length > max) throw new ProtocolError(`invalid ${name} length`);
    this.at = end + 2;
    return Number(length);
  }

  private readBulk(maxLength: number): boolean {
    if (this.bulkLength < 0) this.bulkLength = this.readLength('bulk', 'bulk', 0, maxLength) ?? -1;
    const end = this.at + this.bulkLength;
    if (this.bulkLength < 0 || end + 2 > this.buffer.length) return false;
    this.words.push(this.buffer.toString('latin1', this.at, end));
    this.wordBytes += this.bulkLength + WORD_OVERHEAD;
    this.at = end + 2;
    this.bulkLength = -1;
    this.missingWords--;
    return true;
  }
}
