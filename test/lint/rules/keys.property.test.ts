import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connectEngine } from '../../support/engine';
import { linesOf } from './linting';

/** Ways to name a key, of which several give the same one. */
const key = fc.constantFrom(
  'KEYS[1]',
  'KEYS[2]',
  'name',
  "KEYS[1] .. ':a'",
  "KEYS[1] .. ':' .. 'a'",
  "name .. ':a'",
  "string.format('%s:a', KEYS[1])",
  "table.concat({ KEYS[2], 'a' }, ':')",
);
const CONDITIONS = 4;

const { block } = fc.letrec((tie) => ({
  statement: fc.oneof(
    { maxDepth: 2 },
    {
      weight: 5,
      arbitrary: fc
        .tuple(fc.constantFrom("'RPUSH', _, 1", "'SADD', _, 1", "'INCR', _", "'SET', _, 1", "'DEL', _"), key)
        .map(([words, name]) => `redis.call(${words.replace('_', name)})`),
    },
    key.map((name) => `name = ${name}`),
    fc.tuple(tie('block'), tie('block')).map(([yes, no]) => `if ? then ${yes} else ${no} end`),
    tie('block').map((body) => `if ? then ${body} return 0 end`),
  ),
  block: fc.array(tie('statement'), { maxLength: 4 }).map((statements) => statements.join('\n')),
}));

test('where wrong-type reports, some input makes the engine fail with WRONGTYPE', () => {
  let reported = 0;
  const check = (body: string) => {
    let count = 0;
    const source = `local name = KEYS[1]\n${body.replaceAll('?', () => `ARGV[${++count}] == '1'`)}`;
    if (count > CONDITIONS || linesOf('wrong-type', source).length === 0) return;
    reported++;
    const replies = Array.from({ length: 2 ** count }, (_, bits) =>
      connectEngine().send('EVAL', source, '2', 'x', 'y', ...bits.toString(2).padStart(count, '0')),
    );
    expect(replies.join(), source).toContain('WRONGTYPE');
  };
  fc.assert(fc.property(block, check), { seed: 1, numRuns: 600 });
  expect(reported).toBeGreaterThan(20);
});
