import { expect, test } from 'vitest';
import { mentionsIn } from '../../../client/debug/mentions';

const names = (text: string) => mentionsIn(text).map(({ name }) => name);

test('variables and inputs count, and fields, strings and comments do not', () => {
  expect(names("a.b = KEYS[2] .. 'c' .. ARGV[i] -- d")).toEqual(['a', 'KEYS[2]', 'ARGV', 'i']);
});

test('a function that has ended is left out, and the one that has stopped is not', () => {
  expect(names('function(x) f = function(y) if y then z() end end g(x)')).toEqual(['x', 'f', 'g', 'x']);
});
