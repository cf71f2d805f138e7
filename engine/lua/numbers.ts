import type { Bytes } from '../../core/bytes';
import { divideToEven, parseUnboundedDouble } from '../../core/double';
import { cString } from './errors';
import type { LuaValue } from './values';
import { charge, spendOnBytes } from './vm/running';

const bits = new DataView(new ArrayBuffer(8));

function nanWithHighWord(word: number): number {
  bits.setUint32(0, word);
  bits.setUint32(4, 0);
  return bits.getFloat64(0);
}

/** C prints the sign of a NaN. An invalid operation on x86, such as 0/0, gives the negative one. */
export const NEGATIVE_NAN = nanWithHighWord(0xfff80000);
export const POSITIVE_NAN = nanWithHighWord(0x7ff80000);

/** The sign bit, which -0 and some NaNs have too. */
export function isNegative(value: number): boolean {
  bits.setFloat64(0, value);
  return bits.getInt8(0) < 0;
}

/** A number as `tostring` and `..` write it: `%.14g`. */
export function formatNumber(value: number): Bytes {
  charge(Number.isInteger(value) ? 'integerToString' : 'floatToString');
  if (Number.isInteger(value) && value !== 0 && Math.abs(value) < 1e14) return `${value}`;
  // Where JavaScript's shortest form has no more digits than that, and no exponent, it is the same.
  const shortest = Math.abs(value) >= 1e-4 && Math.abs(value) < 1e14 ? `${value}` : undefined;
  return shortest !== undefined && shortest.length <= 15 ? shortest : formatFloat(value, 'g', 14);
}

/** C's `%e`, `%f` and `%g`. `alternate` is the flag `#`. */
export function formatFloat(value: number, style: 'e' | 'f' | 'g', precision: number, alternate = false): Bytes {
  const sign = isNegative(value) ? '-' : '';
  const size = Math.abs(value);
  if (!Number.isFinite(size)) return sign + (size === Infinity ? 'inf' : 'nan');
  if (style === 'f' && precision > 0 && size < 1e21 && !mayBeTie(size, precision))
    return sign + size.toFixed(precision);
  if (style === 'f') return sign + withPoint(fixedDigits(size, precision), precision, alternate);
  const count = style === 'e' ? precision + 1 : precision || 1;
  const { digits, exponent } = significantDigits(size, count);
  const plain = style === 'g' && exponent >= -4 && exponent < count;
  let text = withPoint(digits, plain ? count - 1 - exponent : count - 1, alternate);
  if (style === 'g' && !alternate && text.includes('.')) text = text.replace(/\.?0*$/, '');
  if (plain) return sign + text;
  return `${sign}${text}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function withPoint(digits: string, decimals: number, alternate: boolean): string {
  if (decimals === 0) return alternate ? `${digits}.` : digits;
  const padded = digits.padStart(decimals + 1, '0');
  return `${padded.slice(0, -decimals)}.${padded.slice(-decimals)}`;
}

/** JavaScript rounds a tie up, and C to even. A tie at `decimals` needs a value with that few binary places. */
function mayBeTie(size: number, decimals: number): boolean {
  const scaled = size * (decimals >= 0 && decimals < 30 ? 2 << decimals : 2 ** (decimals + 1));
  return Number.isInteger(scaled) && scaled % 2 === 1;
}

function fixedDigits(size: number, decimals: number): string {
  if (size >= 1e21 || mayBeTie(size, decimals)) return scaleExactly(size, decimals);
  return size.toFixed(decimals).replace('.', '');
}

function significantDigits(size: number, count: number): { digits: string; exponent: number } {
  const text = size.toExponential(count - 1);
  const mark = text.indexOf('e');
  const exponent = Number(text.slice(mark + 1));
  const decimals = count - 1 - exponent;
  const digits = mayBeTie(size, decimals) ? scaleExactly(size, decimals) : text[0] + text.slice(2, mark);
  return { digits, exponent };
}

/** The digits of `size * 10 ** decimals`, rounded half to even. */
function scaleExactly(size: number, decimals: number): string {
  let whole = size;
  let divisor = 1n;
  for (; !Number.isInteger(whole); whole *= 2) divisor *= 2n;
  const scale = 10n ** BigInt(Math.abs(decimals));
  return String(
    decimals < 0 ? divideToEven(BigInt(whole), divisor * scale) : divideToEven(BigInt(whole) * scale, divisor),
  );
}

const DECIMAL = /^[ \t-\r]*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?[ \t-\r]*$/i;
const WORD = /^[ \t-\r]*([^ \t-\r]+)[ \t-\r]*$/;
const NOT_A_NUMBER = /^[+-]?nan(?:\(\w*\))?$/i;

/** Up to 15 digits, and ten to the power of as many, are exact in a double, so one division rounds correctly. */
const EXACT_DIGITS = 15;

/** The usual short number, with no sign and no exponent, or -1. */
function parsePlain(bytes: Bytes): number {
  if (bytes.length === 0 || bytes.length > EXACT_DIGITS) return -1;
  let digits = 0;
  let scale = 0;
  for (let at = 0; at < bytes.length; at++) {
    const digit = bytes.charCodeAt(at) - 0x30;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      scale *= 10;
    } else if (digit === -2 && scale === 0 && at > 0) scale = 1;
    else return -1;
  }
  return scale === 0 ? digits : digits / scale;
}

/** Reads a number as Lua 5.1 does, by C's `strtod`: with hexadecimal, `inf` and `nan`, and up to a zero byte. */
export function parseNumber(bytes: Bytes): number | undefined {
  charge('stringToNumber');
  const plain = parsePlain(bytes);
  if (plain >= 0) return plain;
  spendOnBytes(bytes.length);
  if (DECIMAL.test(bytes)) return Number(bytes);
  if (bytes.includes('\0')) return parseNumber(cString(bytes));
  const word = WORD.exec(bytes)?.[1] ?? '';
  if (NOT_A_NUMBER.test(word)) return word[0] === '-' ? NEGATIVE_NAN : POSITIVE_NAN;
  return parseUnboundedDouble(word);
}

/** `lua_tonumber`: a number, or a string that reads as one. */
export function asNumber(value: LuaValue): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? parseNumber(value) : undefined;
}

/** `lua_tolstring`: a string, or a number written as one. */
export function asString(value: LuaValue): Bytes | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? formatNumber(value) : undefined;
}

/** C's cast to a 64-bit integer. On x86, whatever does not fit becomes the least one. */
export function castToLong(value: number): number {
  return Math.abs(value) < 2 ** 63 ? Math.trunc(value) + 0 : -(2 ** 63);
}

/** C's cast to an unsigned 64-bit integer on x86. A negative result stands for its two's complement. */
export function castToUnsigned(value: number): number {
  if (value >= 2 ** 64) return 0;
  return value >= 2 ** 63 ? value : castToLong(value);
}
