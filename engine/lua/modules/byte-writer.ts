import type { Bytes } from '../../../core/bytes';
import { chargeString, reserve } from '../runtime';

/** Copying a shorter string byte by byte is quicker than a call into Node. */
const SHORT_STRING = 48;

/** The buffer of the last writer is used again, unless it has grown large. */
const FIRST_SIZE = 1024;
const LARGEST_SPARE = 2 ** 17;
let spare: Buffer | undefined;

const scratch = new DataView(new ArrayBuffer(8));

/** Builds an encoder's output. It asks the watchdog before it grows, as shared tables can make the output explode. */
export class ByteWriter {
  buffer: Buffer = spare ?? Buffer.allocUnsafeSlow(FIRST_SIZE);
  length = 0;

  constructor() {
    spare = undefined;
  }

  /** Adds `count` bytes for the caller to fill, and gives their offset. It may replace `buffer`. */
  extend(count: number): number {
    const start = this.length;
    if (start + count > this.buffer.length) this.grow(start + count);
    this.length = start + count;
    return start;
  }

  byte(value: number): void {
    const at = this.extend(1);
    this.buffer[at] = value;
  }

  bytes(text: Bytes): void {
    const at = this.extend(text.length);
    const { buffer } = this;
    if (text.length > SHORT_STRING) buffer.write(text, at, 'latin1');
    else for (let i = 0; i < text.length; i++) buffer[at + i] = text.charCodeAt(i);
  }

  /** A whole number in two's complement, cut to 64 bits. Any bytes beyond the eighth are zero. */
  integer(value: number, size: number, bigEndian: boolean): void {
    const at = this.extend(size);
    const high = Math.floor(value / 2 ** 32);
    for (let i = 0; i < size; i++) {
      this.buffer[bigEndian ? at + size - 1 - i : at + i] = i < 8 ? (i < 4 ? value : high) >>> (8 * (i & 3)) : 0;
    }
  }

  float(value: number, size: 4 | 8, bigEndian: boolean): void {
    const at = this.extend(size);
    if (size === 4) scratch.setFloat32(0, value, !bigEndian);
    else scratch.setFloat64(0, value, !bigEndian);
    for (let i = 0; i < size; i++) this.buffer[at + i] = scratch.getUint8(i);
  }

  finish(): Bytes {
    reserve(this.length);
    chargeString(this.length);
    if (this.buffer.length <= LARGEST_SPARE) spare = this.buffer;
    return this.buffer.toString('latin1', 0, this.length);
  }

  private grow(needed: number): void {
    const size = Math.max(needed + 64, this.buffer.length * 2);
    reserve(size);
    const grown = Buffer.allocUnsafe(size);
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }
}
