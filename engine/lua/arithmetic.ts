import { NEGATIVE_NAN } from './numbers';

/** Lua 5.1 defines `%` by this formula, so `x % math.huge` is NaN and large quotients lose digits. */
export function modulo(left: number, right: number): number {
  return left - Math.floor(left / right) * right;
}

/** C's `pow`. */
export function power(base: number, exponent: number): number {
  if (base === 1 || exponent === 0 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  if (Number.isNaN(base) || Number.isNaN(exponent)) return base + exponent;
  const result = base ** exponent;
  return Number.isNaN(result) ? NEGATIVE_NAN : result;
}
