import type { Bytes } from './bytes';
import { grisuDigits } from './grisu';
import type { Reply } from './reply';

/** Whole numbers up to this size are printed with all their digits. */
const LARGEST_PLAIN_INTEGER = 2 ** 62;

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
export const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^[+-]?inf(?:inity)?$/i;

/** A number as Redis prints a score. */
export function formatDouble(value: number): Bytes {
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  if (Number.isSafeInteger(value)) return String(value);
  if (Number.isNaN(value)) return 'nan';
  if (value < 0) return `-${formatDouble(-value)}`;
  if (value === Infinity) return 'inf';
  if (Number.isInteger(value) && value <= LARGEST_PLAIN_INTEGER) return BigInt(value).toString();
  // A number with three decimals is too far from a rounding boundary for Grisu2 to miss it.
  if (value < 1e11 && Math.round(value * 1000) / 1000 === value) return String(value);
  return layOut(...grisuDigits(value));
}

/** Writes `digits` times ten to the power of `scale`. */
function layOut(digits: string, scale: number): string {
  const exponent = scale + digits.length - 1;
  if (scale >= 0 && scale < 8) return digits + '0'.repeat(scale);
  if (scale < 0 && (scale > -7 || Math.abs(exponent) < 4)) {
    if (exponent < 0) return `0.${'0'.repeat(-exponent - 1)}${digits}`;
    return `${digits.slice(0, scale)}.${digits.slice(scale)}`;
  }
  const fraction = digits.length > 1 ? `.${digits.slice(1)}` : '';
  return `${digits[0]}${fraction}e${exponent < 0 ? '' : '+'}${exponent}`;
}

export function doubleReply(value: number): Reply {
  return { kind: 'double', text: formatDouble(value) };
}

/** A float argument as Redis takes it: no spaces, no NaN, and nothing that overflows or rounds to zero. */
export function parseDouble(bytes: Bytes): number | undefined {
  const value = parseUnboundedDouble(bytes);
  if (value === 0) return /^[+-]?(?:0x[0.]*(?:p|$)|[0.]*(?:e|$))/i.test(bytes) ? value : undefined;
  return Number.isFinite(value) || INFINITY.test(bytes) ? value : undefined;
}

/** As `parseDouble`, but what is out of range becomes infinity or zero. */
export function parseUnboundedDouble(bytes: Bytes): number | undefined {
  if (DECIMAL.test(bytes)) return Number(bytes);
  if (INFINITY.test(bytes)) return bytes[0] === '-' ? -Infinity : Infinity;
  const hexadecimal = HEXADECIMAL.exec(bytes);
  if (!hexadecimal) return undefined;
  const [, sign, whole, fraction = '', power = '0'] = hexadecimal;
  const size = nearestDouble(whole + fraction, Number(power) - 4 * fraction.length);
  return sign === '-' ? -size : size;
}

/** Hexadecimal digits times two to the power of `power`, rounded once. */
function nearestDouble(allDigits: string, power: number): number {
  const digits = allDigits.replace(/^0+/, '');
  if (digits === '') return 0;
  // Past 16 digits, it only matters whether any is not zero.
  const kept = digits.length > 16 ? digits.slice(0, 16) + (/[^0]/.test(digits.slice(16)) ? '1' : '0') : digits;
  const exponent = power + 4 * (digits.length - kept.length);
  const mantissa = BigInt(`0x${kept}`);
  const length = mantissa.toString(2).length;
  const dropped = Math.max(length - 53, -1074 - exponent, 0);
  if (dropped > length) return 0;
  return Number(divideToEven(mantissa, 1n << BigInt(dropped))) * 2 ** (exponent + dropped);
}

/** Rounds to the nearest, and a tie to the even one. */
export function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = (dividend % divisor) * 2n - divisor;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}
