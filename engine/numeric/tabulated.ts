// The exponential, logarithm and sine to about 68 bits. Each takes the nearest point of a table, and goes the rest of
// the way by a short polynomial. An entry is worked out when it is first needed. Results are left in `result`, as V8
// would allocate each number of an object.
import { multiply, productError, upperHalf, type Wide, wide } from './double-double';
import { HALF_PI, LN_2, seriesExp, seriesLog, seriesSine } from './series';

/** The nearest double to the last result, and the rest. */
export const result = new Float64Array(2);

/** How many points a table has between one whole number and the next. */
const POINTS = 128;

function setResult(high: number, low: number): void {
  const sum = high + low;
  result[0] = sum;
  result[1] = low - (sum - high);
}

/** An entry is the upper 26 bits of a value, so that its products can be exact, and then the rest. */
function fill(table: Float64Array, point: number, { high, low }: Wide): void {
  table[2 * point] = upperHalf(high);
  table[2 * point + 1] = high - table[2 * point] + low;
}

/** Adding and taking away this leaves the nearest whole number. */
const ROUNDER = 2 ** 52 + 2 ** 51;

const double = new Float64Array(1);
const words = new Int32Array(double.buffer);

/** From 2 ** -1023 up. */
const powersOfTwo = new Float64Array(2047);

function powerOfTwo(exponent: number): number {
  powersOfTwo[exponent + 1023] ||= 2 ** exponent;
  return powersOfTwo[exponent + 1023];
}

const LN_2_UPPER = upperHalf(LN_2.high);
const LN_2_REST = LN_2.high - LN_2_UPPER + LN_2.low;

const STEPS_PER_UNIT = POINTS / Math.LN2;
const STEP_UPPER = LN_2_UPPER / POINTS;
const STEP_REST = LN_2_REST / POINTS;
const powers = new Float64Array(2 * POINTS);

/** `e` to the power of `high + low`, which lies between -709 and 709. Gives only the nearest double. */
export function tabulatedExp(high: number, low: number): number {
  const steps = high * STEPS_PER_UNIT + ROUNDER - ROUNDER;
  const point = steps & (POINTS - 1);
  if (powers[2 * point] === 0) fill(powers, point, seriesExp(multiply(LN_2, wide(point / POINTS))));
  const rough = high - steps * STEP_UPPER;
  const correction = low - steps * STEP_REST;
  const r = rough + correction;
  const upper = upperHalf(r);
  const square = r * r;
  const tail =
    rough -
    upper +
    correction +
    square * (1 / 2 + r * (1 / 6) + square * (1 / 24 + r * (1 / 120) + square * (1 / 720)));
  const base = powers[2 * point];
  const step = base * upper;
  const sum = base + step;
  const rest = base - sum + step + base * tail + powers[2 * point + 1] * (1 + upper + tail);
  return (sum + rest) * powerOfTwo(steps >> 7);
}

/** For each point, a number near its inverse that has few bits. */
const inverses = new Float64Array(2 * POINTS);
const logarithms = new Float64Array(4 * POINTS);

/** For a positive `x` that is far from the ends of a double's range. */
export function tabulatedLog(x: number): void {
  double[0] = x * Math.SQRT2;
  const twos = (words[1] >> 20) - 1023;
  const m = x * powerOfTwo(-twos);
  const point = (m * POINTS + 0.5) | 0;
  if (inverses[point] === 0) {
    inverses[point] = Math.fround(POINTS / point);
    fill(logarithms, point, seriesLog(inverses[point]));
  }
  // `m` times the inverse is exactly 1 + r + rLow.
  const mUpper = upperHalf(m);
  const rough = mUpper * inverses[point] - 1;
  const fine = (m - mUpper) * inverses[point];
  const r = rough + fine;
  const rLow = rough - r + fine;
  const upper = upperHalf(r);
  const halfSquare = 0.5 * upper * upper;
  const square = r * r;
  const highTerms = 1 / 7 - r * (1 / 8) + square * (1 / 9 - r * (1 / 10));
  const cubic = r * square * (1 / 3 - r * (1 / 4) + square * (1 / 5 - r * (1 / 6)) + square * square * highTerms);
  const near = r - halfSquare;
  const nearLow = r - near - halfSquare + rLow * (1 - r) - 0.5 * (r - upper) * (r + upper) + cubic;
  const far = twos * LN_2_UPPER - logarithms[2 * point];
  const sum = far + near;
  setResult(sum, far - sum + near + nearLow + (twos * LN_2_REST - logarithms[2 * point + 1]));
}

/** A right angle in parts. A product of either of the first two with a count of turns is exact. */
const RIGHT_ANGLE_UPPER = upperHalf(HALF_PI[0]);
const RIGHT_ANGLE_LOWER = HALF_PI[0] - RIGHT_ANGLE_UPPER;

const sines = new Float64Array(2 * POINTS);
const cosines = new Float64Array(2 * POINTS);

/** The sine of `x` plus a number of right angles, for an `x` between -1e6 and 1e6. */
export function tabulatedSine(x: number, rightAngles: number): void {
  const turns = x / HALF_PI[0] + ROUNDER - ROUNDER;
  const rough = x - turns * RIGHT_ANGLE_UPPER - turns * RIGHT_ANGLE_LOWER;
  const fine = turns * HALF_PI[1];
  const angle = rough - fine;
  const share = angle - rough;
  const angleLow =
    rough - (angle - share) - (fine + share) - productError(turns, HALF_PI[1], fine) - turns * HALF_PI[2];
  const side = angle < 0 ? -1 : 1;
  const point = (side * angle * POINTS + 0.5) | 0;
  if (cosines[2 * point] === 0) {
    fill(sines, point, seriesSine(point / POINTS, 0));
    fill(cosines, point, seriesSine(point / POINTS, 1));
  }
  const d = side * angle - point / POINTS;
  const upper = upperHalf(d);
  const square = d * d;
  const sineTail = d - upper + side * angleLow - d * square * (1 / 6 - square * (1 / 120 - square * (1 / 5040)));
  const cosineTail = -d * side * angleLow - square * (1 / 2 - square * (1 / 24 - square * (1 / 720)));
  // The value at the point, and its slope there.
  const quadrant = (turns | 0) + rightAngles;
  const isCosine = (quadrant & 1) === 1;
  const values = isCosine ? cosines : sines;
  const value = values[2 * point];
  const valueLow = values[2 * point + 1];
  const slope = isCosine ? -sines[2 * point] : cosines[2 * point];
  const slopeLow = isCosine ? -sines[2 * point + 1] : cosines[2 * point + 1];
  const step = slope * upper;
  const sum = value + step;
  const rest =
    value - sum + step + valueLow + (value + valueLow) * cosineTail + slope * sineTail + slopeLow * (upper + sineTail);
  const sign = (quadrant & 2 ? -1 : 1) * (isCosine ? 1 : side);
  setResult(sign * sum, sign * rest);
}
