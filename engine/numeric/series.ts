// The exponential, logarithm and sine to about 100 bits, by Taylor series. They are slow: see `tabulated.ts`.
import { add, divide, multiply, negate, type Wide, wide } from './double-double';

export const LN_2 = wide(Math.LN2, 2.3190468138462996e-17);
export const HALF_PI = [Math.PI / 2, 6.123233995736766e-17, -1.4973849048591698e-33];

const INVERSE_FACTORIALS = [wide(1)];
for (let n = 1; n < 24; n++) INVERSE_FACTORIALS.push(divide(INVERSE_FACTORIALS[n - 1], wide(n)));

/** Terms from this factorial on are too small to need more than a double. */
const WIDE_TERMS = 8;

/** The sum of `x ** k / (first + k * step)!`. */
function series(x: Wide, first: number, step: number): Wide {
  let n = INVERSE_FACTORIALS.length - step + first;
  let tail = 0;
  for (; n >= WIDE_TERMS; n -= step) tail = tail * x.high + INVERSE_FACTORIALS[n].high;
  let sum = wide(tail);
  for (; n >= 0; n -= step) sum = add(multiply(sum, x), INVERSE_FACTORIALS[n]);
  return sum;
}

/** For an `x` between -1 and 1. */
export function seriesExp(x: Wide): Wide {
  const twos = Math.round(x.high / Math.LN2);
  const { high, low } = series(add(x, multiply(LN_2, wide(-twos))), 0, 1);
  return { high: high * 2 ** twos, low: low * 2 ** twos };
}

/** For an `x` between 0.5 and 2. One step of Newton's method doubles the bits of V8's answer. */
export function seriesLog(x: number): Wide {
  const guess = Math.log(x);
  return wide(guess, add(multiply(wide(x), seriesExp(wide(-guess))), wide(-1)).high);
}

/** The sine of `x` plus a number of right angles. */
export function seriesSine(x: number, rightAngles: number): Wide {
  const turns = Math.round(x / HALF_PI[0]);
  let rest = wide(x);
  for (const part of HALF_PI) rest = add(rest, multiply(wide(part), wide(-turns)));
  const quadrant = turns + rightAngles;
  const square = negate(multiply(rest, rest));
  const value = quadrant & 1 ? series(square, 0, 2) : multiply(rest, series(square, 1, 2));
  return quadrant & 2 ? negate(value) : value;
}
