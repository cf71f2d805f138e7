// glibc rounds these functions correctly all but always, where V8 is one bit off in up to a sixth of cases.
// A score or a stored number shows that bit, so each is worked out here with more bits, and rounded once.
// Far outside the range that scripts use, V8's answer stands.
import { add, divide, multiply, negate, type Wide, wide } from './double-double';

const LN_2 = wide(Math.LN2, 2.3190468138462996e-17);
const HALF_PI = [Math.PI / 2, 6.123233995736766e-17, -1.4973849048591698e-33];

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

/** Whether products of such numbers, and their rounding errors, stay clear of the ends of a double's range. */
function isModerate(x: number): boolean {
  return Math.abs(x) > 1e-290 && Math.abs(x) < 1e290;
}

function wideExp(x: Wide): Wide {
  const twos = Math.round(x.high / Math.LN2);
  const { high, low } = series(add(x, multiply(LN_2, wide(-twos))), 0, 1);
  // Two steps, as the whole power of two may be just out of range.
  const first = 2 ** (twos >> 1);
  const second = 2 ** (twos - (twos >> 1));
  return { high: high * first * second, low: low * first * second };
}

/** One step of Newton's method doubles the bits of V8's answer. */
function wideLog(x: number): Wide {
  if (Math.abs(x - 1) < 1e-9) return wide(x - 1, (x - 1) ** 2 * ((x - 1) / 3 - 0.5));
  const guess = Math.log(x);
  return wide(guess, add(multiply(wide(x), wideExp(wide(-guess))), wide(-1)).high);
}

export function exp(x: number): number {
  return Math.abs(x) < 709 ? wideExp(wide(x)).high : Math.exp(x);
}

export function log(x: number): number {
  return x > 0 && isModerate(x) ? wideLog(x).high : Math.log(x);
}

/** This one is not correctly rounded in glibc: it splits off a power of two, and sums three rounded parts. */
export function log10(x: number): number {
  if (!(x > 0 && isModerate(x))) return Math.log10(x);
  let twos = Math.floor(Math.log2(x));
  if (2 ** twos > x) twos--;
  if (twos < 0) twos++;
  return twos * 3.694239077158931e-13 + Math.LOG10E * log(x / 2 ** twos) + twos * 0.30102999566361177;
}

export function pow(base: number, exponent: number): number {
  if (exponent === 2) return base * base;
  const guess = base ** exponent;
  const isExact = Number.isInteger(exponent) && (base === 2 || (Number.isInteger(base) && Number.isSafeInteger(guess)));
  const size = Math.abs(guess);
  if (isExact || !isModerate(base) || !isModerate(exponent) || !(size > 1e-307 && size < Infinity)) return guess;
  return Math.sign(guess) * wideExp(multiply(wideLog(Math.abs(base)), wide(exponent))).high;
}

export function cosh(x: number): number {
  const size = Math.abs(x);
  if (!(size > Math.LN2 / 2 && size < 709)) return Math.cosh(x);
  const growth = exp(size);
  return 0.5 * growth + 0.5 / growth;
}

/** The sine of `x` plus a number of right angles. */
function wideSine(x: number, rightAngles: number): Wide {
  const turns = Math.round(x / HALF_PI[0]);
  let rest = wide(x);
  for (const part of HALF_PI) rest = add(rest, multiply(wide(part), wide(-turns)));
  const quadrant = turns + rightAngles;
  const square = negate(multiply(rest, rest));
  const value = quadrant & 1 ? series(square, 0, 2) : multiply(rest, series(square, 1, 2));
  return quadrant & 2 ? negate(value) : value;
}

function isModerateAngle(x: number): boolean {
  return Math.abs(x) > 1e-9 && Math.abs(x) < 1e12;
}

export function sin(x: number): number {
  return isModerateAngle(x) ? wideSine(x, 0).high : Math.sin(x);
}

export function cos(x: number): number {
  return isModerateAngle(x) ? wideSine(x, 1).high : Math.cos(x);
}

export function tan(x: number): number {
  return isModerateAngle(x) ? divide(wideSine(x, 0), wideSine(x, 1)).high : Math.tan(x);
}

export function asin(x: number): number {
  const guess = Math.asin(x);
  if (!isModerateAngle(guess) || Math.abs(x) === 1) return guess;
  return guess - add(wideSine(guess, 0), wide(-x)).high / Math.cos(guess);
}

export function acos(x: number): number {
  const guess = Math.acos(x);
  if (!(Math.abs(x) < 1)) return guess;
  return guess + add(wideSine(guess, 1), wide(-x)).high / Math.sin(guess);
}

export function atan2(y: number, x: number): number {
  const guess = Math.atan2(y, x);
  if (!isModerate(x) || !isModerate(y) || !isModerate(guess)) return guess;
  const sine = wideSine(guess, 0);
  const cosine = wideSine(guess, 1);
  return guess + add(multiply(cosine, wide(y)), multiply(sine, wide(-x))).high / (x * cosine.high + y * sine.high);
}
