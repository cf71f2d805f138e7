import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contrast } from '../../../core/cases/contrast';
import { matches } from '../../../core/cases/match';
import { readExpectation } from '../../../core/cases/read-values';
import { parseYaml } from '../../../core/cases/yaml-tree';
import { errorReply, NIL_ARRAY, OK } from '../../../core/reply';

const expecting = (yaml) => readExpectation(parseYaml(yaml));

test.each([
  ['1', [1, '1'], ['01', '1.0', [1], null]],
  ['"1"', ['1'], [1]],
  ['OK', [OK, 'OK'], ['ok', errorReply('OK')]],
  ['007', ['007'], [7, '7']],
  ['1.10', ['1.10'], ['1.1']],
  ['1234567890123456789', [1234567890123456789n], [1234567890123456788n]],
  ['true', ['true'], [1]],
  ['null', [null, NIL_ARRAY], ['null', '', [], 0]],
  ['"null"', ['null'], [null]],
  ['[]', [[]], [null, '', [null]]],
  ['[a, [1]]', [['a', [1]]], [[[1], 'a'], ['a'], ['a', [1], 2]]],
  ['{hex: ff00}', ['\xff\0'], ['\xc3\xbf\0']],
  ['[{error: WRONG}]', [[errorReply('WRONGTYPE x')]], [['WRONG']]],
  ['{unordered: [a, a, b]}', [['b', 'a', 'a']], [['a', 'b', 'b'], ['a', 'b'], 'a']],
  [
    '{unordered: [1, "1"]}',
    [
      [1, '1'],
      ['1', 1],
    ],
    [[1, 1]],
  ],
  ['{unordered: [[a, b], [c]]}', [[['c'], ['a', 'b']]], [[['c'], ['b', 'a']]]],
  [
    '{pairs: {a: 1, b: 2}}',
    [['b', '2', 'a', '1']],
    [
      ['a', '2', 'b', '1'],
      ['1', 'a', '2', 'b'],
      ['a', '1'],
    ],
  ],
  ['{has: {b: 2}}', [['a', 'b', 'b', 2]], [['a', 'b', '2', 'c'], ['b', 3], [], 'b']],
  ['{unordered: [{has: {b: 2}}, x]}', [['x', ['a', 1, 'b', 2]]], [['x', ['a', 2]]]],
])('%s', (yaml, accepted, refused) => {
  expect(accepted.filter((reply) => !matches(expecting(yaml), reply))).toEqual([]);
  expect(refused.filter((reply) => matches(expecting(yaml), reply))).toEqual([]);
});

test('unordered matches exactly where some order does', () => {
  const orders = (items) =>
    items.length === 0
      ? [[]]
      : items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
  const item = fc.constantFrom('1', '"1"', '{error: a}', '{error: b}', '{error: ab}');
  const reply = fc.constantFrom(1, '1', errorReply('a'), errorReply('b'), errorReply('ab'));
  fc.assert(
    fc.property(fc.array(fc.tuple(item, reply), { maxLength: 5 }), (pairs) => {
      const { items } = expecting(`[${pairs.map(([yaml]) => yaml)}]`);
      const replies = pairs.map(([, given]) => given);
      const some = orders(items).some((order) => matches({ kind: 'list', items: order }, replies));
      expect(matches({ kind: 'unordered', items }, replies)).toBe(some);
    }),
    { numRuns: 2000 },
  );
});

test('a large unordered reply is compared, with and without repeats', () => {
  const replies = Array.from({ length: 100_000 }, (_, n) => (n % 2 ? `${n}` : 'same'));
  const items = replies.map((text) => ({ kind: 'plain', text })).reverse();
  expect(matches({ kind: 'unordered', items }, replies)).toBe(true);
});

test.each([
  ['[1, b, 3]', [1, 'c', 4], '1) (integer) 1\n2) "b"\n3) (integer) 3', '1) (integer) 1\n2) "c"\n3) (integer) 4'],
  ['{unordered: [x, a]}', ['a', 'y'], '1) "a"\n2) "x"', '1) "a"\n2) "y"'],
  ['"1"', 1, '"1"', '(integer) 1'],
  ['{error: boom}', 'e', '(error) …boom…', '"e"'],
  [`${'a'.repeat(5000)}b`, `${'a'.repeat(5000)}c`, `…"${'a'.repeat(20)}b"`, `…"${'a'.repeat(20)}c"`],
])('the two sides differ only where the reply does (%#)', (yaml, reply, expected, actual) => {
  expect(contrast(expecting(yaml), reply)).toEqual({ expected, actual });
});

test('a huge reply is cut', () => {
  expect(contrast(expecting('[]'), Array(1e6).fill('x')).actual).toMatch(/^.{1,2000}… 999,900 more items$/s);
});

test('unordered takes many items that are equal, or that start alike', () => {
  const texts = Array.from({ length: 20_000 }, (_, n) => 'x'.repeat(300) + n);
  const ones = (kind: 'plain' | 'string') => texts.map(() => ({ kind, text: '1' }));
  const items = [...ones('plain'), ...ones('string'), ...texts.map((text) => ({ kind: 'string' as const, text }))];
  const replies = [...texts, ...texts.map(() => '1'), ...texts.map(() => 1)];
  expect(matches({ kind: 'unordered', items }, replies)).toBe(true);
  expect(matches({ kind: 'unordered', items }, replies.with(20_000, 1))).toBe(false);
});
