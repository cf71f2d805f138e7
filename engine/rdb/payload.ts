// What DUMP and FUNCTION DUMP give: data in the encoding of Redis's RDB files, then the RDB version and a checksum.
import { type Bytes, toBuffer } from '../../core/bytes';
import { parseInteger } from '../commands/numbers';
import { ReplyError } from '../errors';
import type { Watchdog } from '../watchdog';
import { compress, expand, GREATEST_EXPANSION } from './lzf';

const FOOTER_SIZE = 10;
const LENGTH_32 = 0x80;
const LENGTH_64 = 0x81;
/** The next three bytes mark a string that is stored as an integer of 1, 2 or 4 bytes. */
const INTEGER_8 = 0xc0;
const COMPRESSED = 0xc3;
const LONGEST_UNCOMPRESSED = 20;

/** CRC-64/Jones, reflected, in two halves. */
function checksum(data: Buffer): Buffer {
  let low = 0;
  let high = 0;
  for (const byte of data) {
    low ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      const mask = -(low & 1);
      low = ((low >>> 1) | (high << 31)) ^ (mask & 0xac4bc9b5);
      high = (high >>> 1) ^ (mask & 0x95ac9329);
    }
  }
  const sum = Buffer.alloc(8);
  sum.writeInt32LE(low, 0);
  sum.writeInt32LE(high, 4);
  return sum;
}

export function littleEndian(value: number | bigint, size: number): Bytes {
  const buffer = Buffer.allocUnsafe(8);
  buffer.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
  return buffer.toString('latin1', 0, size);
}

export function bigEndian(value: number | bigint, size: number): Bytes {
  return [...littleEndian(value, size)].reverse().join('');
}

export class Writer {
  private readonly parts: Bytes[] = [];

  raw(bytes: Bytes): void {
    this.parts.push(bytes);
  }

  byte(value: number): void {
    this.raw(String.fromCharCode(value));
  }

  lengths(...values: (number | bigint)[]): void {
    for (const value of values) {
      if (value < 0x40) this.byte(Number(value));
      else if (value < 0x4000) this.raw(bigEndian(0x4000 + Number(value), 2));
      else if (value < 2 ** 32) this.raw(String.fromCharCode(LENGTH_32) + bigEndian(value, 4));
      else this.raw(String.fromCharCode(LENGTH_64) + bigEndian(value, 8));
    }
  }

  int64(value: number | bigint): void {
    this.raw(littleEndian(value, 8));
  }

  double(value: number): void {
    const buffer = Buffer.allocUnsafe(8);
    buffer.writeDoubleLE(value);
    this.raw(buffer.toString('latin1'));
  }

  string(text: Bytes): void {
    const integer = Number(parseInteger(text));
    const width = [8, 16, 32].findIndex((bits) => integer >= -(2 ** (bits - 1)) && integer < 2 ** (bits - 1));
    const packed = text.length > LONGEST_UNCOMPRESSED ? compress(toBuffer(text), text.length - 4) : undefined;
    if (width >= 0) {
      this.byte(INTEGER_8 + width);
      this.raw(littleEndian(integer, 2 ** width));
    } else if (packed) {
      this.byte(COMPRESSED);
      this.lengths(packed.length, text.length);
      this.raw(packed.toString('latin1'));
    } else {
      this.lengths(text.length);
      this.raw(text);
    }
  }

  finish(version: number): Bytes {
    const body = this.parts.join('') + littleEndian(version, 2);
    return body + checksum(toBuffer(body)).toString('latin1');
  }
}

/** Throws `damaged` where the data ends too soon or makes no sense. */
export class Reader {
  private at = 0;

  constructor(
    private readonly data: Buffer,
    readonly damaged: ReplyError,
    private readonly watchdog: Watchdog,
  ) {}

  /** Checks the footer. A server reads the payloads of its own RDB version and of older ones. */
  static ofPayload(payload: Bytes, version: number, damaged: ReplyError, watchdog: Watchdog): Reader {
    const data = toBuffer(payload);
    const end = data.length - FOOTER_SIZE;
    if (end < 0 || data.readUInt16LE(end) > version || !checksum(data.subarray(0, -8)).equals(data.subarray(-8))) {
      throw new ReplyError('ERR DUMP payload version or checksum are wrong');
    }
    return new Reader(data.subarray(0, end), damaged, watchdog);
  }

  get isDone(): boolean {
    return this.at >= this.data.length;
  }

  check(condition: unknown): asserts condition {
    if (!condition) throw this.damaged;
  }

  take(count: number): Buffer {
    this.at += count;
    this.check(this.at <= this.data.length);
    return this.data.subarray(this.at - count, this.at);
  }

  text(count: number): Bytes {
    return this.take(count).toString('latin1');
  }

  byte(): number {
    return this.take(1)[0];
  }

  /** A signed integer, with its lowest byte first. */
  integer(size: number): bigint {
    return size === 8 ? this.take(8).readBigInt64LE() : BigInt(this.take(size).readIntLE(0, size));
  }

  double(): number {
    return this.take(8).readDoubleLE();
  }

  bigLength(first: number = this.byte()): bigint {
    if (first < LENGTH_32) return BigInt(first < 0x40 ? first : ((first & 0x3f) << 8) | this.byte());
    this.check(first <= LENGTH_64);
    return first === LENGTH_32 ? BigInt(this.take(4).readUInt32BE()) : this.take(8).readBigUInt64BE();
  }

  length(): number {
    return Number(this.bigLength());
  }

  /** A count, and then that many items. Each takes some bytes, so a false count soon runs out of data. */
  list<T>(item: () => T): T[] {
    const items: T[] = [];
    for (let left = this.length(); left > 0; left--) items.push(item());
    return items;
  }

  string(): Bytes {
    const first = this.byte();
    if (first >= INTEGER_8 && first < COMPRESSED) return `${this.integer(2 ** (first - INTEGER_8))}`;
    if (first !== COMPRESSED) return this.text(Number(this.bigLength(first)));
    const [stored, size] = [this.length(), this.length()];
    const input = this.take(stored);
    this.check(size <= stored * GREATEST_EXPANSION);
    this.watchdog.reserve(size);
    const output = expand(input, size);
    this.check(output);
    return output.toString('latin1');
  }

  /** A string that holds a structure of its own. */
  nested(): Reader {
    return new Reader(toBuffer(this.string()), this.damaged, this.watchdog);
  }
}
