import { describe, expect, test } from 'vitest';
import { anyCall, commandsOf } from '../../support/command-generator';
import { sorted, type Tree, useDifferential } from '../../support/differential';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { SORTED_SET_WORDS } from '../../support/vocabularies';

const SKIPLIST = { 'zset-max-listpack-entries': 0 };
const setup = ['SET text 1', 'ZADD k1 1 a 2 b 3 c 3 d', 'ZADD k2 0 a 0 b 0 c 0 d 0 e', 'SADD k4 a c 10'];
const members = (count: number) => Array.from({ length: count }, (_, at) => `${(at * 7919) % 1000} m${at}`).join(' ');

test('ZRANDMEMBER picks members with their scores, and repeats them only for a negative count', () => {
  const { engine, connection } = connectEngine();
  const run = (line: string) => engine.execute(connection, line.split(' ')) as string[];
  run(`ZADD k ${members(200)}`);
  expect(new Set(run('ZRANDMEMBER k 150')).size).toBe(150);
  expect(run('ZRANDMEMBER k -500')).toHaveLength(500);
  const [member, score] = run('ZRANDMEMBER k 1 WITHSCORES');
  expect(score).toEqual(run(`ZSCORE k ${member}`));
});

describe.skipIf(lacks('redis'))('sorted sets answer as Redis does', () => {
  const { compare, fuzz } = useDifferential();
  const calls = (weights = {}) =>
    anyCall(commandsOf('sorted-set'), SORTED_SET_WORDS, { zadd: 6, zrandmember: 0, ...weights });

  test('to random commands on listpacks', () => fuzz(calls(), { setup }));

  test('to random commands on sets that outgrow the listpack', () => {
    // A skiplist is scanned in a random order, and searched by name at random unless its scores are equal.
    const settled = calls({ zscan: 0 }).filter((argv) => !/lex/i.test(argv.join()));
    return fuzz(settled, { setup, settings: { 'zset-max-listpack-entries': 4, 'zset-max-listpack-value': 10 } });
  });

  test('to ranges by name on a skiplist', () => {
    const byName = commandsOf('sorted-set').filter(({ name }) => name.includes('lex'));
    return fuzz(anyCall(byName, { ...SORTED_SET_WORDS, key: 'k2' }), { setup, settings: SKIPLIST, runs: 10 });
  });

  test('on a large set', () =>
    compare([
      `ZADD k ${members(5000)}`,
      'ZRANK k m4000 WITHSCORE',
      'ZRANGE k 900 (100 BYSCORE REV LIMIT 1000 70',
      'ZREMRANGEBYRANK k 100 4500',
      'ZPOPMAX k 80',
      'ZRANGESTORE small k 0 10',
    ]));

  test('with negative zero, which only a skiplist keeps', async () => {
    const commands = ['ZADD k -0 a', 'ZSCORE k a', 'ZINCRBY k -0 b', 'ZUNION 1 k WEIGHTS -1 WITHSCORES'];
    await compare(commands);
    await compare(commands, { settings: SKIPLIST });
  });

  test('with seventeen digits when it scans a skiplist', () => {
    const normalize = (reply: Tree, [name]: string[]) => (name === 'ZSCAN' ? sorted(reply[2], 2) : reply);
    const scores = [0.1, 1e-5, 1e20, 1e16, 1e17, 100, -2.5, 2 ** -25, 1 + 2 ** -17, 5e-324, 'inf'];
    const added = scores.map((score) => `ZADD k ${score} ${score}`);
    return compare([...added, 'ZSCAN k 0 COUNT 100'], { settings: SKIPLIST, normalize });
  });

  test('when ZRANDMEMBER has no choice to make', () =>
    compare([
      ...setup,
      ...['k1 0', 'k1 4', 'k1 9 WITHSCORES', 'k1 1 x', 'k1 x', 'none', 'none -3', 'text 0'].map(
        (rest) => `ZRANDMEMBER ${rest}`,
      ),
      'ZRANDMEMBER k1 -9223372036854775808',
      'ZRANDMEMBER k1 -9223372036854770000 WITHSCORES',
    ]));
});
