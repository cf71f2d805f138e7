// glibc almost always rounds these functions correctly, where V8 is one bit off in up to a sixth of cases.
// A score or a stored number shows that bit, so each is worked out here with more bits, and rounded once.
// Far outside the range that scripts use, V8's answer stands.
import { add, divide, multiply, productError, type Wide, wide } from './double-double';
import { seriesSine } from './series';
import { result, tabulatedExp, tabulatedLog, tabulatedSine } from './tabulated';

/** Between these, a power of `e` is a normal double. */
const LEAST_EXPONENT = -708.39;
const GREATEST_EXPONENT = 709.77;

/** Whether products of such numbers, and their rounding errors, stay clear of the ends of a double's range. */
function isModerate(x: number): boolean {
  return Math.abs(x) > 1e-290 && Math.abs(x) < 1e290;
}

export function exp(x: number): number {
  return x > LEAST_EXPONENT && x < GREATEST_EXPONENT ? tabulatedExp(x, 0) : Math.exp(x);
}

export function log(x: number): number {
  if (!(x > 0 && isModerate(x))) return Math.log(x);
  tabulatedLog(x);
  return result[0];
}

/** This one is not correctly rounded in glibc: it splits off a power of two, and sums three rounded parts. */
export function log10(x: number): number {
  if (!(x > 0 && isModerate(x))) return Math.log10(x);
  let twos = Math.floor(Math.log2(x));
  if (2 ** twos > x) twos--;
  if (twos < 0) twos++;
  return twos * 3.694239077158931e-13 + Math.LOG10E * log(x / 2 ** twos) + twos * 0.30102999566361177;
}

/** By squaring. It is exact for as long as a double holds all its digits. */
function wholePower(base: number, exponent: number): number {
  let product = 1;
  for (let bits = exponent, factor = base; bits > 0; bits >>= 1, factor *= factor) if (bits & 1) product *= factor;
  return product;
}

export function pow(base: number, exponent: number): number {
  if (exponent === 2) return base * base;
  if (exponent === 0.5 && base > 0) return Math.sqrt(base);
  const isWhole = Number.isInteger(exponent);
  if (!isModerate(base) || !isModerate(exponent) || (base < 0 && !isWhole)) return base ** exponent;
  if (isWhole && exponent > 0 && exponent < 64 && Number.isInteger(base)) {
    const exact = wholePower(base, exponent);
    if (Math.abs(exact) <= 2 ** 53 || base === 2) return exact;
  }
  tabulatedLog(Math.abs(base));
  const high = result[0] * exponent;
  if (!(high > LEAST_EXPONENT && high < GREATEST_EXPONENT)) return base ** exponent;
  const size = tabulatedExp(high, productError(result[0], exponent, high) + result[1] * exponent);
  return base < 0 && exponent % 2 !== 0 ? -size : size;
}

export function cosh(x: number): number {
  const size = Math.abs(x);
  if (!(size > Math.LN2 / 2 && size < 709)) return Math.cosh(x);
  const growth = exp(size);
  return 0.5 * growth + 0.5 / growth;
}

/** The sine of `x` plus a number of right angles. */
function wideSine(x: number, rightAngles: number): Wide {
  if (Math.abs(x) > 1e6) return seriesSine(x, rightAngles);
  tabulatedSine(x, rightAngles);
  return { high: result[0], low: result[1] };
}

/** Where a sine is nearly level, going back to its angle needs more bits than the table gives. */
function sineNear(value: number): typeof wideSine {
  return Math.abs(value) < 0.9 ? wideSine : seriesSine;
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
  return guess - add(sineNear(x)(guess, 0), wide(-x)).high / Math.cos(guess);
}

export function acos(x: number): number {
  const guess = Math.acos(x);
  if (!(Math.abs(x) < 1)) return guess;
  return guess + add(sineNear(x)(guess, 1), wide(-x)).high / Math.sin(guess);
}

export function atan2(y: number, x: number): number {
  const guess = Math.atan2(y, x);
  if (!isModerate(x) || !isModerate(y) || !isModerate(guess)) return guess;
  const sine = wideSine(guess, 0);
  const cosine = wideSine(guess, 1);
  return guess + add(multiply(cosine, wide(y)), multiply(sine, wide(-x))).high / (x * cosine.high + y * sine.high);
}
