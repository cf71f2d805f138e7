import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BytesMap } from '../../core/bytes-map';
import { connectEngine } from '../support/engine';

const SET = "return redis.call('SET', KEYS[1], ARGV[1])";

function liveHeap() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  return getHeapStatistics().used_heap_size;
}

function fullEngine() {
  const ours = connectEngine({ watchdog: { poll() {}, reserve() {}, isFull: () => true } });
  ours.engine.clients.open(ours.connection, '127.0.0.1:1');
  return ours;
}

test.each([
  ['SET', 'k', 'v'],
  ['EVAL', SET, '1', 'k', 'v'],
  ['EVAL', `#!lua\n${SET}`, '1', 'k', 'v'],
  ['SCRIPT', 'LOAD', SET],
])('a full engine refuses %s %s', (...argv) => {
  const { send } = fullEngine();
  expect(send(...argv)).toMatch(/^-OOM /);
  expect(send('EVAL', "return redis.call('DEL', 'k')", '0')).toBe(':0\r\n');
});

test('a full engine queues nothing', () => {
  const { send } = fullEngine();
  send('MULTI');
  expect(send('GET', 'k')).toMatch(/^-OOM /);
});

test('a script that goes on after its first write counts what it stores', () => {
  const reserve = vi.fn();
  const { send } = connectEngine({ watchdog: { poll() {}, reserve } });
  send('EVAL', `redis.call('DEL', 'x') ${SET}`, '1', 'k', 'v'.repeat(100_000));
  expect(Math.max(...reserve.mock.calls.flat())).toBeGreaterThan(100_000);
});

test.each(['ARGV[1]:sub(1, 20)', "ARGV[1]:match('^%d+')", "'id:' .. ARGV[1]:sub(1, 20)", 'cjson.decode(ARGV[2])[1]'])(
  'a stored %s does not keep its source',
  (part) => {
    const { send } = connectEngine();
    const script = `local id = ${part} redis.call('SET', id, id) return redis.call('RPUSH', 'list', id)`;
    const before = liveHeap();
    for (let n = 1; n <= 300; n++) {
      const id = `${n}`.padStart(20, '0');
      const sources = [id.padEnd(100_000, 'x'), `["${id}","${'x'.repeat(100_000)}"]`];
      expect(send('EVAL', script, '0', ...sources.map((text) => Buffer.from(text).toString('latin1')))).toBe(
        `:${n}\r\n`,
      );
    }
    expect(liveHeap() - before).toBeLessThan(10e6);
    expect(send('LLEN', 'list')).toBe(':300\r\n');
  },
);

test('no Map or Set is keyed by a string that V8 hashes by its length', () => {
  const { engine, connection, send } = connectEngine();
  engine.clients.open(connection, '127.0.0.1:1');
  connection.resp = 3;
  engine.keyspace.openJournal();
  const long = 'x'.repeat(17_000);
  const commands = [
    ...['SET L v', 'SADD s L', 'HSET h L v', 'HEXPIRE h 9 FIELDS 1 L', 'ZADD z 1 L', 'ZSCAN z 0', 'ZUNION 2 z s'],
    ...['ZDIFF 2 z no', 'XADD x IDMP L L * a b', 'XGROUP CREATE x L 0', 'XREADGROUP GROUP L L STREAMS x >'],
    ...['SWAPDB 0 1', 'WATCH L', 'SUBSCRIBE L', 'PSUBSCRIBE L'],
  ].map((line) => line.split(' ').map((word) => (word === 'L' ? long : word)));
  const keys: unknown[] = [];
  const [{ set }, { add }] = [Map.prototype, Set.prototype];
  const restore = () => Object.assign(Map.prototype, { set }) && void Object.assign(Set.prototype, { add });
  onTestFinished(restore);
  Map.prototype.set = function (key, value) {
    keys.push(key);
    return set.call(this, key, value);
  };
  Set.prototype.add = function (key) {
    keys.push(key);
    return add.call(this, key);
  };
  const replies = commands.map((argv) => send(...argv));
  restore();
  expect(replies.filter((reply) => reply[0] === '-')).toEqual([]);
  expect(keys.filter((key) => typeof key === 'string' && key.length >= long.length).length).toBe(0);
});

test('a BytesMap acts as a Map, with keys of any length', () => {
  const key = fc.tuple(fc.constantFrom(0, 16382, 16383), fc.nat(3)).map(([size, n]) => 'x'.repeat(size) + n);
  fc.assert(
    fc.property(fc.array(fc.tuple(key, fc.option(fc.nat()))), (steps) => {
      const [ours, model] = [new BytesMap<number>(), new Map<string, number>()];
      for (const [name, value] of steps) {
        for (const map of [ours, model]) value === null ? map.delete(name) : map.set(name, value);
        expect(ours.get(name)).toBe(model.get(name));
      }
      expect([...ours]).toEqual([...model]);
    }),
  );
});
