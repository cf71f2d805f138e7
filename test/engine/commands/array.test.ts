import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { anyCall, commandsOf } from '../../support/command-generator';
import { useDifferential } from '../../support/differential';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';

const WORDS = {
  key: 'k1 k1 k2 text',
  integer: '0 0 1 2 3 5 8 20',
  start: '0 0 1 3 9 - +',
  end: '0 2 5 30 30 - +',
  string: 'a B ab 1 -7 12 2.5 0.3 -0.75 1e3 1e-7 inf 9223372036854775807 a* [ab] ^a|b$',
};
const setup = ['SET text 1', 'ARSET k1 0 a 1 2.5', 'ARINSERT k2 x y z'];

test('what is missing says so', () => {
  const { send } = connectEngine();
  send('ARSET', 'k', '0', 'a');
  expect(send('ARINFO', 'k', 'FULL')).toMatch(/not implemented/);
  for (const pattern of ['^?a', 'a\\<'])
    expect(send('ARGREP', 'k', '-', '+', 'RE', pattern)).toMatch(/not implemented/);
});

describe.skipIf(lacks('redis'))('arrays answer as Redis does', () => {
  const { compare, fuzz } = useDifferential();

  test('to random commands', () =>
    fuzz(
      anyCall(commandsOf('array'), WORDS, { arring: 3, arop: 3, argrep: 2 }).filter((argv) => !argv.includes('FULL')),
      { setup },
    ));

  test('at the highest indices', () =>
    compare([
      'ARSET k 18446744073709551613 a b',
      'ARSET k 18446744073709551614 a b',
      'ARSET k 9223372036854775807 c d',
      'ARLEN k',
      'ARSCAN k 18446744073709551614 0',
      'ARGREP k - + GLOB * WITHVALUES',
      'ARSEEK k 18446744073709551614',
      'ARINSERT k x y',
      'ARINSERT k x',
      'ARNEXT k',
      'ARINFO k',
      'ARLASTITEMS k 3',
      'ARGETRANGE k 0 1000000',
      'ARDELRANGE k 0 18446744073709551613',
    ]));

  test('in ARINFO, as an array grows', () =>
    compare([0, 5000, 40000, 8e6, 9e6, 2e7, 3e7, 4e7].flatMap((index) => [`ARSET k ${index} x`, 'ARINFO k'])));

  test('to sums of random numbers', () => {
    const numbers = fc.array(fc.oneof(fc.double(), fc.float(), fc.integer()).map(String), { minLength: 1 });
    const add = numbers.map((items) => ['ARSET', 'k', '0', ...items]);
    const sum = fc.constantFrom('SUM', 'MIN', 'MAX', 'XOR').map((name) => ['AROP', 'k', '0', '3', name]);
    return fuzz(fc.oneof(add, sum), { runs: 10 });
  });

  test('to regular expressions', () => {
    const pieces = String.raw`a b B 1 . ^ $ | ( ) * + ? {2} {1,} {,2} [ab] [^a] []a] [[:digit:]] [a\] \d \w \. é -`;
    const patterns = fc.array(fc.constantFrom(...pieces.split(' ')), { minLength: 1, maxLength: 5 });
    const calls = fc
      .tuple(patterns, fc.constantFrom('OR', 'NOCASE'))
      .map(([parts, option]) => ['ARGREP', 'k', '-', '+', 'RE', parts.join(''), option])
      .filter((argv) => !/[$^]\)?[*+?{]/.test(argv[5]));
    return fuzz(calls, { setup: ['ARSET k 0 a aa ab B b1 a.b ] \\ é É a-b'], runs: 10 });
  });

  test('to the edges of words', () => compare(['ARSET k 0 ab a-b b', 'ARGREP k - + RE \\<b', 'ARGREP k - + RE a\\>']));

  test('to regular expressions that do not compile', () =>
    compare(
      String.raw`( [a a{2 a{3,1} a** \ (a)\1 [[:foo:]] [b-a] a{300} a{x`
        .split(' ')
        .map((re) => `ARGREP k - + RE ${re}`),
    ));
});
