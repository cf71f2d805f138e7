import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Abort } from '../../../engine/watchdog';
import { connectEngine } from '../../support/engine';
import { runs } from '../../support/runs';

const NAMES = Array.from({ length: 600 }, (_, at) => `m${at}`);

function connect(options = {}) {
  const { engine, connection } = connectEngine(options);
  return (...argv) => engine.execute(connection, argv.map(String));
}

test.each([
  [['SCAN'], (name) => ['SET', name, 1], ['DEL']],
  [['SSCAN', 'k'], (name) => ['SADD', 'k', name], ['SREM', 'k']],
  [['HSCAN', 'k'], (name) => ['HSET', 'k', name, 1], ['HDEL', 'k']],
])('%s finds all that stays, while the rest comes and goes', (scan, add, remove) => {
  const run = connect();
  for (const name of NAMES) run(...add(name));
  const leaving = NAMES.filter((_, at) => at % 3 > 0);
  const seen = new Set();
  let cursor = '0';
  do {
    const [next, page] = run(...scan, cursor, 'COUNT', 7);
    expect(page.length).toBeLessThanOrEqual(14);
    for (const name of page) seen.add(name);
    run(...remove, 'none', ...leaving.splice(0, 9));
    run(...add(`new${cursor}`));
    cursor = next;
  } while (cursor !== '0');
  expect(NAMES.filter((name, at) => at % 3 === 0 && !seen.has(name))).toEqual([]);
});

test.each([3, -3])('SRANDMEMBER %d picks each member about equally often', (count) => {
  const run = connect();
  run('SADD', 'k', ...NAMES.slice(0, 10));
  const picks = Array.from({ length: 3000 }, () => run('SRANDMEMBER', 'k', count));
  expect(picks.every((names) => new Set(names).size === 3)).toBe(count > 0);
  const all = picks.flat();
  for (const name of NAMES.slice(0, 10)) {
    expect(Math.abs(all.filter((picked) => picked === name).length - 900)).toBeLessThan(120);
  }
});

test('SPOP hands out each member once', () => {
  const run = connect();
  run('SADD', 'k', ...NAMES);
  const popped = [run('SPOP', 'k'), ...[9, 550, 100].flatMap((count) => run('SPOP', 'k', count).items)];
  expect([popped.sort(), run('EXISTS', 'k')]).toEqual([NAMES.toSorted(), 0]);
});

test('a list acts as an array while its ring wraps, grows and shrinks', () => {
  const edit = fc.tuple(fc.nat(5), fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 30 }));
  const property = fc.property(fc.array(edit, { maxLength: 60, size: 'max' }), (edits) => {
    const run = connect();
    let model = [];
    for (const [kind, item, count] of edits) {
      const items = NAMES.slice(0, count).concat(item);
      const edited = [
        [['RPUSH', 'k', ...items], () => [...model, ...items]],
        [['LPUSH', 'k', ...items], () => [...items.toReversed(), ...model]],
        [['LPOP', 'k', count], () => model.slice(count)],
        [['LTRIM', 'k', 1, count], () => model.slice(1, count + 1)],
        [['LREM', 'k', 0, item], () => model.filter((other) => other !== item)],
        [
          ['LINSERT', 'k', 'BEFORE', item, 'x'],
          () => model.flatMap((e, at) => (at === model.indexOf(item) ? ['x', e] : e)),
        ],
      ][kind];
      run(...edited[0]);
      model = edited[1]();
    }
    expect(run('LRANGE', 'k', 0, -1)).toEqual(model);
  });
  fc.assert(property, runs(100));
});

describe('the watchdog', () => {
  const stop = () => {
    throw new Abort('ERR stopped');
  };

  test.each(['SETRANGE new 400000000 x', 'SETRANGE text 400000000 x', 'LCS text text', 'SRANDMEMBER set -10000000'])(
    'is asked for the memory of %s, and a refusal changes nothing',
    (command) => {
      const run = connect({ watchdog: { poll() {}, reserve: (bytes) => bytes > 1e7 && stop() } });
      run('SET', 'text', 'a'.repeat(5000));
      run('SADD', 'set', 1);
      expect(run(...command.split(' '))).toEqual({ kind: 'error', text: 'ERR stopped' });
      expect([run('DBSIZE'), run('STRLEN', 'text')]).toEqual([2, 5000]);
    },
  );

  test.each(['LCS text text', 'DIGEST text', 'SORT set', 'SUNION set', `KEYS *${'a'.repeat(2000)}b`])(
    'can end long command %#',
    (command) => {
      const run = connect({ watchdog: { poll: stop, reserve() {} } });
      run('MSET', 'text', 'a'.repeat(5000), 'a'.repeat(5000), 1);
      run('SADD', 'set', ...Array(5000).keys());
      expect(run(...command.split(' '))).toEqual({ kind: 'error', text: 'ERR stopped' });
    },
  );

  test('is not needed to refuse an endless number of picks', () => {
    const run = connect();
    run('HSET', 'k', 'a', 1);
    expect(run('HRANDFIELD', 'k', '-9223372036854775807').text).toMatch(/picks at most \d+ random elements/);
  });
});
