import type { Bytes } from '../../../core/bytes';
import { checkNumber, type LuaTable, type LuaValue, libraryTable } from '../runtime';

/** Adding this leaves a number's rounded value in the low bits of the double. */
const ROUNDING_BIAS = 2 ** 52 + 2 ** 51;

const scratch = new DataView(new ArrayBuffer(8));

function bitsAt(args: LuaValue[], index: number): number {
  const number = checkNumber(args, index);
  if ((number | 0) === number) return number | 0;
  scratch.setFloat64(0, number + ROUNDING_BIAS);
  return scratch.getInt32(4);
}

/** Redis checks the first argument, and then the others from the last. */
function fold(args: LuaValue[], combine: (a: number, b: number) => number): number {
  let bits = bitsAt(args, 0);
  for (let index = args.length - 1; index > 0; index--) bits = combine(bits, bitsAt(args, index));
  return bits;
}

const and = (a: number, b: number): number => a & b;
const or = (a: number, b: number): number => a | b;
const xor = (a: number, b: number): number => a ^ b;
const rotateLeft = (bits: number, count: number): number => (bits << count) | (bits >>> -count);

function swapBytes(bits: number): number {
  scratch.setInt32(0, bits);
  return scratch.getInt32(0, true);
}

function toHex(args: LuaValue[]): Bytes {
  const digits = (bitsAt(args, 0) >>> 0).toString(16).padStart(8, '0');
  const count = args.length > 1 ? bitsAt(args, 1) : 8;
  return (count < 0 ? digits.toUpperCase() : digits).slice(8 - Math.min(Math.abs(count), 8));
}

/** The `bit` module: every result is a signed 32-bit number. */
export function createBit(): LuaTable {
  return libraryTable({
    tobit: (args: LuaValue[]): number => bitsAt(args, 0),
    bnot: (args: LuaValue[]): number => ~bitsAt(args, 0),
    band: (args: LuaValue[]): number => fold(args, and),
    bor: (args: LuaValue[]): number => fold(args, or),
    bxor: (args: LuaValue[]): number => fold(args, xor),
    lshift: (args: LuaValue[]): number => bitsAt(args, 0) << bitsAt(args, 1),
    rshift: (args: LuaValue[]): number => (bitsAt(args, 0) >>> bitsAt(args, 1)) | 0,
    arshift: (args: LuaValue[]): number => bitsAt(args, 0) >> bitsAt(args, 1),
    rol: (args: LuaValue[]): number => rotateLeft(bitsAt(args, 0), bitsAt(args, 1)),
    ror: (args: LuaValue[]): number => rotateLeft(bitsAt(args, 0), -bitsAt(args, 1)),
    bswap: (args: LuaValue[]): number => swapBytes(bitsAt(args, 0)),
    tohex: toHex,
  });
}
