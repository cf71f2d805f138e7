import type { Bytes } from '../../../core/bytes';
import {
  charge,
  checkNumber,
  type LuaTable,
  type LuaValue,
  libraryTable,
  type NativeFunction,
  withShortcuts,
} from '../runtime';

/** Adding this leaves a number's rounded value in the low bits of the double. */
const ROUNDING_BIAS = 2 ** 52 + 2 ** 51;

const scratch = new DataView(new ArrayBuffer(8));

function toBits(number: number): number {
  if (Math.floor(number) === number && Math.abs(number) < 2 ** 51) return number | 0;
  scratch.setFloat64(0, number + ROUNDING_BIAS);
  return scratch.getInt32(4);
}

function bitsAt(args: LuaValue[], index: number): number {
  return toBits(checkNumber(args, index));
}

type Operation = (a: number, b: number) => number;

function unary(operation: (bits: number) => number): NativeFunction {
  return withShortcuts((args) => operation(bitsAt(args, 0)), {
    with1: (a) => (typeof a === 'number' ? operation(toBits(a)) : undefined),
  });
}

function withTwoNumbers(native: NativeFunction, operation: Operation): NativeFunction {
  return withShortcuts(native, {
    with2: (a, b) => (typeof a === 'number' && typeof b === 'number' ? operation(toBits(a), toBits(b)) : undefined),
  });
}

function binary(operation: Operation): NativeFunction {
  return withTwoNumbers((args) => operation(bitsAt(args, 0), bitsAt(args, 1)), operation);
}

/** Redis checks the first argument, and then the others from the last. */
function fold(operation: Operation): NativeFunction {
  const native = (args: LuaValue[]): number => {
    let bits = bitsAt(args, 0);
    for (let index = args.length - 1; index > 0; index--) bits = operation(bits, bitsAt(args, index));
    return bits;
  };
  return withTwoNumbers(native, operation);
}

const rotateLeft = (bits: number, count: number): number => (bits << count) | (bits >>> -count);

function swapBytes(bits: number): number {
  scratch.setInt32(0, bits);
  return scratch.getInt32(0, true);
}

function toHex(args: LuaValue[]): Bytes {
  const digits = (bitsAt(args, 0) >>> 0).toString(16).padStart(8, '0');
  charge('formatItem');
  const count = args.length > 1 ? bitsAt(args, 1) : 8;
  return (count < 0 ? digits.toUpperCase() : digits).slice(8 - Math.min(Math.abs(count), 8));
}

/** Every result is a signed 32-bit number. */
const BIT_FUNCTIONS: Record<string, NativeFunction> = {
  tobit: unary((bits) => bits),
  bnot: unary((bits) => ~bits),
  band: fold((a, b) => a & b),
  bor: fold((a, b) => a | b),
  bxor: fold((a, b) => a ^ b),
  lshift: binary((bits, count) => bits << count),
  rshift: binary((bits, count) => (bits >>> count) | 0),
  arshift: binary((bits, count) => bits >> count),
  rol: binary(rotateLeft),
  ror: binary((bits, count) => rotateLeft(bits, -count)),
  bswap: unary(swapBytes),
  tohex: toHex,
};

export function createBit(): LuaTable {
  return libraryTable(BIT_FUNCTIONS);
}
