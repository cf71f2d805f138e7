import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatDouble, parseDouble } from '../../core/double';
import { useDifferential } from '../support/differential';
import { lacks } from '../support/programs';
import { FUZZ_SCALE } from '../support/runs';

const anyBits = fc
  .bigInt({ min: 0n, max: 2n ** 64n - 1n })
  .map((bits) => new Float64Array(BigUint64Array.of(bits).buffer)[0])
  .filter(Number.isFinite);
const shortDecimal = fc
  .tuple(fc.oneof(fc.nat(999), fc.nat(), fc.maxSafeNat()), fc.integer({ min: -22, max: 22 }))
  .map(([digits, power]) => Number(`${digits}e${power}`));
const doubles = fc.noBias(fc.oneof(anyBits, shortDecimal, fc.double({ noNaN: true, noDefaultInfinity: true })));

test.each([
  [-0, '-0'],
  [0.1 + 0.2, '0.30000000000000004'],
  [2 ** 62, '4611686018427387904'],
  [1e20, '1e+20'],
  [1e23, '99999999999999990000000'],
  [0.000001, '0.000001'],
  [1.5e-6, '1.5e-6'],
  [5e-324, '5e-324'],
  [-Infinity, '-inf'],
])('prints %s as %s', (value, text) => {
  expect(formatDouble(value)).toBe(text);
});

test.each(['', ' 1', '1 ', 'nan', '1e309', '1e-400', '0x', '1e', '.', '1\0', '0b1'])(
  'refuses %j as a float',
  (text) => {
    expect(parseDouble(text)).toBeUndefined();
  },
);

test('reads back every number that it prints', () => {
  fc.assert(
    fc.property(doubles, (value) => Object.is(parseDouble(formatDouble(value)), value)),
    { numRuns: 2000 },
  );
});

describe.skipIf(lacks('redis'))('beside Redis', () => {
  const { compare } = useDifferential();
  const scored = (texts: string[]) => ['ZADD', 'k', ...texts.flatMap((text, at) => [text, `${at}`])];

  test('prints the same digits, also where they are not the shortest', async () => {
    const powersOfTwo = Array.from({ length: 2098 }, (_, at) => 2 ** (at - 1074));
    const values = [1e23, ...powersOfTwo, ...fc.sample(doubles, 10_000 * FUZZ_SCALE)];
    const digits = (text: string) => text.replace(/e.*|\D/g, '').replace(/^0+|0+$/g, '');
    expect(values.some((value) => value < 1e15 && digits(formatDouble(value)) !== digits(String(value)))).toBe(true);
    for (let at = 0; at < values.length; at += 1000) await compare([scored(values.slice(at, at + 1000).map(String))]);
  });

  test('reads the same spellings', async () => {
    const pieces = '0 1 9 f . . e E p - + 0x 0X inf inity nan 308 324 1074 fffffffffffff8'.split(' ');
    const spellings = fc.array(fc.constantFrom(...pieces, ' '), { maxLength: 6 }).map((parts) => parts.join(''));
    const texts = [...fc.sample(spellings, 1500), '0x1.8p1', '0x.8p-1074', '0x1.fffffffffffff8p1023', '0x3p-1075'];
    await compare(
      texts.flatMap((text) => [
        ['ZADD', 'k', 'INCR', text, text],
        ['ZCOUNT', 'k', text, 'inf'],
      ]),
    );
  });
});
