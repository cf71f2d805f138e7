import type { Bytes } from '../../../core/bytes';

const scratch = new DataView(new ArrayBuffer(8));

/** The 32 bits that start at the `first` least significant byte of a number of `size` bytes. */
function readWord(data: Bytes, at: number, size: number, bigEndian: boolean, first: number): number {
  let word = 0;
  for (let i = Math.min(first + 4, size) - 1; i >= first; i--) {
    word = (word << 8) | data.charCodeAt(bigEndian ? at + size - 1 - i : at + i);
  }
  return word;
}

/** A whole number of `size` bytes, of which only the low eight count. */
export function readInteger(data: Bytes, at: number, size: number, bigEndian: boolean, signed: boolean): number {
  let low = readWord(data, at, size, bigEndian, 0);
  let high = readWord(data, at, size, bigEndian, 4);
  if (!signed) return (high >>> 0) * 2 ** 32 + (low >>> 0);
  // Past eight bytes, C's shift wraps around, and any bit from there up makes the number negative.
  const signBit = (size * 8 - 1) & 63;
  const lowMask = signBit < 32 ? -1 << signBit : 0;
  const highMask = signBit < 32 ? -1 : -1 << (signBit - 32);
  if (low & lowMask || high & highMask) {
    low |= lowMask;
    high |= highMask;
  }
  return high * 2 ** 32 + (low >>> 0);
}

export function readFloat(data: Bytes, at: number, size: 4 | 8, bigEndian: boolean): number {
  for (let i = 0; i < size; i++) scratch.setUint8(i, data.charCodeAt(at + i));
  return size === 4 ? scratch.getFloat32(0, !bigEndian) : scratch.getFloat64(0, !bigEndian);
}
