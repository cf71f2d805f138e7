import type { Bytes } from '../../core/bytes';
import { divideToEven, HEXADECIMAL } from '../../core/double';

/** `units` × 2^`exponent`. */
export interface Finite {
  units: bigint;
  exponent: number;
}

/** The x87 80-bit float in which Redis counts. The two infinities are JS numbers. */
export type LongDouble = Finite | number;

const PRECISION = 64;
/** The exponent of the smallest subnormal, and that of the first power of two that overflows. */
const LOWEST_EXPONENT = -16445;
const OVERFLOW_EXPONENT = 16384;
/** Redis reads a float through a buffer of this size. */
const LONGEST_TEXT = 5 * 1024 - 1;
const DECIMALS = 17;
const DECIMAL_SCALE = 10n ** BigInt(DECIMALS);

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

export const ZERO: Finite = { units: 0n, exponent: 0 };
export const THOUSAND: Finite = { units: 1000n, exponent: 0 };
export const LARGEST: Finite = { units: 2n ** 64n - 1n, exponent: OVERFLOW_EXPONENT - PRECISION };

/** As C's strtold. Redis refuses NaN, spaces, and what overflows or underflows to zero. */
export function parseLongDouble(bytes: Bytes): LongDouble | undefined {
  if (bytes.length > LONGEST_TEXT) return undefined;
  const decimal = DECIMAL.exec(bytes);
  const parts = decimal ?? HEXADECIMAL.exec(bytes);
  if (!parts) return /^[+-]?inf(?:inity)?$/i.test(bytes) ? (bytes[0] === '-' ? -Infinity : Infinity) : undefined;
  const [, sign, whole, fraction = '', power = '0'] = parts;
  const digits = BigInt((decimal ? '' : '0x') + whole + fraction);
  if (digits === 0n) return ZERO;
  const size = decimal
    ? timesPowerOfTen(digits, Number(power) - fraction.length)
    : rounded(digits, Number(power) - 4 * fraction.length);
  if (size.units === 0n || overflows(size)) return undefined;
  return sign === '-' ? negate(size) : size;
}

/** As `%.17Lf`, without trailing zeros. */
export function formatLongDouble({ units, exponent }: Finite): Bytes {
  if (exponent >= 0) return String(units << BigInt(exponent));
  const scaled = shiftToEven(magnitude(units) * DECIMAL_SCALE, -exponent);
  if (scaled === 0n) return '0';
  const digits = String(scaled).padStart(DECIMALS + 1, '0');
  const fraction = digits.slice(-DECIMALS).replace(/0+$/, '');
  return `${units < 0n ? '-' : ''}${digits.slice(0, -DECIMALS)}${fraction && '.'}${fraction}`;
}

/** As `%.17Lg`. */
export function formatGeneral(value: LongDouble): Bytes {
  if (typeof value === 'number') return Number.isNaN(value) ? 'nan' : value < 0 ? '-inf' : 'inf';
  const { units, exponent } = value;
  if (units === 0n) return '0';
  // 2^-n is 5^n × 10^-n, so these are the exact digits.
  const exact = exponent < 0 ? magnitude(units) * 5n ** BigInt(-exponent) : magnitude(units) << BigInt(exponent);
  const dropped = Math.max(0, String(exact).length - DECIMALS);
  const kept = String(divideToEven(exact, 10n ** BigInt(dropped)));
  const power = kept.length - 1 + dropped + Math.min(exponent, 0);
  const scientific = power < -4 || power >= DECIMALS;
  const point = scientific ? 1 : Math.max(power + 1, 1);
  const digits = scientific ? kept : '0'.repeat(Math.max(-power, 0)) + kept;
  const fraction = digits.slice(point).replace(/0+$/, '');
  const suffix = scientific ? `e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}` : '';
  return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${fraction && '.'}${fraction}${suffix}`;
}

/** For a finite number. */
export function fromDouble(value: number): Finite {
  let [units, exponent] = [value, 0];
  for (; !Number.isInteger(units); exponent--) units *= 2;
  return { units: BigInt(units), exponent };
}

export function add(a: Finite, b: Finite): LongDouble {
  const { units, exponent } = exactSum(a, b);
  const sum = rounded(units, exponent);
  return overflows(sum) ? Math.sign(Number(units)) * Infinity : sum;
}

/** Rounded, but with no upper limit. */
export function multiply(a: Finite, b: Finite): Finite {
  return rounded(a.units * b.units, a.exponent + b.exponent);
}

export function negate({ units, exponent }: Finite): Finite {
  return { units: -units, exponent };
}

export function isLess(a: LongDouble, b: LongDouble): boolean {
  if (typeof a !== 'number' && typeof b !== 'number') return exactSum(a, negate(b)).units < 0n;
  return (typeof a === 'number' ? a : 0) < (typeof b === 'number' ? b : 0);
}

export function ceiling({ units, exponent }: Finite): bigint {
  return -(-units << BigInt(exponent));
}

function exactSum(a: Finite, b: Finite): Finite {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: (a.units << BigInt(a.exponent - exponent)) + (b.units << BigInt(b.exponent - exponent)), exponent };
}

function timesPowerOfTen(digits: bigint, power: number): Finite {
  // No digits that fit in the text can bring such a power back into range, which the caller refuses as zero.
  if (Math.abs(power) > 2 * LONGEST_TEXT) return ZERO;
  const scale = 10n ** BigInt(Math.abs(power));
  if (power >= 0) return rounded(digits * scale, 0);
  // The quotient gets spare bits, and a last one that says whether it is inexact, so that it rounds only once.
  const shift = PRECISION + 2 + bitLength(scale);
  const dividend = digits << BigInt(shift);
  return rounded(((dividend / scale) << 1n) | (dividend % scale === 0n ? 0n : 1n), -shift - 1);
}

function rounded(units: bigint, exponent: number): Finite {
  const length = bitLength(units);
  const excess = Math.max(length - PRECISION, LOWEST_EXPONENT - exponent);
  if (length === 0 || excess > length) return ZERO;
  if (excess <= 0) return { units, exponent };
  const kept = shiftToEven(magnitude(units), excess);
  return { units: units < 0n ? -kept : kept, exponent: exponent + excess };
}

function overflows({ units, exponent }: Finite): boolean {
  return exponent > 0 && exponent + bitLength(units) > OVERFLOW_EXPONENT;
}

/** Divides by 2^`bits`, to the nearest, with ties to even. */
function shiftToEven(value: bigint, bits: number): bigint {
  const shift = BigInt(bits);
  return (value + (1n << (shift - 1n)) - 1n + ((value >> shift) & 1n)) >> shift;
}

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

function bitLength(value: bigint): number {
  const hex = magnitude(value).toString(16);
  return 4 * (hex.length - 1) + 32 - Math.clz32(Number.parseInt(hex[0], 16));
}
