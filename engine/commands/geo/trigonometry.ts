export type Trigonometry = Pick<Math, 'sin' | 'cos' | 'asin'>;

/** Bits after the binary point: enough for the smallest angle between two points, and 100 to spare. */
const PRECISION = 192n;
const ONE = 1n << PRECISION;

const toFixedPoint = (value: number): bigint => BigInt(Math.round(value * Number(ONE)));
const toDouble = (value: bigint): number => Number(value) / Number(ONE);

/** The Taylor series of the sine, whose first term has power 1, or of the cosine, whose first has power 0. */
function series(angle: bigint, firstPower: 0n | 1n): bigint {
  const square = (angle * angle) >> PRECISION;
  let sum = 0n;
  for (let term = firstPower ? angle : ONE, power = firstPower; term !== 0n; power += 2n) {
    sum += term;
    term = -((term * square) >> PRECISION) / ((power + 1n) * (power + 2n));
  }
  return sum;
}

/**
 * Correctly rounded, as the C library's functions nearly always are and V8's often are not. They are slow, and matter
 * only where all of a distance's digits are kept.
 */
export const PRECISE: Trigonometry = {
  sin: (angle) => toDouble(series(toFixedPoint(angle), 1n)),
  cos: (angle) => toDouble(series(toFixedPoint(angle), 0n)),
  asin(sine) {
    if (!(sine < 1)) return Math.asin(sine);
    // One step of Newton's method doubles the correct digits.
    const guess = toFixedPoint(Math.asin(sine));
    return toDouble(guess - ((series(guess, 1n) - toFixedPoint(sine)) << PRECISION) / series(guess, 0n));
  },
};
