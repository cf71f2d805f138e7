import type { Bytes } from '../../core/bytes';
import { divideToEven, parseUnboundedDouble } from '../../core/double';
import { cString } from './errors';
import type { LuaValue } from './values';
import { spendOnBytes } from './vm/running';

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
  if (Number.isInteger(value) && value !== 0 && Math.abs(value) < 1e14) return `${value}`;
  return formatFloat(value, 'g', 14);
}

/** C's `%e`, `%f` and `%g`. `alternate` is the flag `#`. */
export function formatFloat(value: number, style: 'e' | 'f' | 'g', precision: number, alternate = false): Bytes {
  const sign = isNegative(value) ? '-' : '';
  const size = Math.abs(value);
  if (!Number.isFinite(size)) return sign + (size === Infinity ? 'inf' : 'nan');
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
  return (size * 2 ** (decimals + 1)) % 2 === 1;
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

/** Reads a number as Lua 5.1 does, by C's `strtod`: with hexadecimal, `inf` and `nan`, and up to a zero byte. */
export function parseNumber(bytes: Bytes): number | undefined {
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
