import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FEWEST_KEYS_PACKED, PACKING_BATCH, pack } from '../../../engine/keyspace/packing';
import type { Value } from '../../../engine/keyspace/value';
import { anyCall, commandsOf } from '../../support/command-generator';
import { connectEngine } from '../../support/engine';
import { runs } from '../../support/runs';

const KEYS = ['list', 'set', 'ints', 'hash', 'zset', 'none'];
const SETUP = ['rpush list a 1', 'sadd set 2 a 1', 'sadd ints 2 1', 'hset hash b 1 a 2', 'zadd zset 1.5 a inf b'].map(
  (line) => line.split(' '),
);
const pairs = (count: number) => Array.from({ length: count }, (_, at) => [`filler${at}`, '']).flat();

function largeDatabase(clock: () => number) {
  const client = connectEngine({ clock });
  const { engine, connection } = client;
  engine.execute(connection, ['MSET', ...pairs(FEWEST_KEYS_PACKED + 1)]);
  const batch = [
    'EVAL',
    `for i = 1, ${PACKING_BATCH} do redis.call('sadd', 'spare', 1) redis.call('del', 'spare') end`,
    '0',
  ];
  return { ...client, packAll: () => engine.execute(connection, batch) };
}

test('each kind of small collection is packed', () => {
  const { send, connection } = connectEngine();
  for (const argv of SETUP) send(...argv);
  expect(SETUP.map(([, key]) => typeof pack(connection.db.readAny(key) as Value))).toEqual(SETUP.map(() => 'string'));
});

test('a large database, whose values are packed between commands, answers as a small one does', () => {
  let now = 0;
  const small = connectEngine({ clock: () => now });
  const large = largeDatabase(() => now);
  const calls = anyCall(
    commandsOf('list', 'set', 'hash', 'sorted-set', 'generic'),
    { key: KEYS.join(' '), string: `a b 1 -5  a\0b \xff ${'x'.repeat(65)}`, double: '0 -0 0.1 1e300 -inf 5e-324' },
    { keys: 0, scan: 0, randomkey: 0, move: 0, copy: 0, 'object|encoding': 10 },
  );
  fc.assert(
    fc.property(fc.array(calls, { maxLength: 40, size: 'max' }), (commands) => {
      for (const argv of [['del', ...KEYS], ...SETUP, ...commands]) {
        now += 100;
        expect(large.send(...argv)).toBe(small.send(...argv));
        large.packAll();
      }
    }),
    runs(30),
  );
});
