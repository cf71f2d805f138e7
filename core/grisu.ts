import { cached } from './cached';

/**
 * Redis prints doubles with Loitsch's Grisu2, which works in 64 bits and so gives about one number in a thousand more
 * digits, or another last digit, than JavaScript does.
 */

/** `significand` times two to the power of `exponent`, rounded to 64 bits. */
interface Power {
  significand: bigint;
  exponent: number;
}

/** The printer scales by every eighth power of ten, from this one up. */
const LOWEST_POWER = -348;
const POWER_STEP = 8;

const powers = new Map<number, Power>();
const TENS = Array.from({ length: 24 }, (_, power) => 10n ** BigInt(power));
const bits = new DataView(new ArrayBuffer(8));

const bitLength = (value: bigint): number => value.toString(2).length;

function powerOfTen(decimal: number): Power {
  return cached(powers, decimal, () => {
    const precision = 1300;
    const ten = 10n ** BigInt(Math.abs(decimal));
    const exact = decimal < 0 ? (1n << BigInt(precision)) / ten : ten << BigInt(precision);
    const excess = bitLength(exact) - 64;
    return { significand: ((exact >> BigInt(excess - 1)) + 1n) >> 1n, exponent: excess - precision };
  });
}

/** The power of ten that leaves a 64-bit number, of this binary exponent, with 32 to 60 bits of fraction. */
function scaleFor(exponent: number): number {
  const guess = Math.trunc(-(exponent + 87) * Math.log10(2));
  let decimal = LOWEST_POWER + POWER_STEP * Math.trunc((guess - LOWEST_POWER) / POWER_STEP);
  while (exponent + powerOfTen(decimal).exponent + 64 < -60) decimal += POWER_STEP;
  while (exponent + powerOfTen(decimal).exponent + 64 > -32) decimal -= POWER_STEP;
  return decimal;
}

/** The digits of a positive, finite number, and the power of ten of the last one. */
export function grisuDigits(value: number): [digits: string, scale: number] {
  bits.setFloat64(0, value);
  const biased = bits.getUint16(0) >> 4;
  const fraction = bits.getBigUint64(0) & 0xfffffffffffffn;
  const spare = biased > 0 ? 11 : 64 - bitLength(fraction);
  const exponent = Math.max(biased, 1) - 1075 - spare;
  const middle = (biased > 0 ? fraction | 0x10000000000000n : fraction) << BigInt(spare);
  const halfGap = 1n << BigInt(spare - 1);

  const decimal = scaleFor(exponent);
  const power = powerOfTen(decimal);
  const scaled = (number: bigint): bigint => (number * power.significand + 0x8000000000000000n) >> 64n;
  const high = scaled(middle + halfGap) - 1n;
  const width = high - scaled(middle - (fraction === 0n ? halfGap / 2n : halfGap)) - 1n;
  const distance = high - scaled(middle);
  const one = 1n << BigInt(-(exponent + power.exponent + 64));

  // No answer is shorter than JavaScript's, so the search starts at its length.
  const [shortest, magnitude] = value.toExponential().split('e');
  for (let scale = Number(magnitude) - Math.max(0, shortest.length - 2); ; scale--) {
    const place = scale + decimal;
    const zoom = place < 0 ? TENS[-place] : 1n;
    const step = place < 0 ? one : one * TENS[place];
    const room = width * zoom;
    let rest = (high * zoom) % step;
    if (place < 0 ? rest >= room : rest > room) continue;
    let digits = (high * zoom) / step;
    for (const target = distance * zoom; room - rest >= step && 2n * (target - rest) > step; rest += step) digits--;
    return [digits.toString(), scale];
  }
}
