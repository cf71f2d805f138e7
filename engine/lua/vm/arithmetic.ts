import { pow } from '../../numeric/elementary';
import { NEGATIVE_NAN } from '../numbers';

/** Lua 5.1 defines `%` by this formula, so `x % math.huge` is NaN and large quotients lose digits. */
export function modulo(left: number, right: number): number {
  return left - Math.floor(left / right) * right;
}

/** C's `pow`, with the signs that glibc gives to NaNs. */
export function power(base: number, exponent: number): number {
  if (base === 1 || exponent === 0 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  if (Number.isNaN(base) && Math.abs(exponent % 2) === 1) return Math.abs(base);
  if (Number.isNaN(base) || Number.isNaN(exponent)) return base + exponent;
  const result = pow(base, exponent);
  return Number.isNaN(result) ? NEGATIVE_NAN : result;
}
