import { pow } from '../../numeric/elementary';
import { isNegative, NEGATIVE_NAN, POSITIVE_NAN } from '../numbers';

/** Lua 5.1 defines `%` by this formula, so `x % math.huge` is NaN and large quotients lose digits. */
export function modulo(left: number, right: number): number {
  return left - Math.floor(left / right) * right;
}

/** Once V8 has optimized a minus sign, it no longer flips that of a NaN. */
export function negate(operand: number): number {
  if (!Number.isNaN(operand)) return -operand;
  return isNegative(operand) ? POSITIVE_NAN : NEGATIVE_NAN;
}

/** C's `pow`, with the signs that glibc gives to NaNs. */
export function power(base: number, exponent: number): number {
  if (base === 1 || exponent === 0 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  if (Number.isNaN(base) && Math.abs(exponent % 2) === 1) return Math.abs(base);
  if (Number.isNaN(base) || Number.isNaN(exponent)) return base + exponent;
  const result = pow(base, exponent);
  return Number.isNaN(result) ? NEGATIVE_NAN : result;
}
