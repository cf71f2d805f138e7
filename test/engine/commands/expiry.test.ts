import { beforeEach, describe, expect, test } from 'vitest';
import { connectEngine } from '../../support/engine';

const START = 1_700_000_000_000;

let now = START;
let run: (line: string) => unknown;

beforeEach(() => {
  now = START;
  const { engine, connection } = connectEngine({ clock: () => now });
  run = (line) => engine.execute(connection, line.split(' '));
});

describe('a key', () => {
  test.each([
    'SET k 1 PX 1000',
    'SETEX k 1 1',
    'MSETEX 1 k 1 EX 1',
    'INCREX k PX 1000',
    `SET k 1 PXAT ${START + 1000}`,
  ])('lives through its last millisecond after %s', (command) => {
    run(command);
    now += 1000;
    expect([run('GET k'), run('PTTL k')]).toEqual(['1', 0]);
    now++;
    expect([run('GET k'), run('PTTL k'), run('KEYS *')]).toEqual([null, -2, []]);
  });

  test('has its TTL rounded to the nearest second', () => {
    run('SET k 1 PX 1500');
    expect(run('TTL k')).toBe(2);
    now++;
    expect(run('TTL k')).toBe(1);
  });

  test.each([
    ['INCR k', 0],
    ['APPEND k 1', 0],
    ['SET k 2 KEEPTTL', 0],
    ['INCREX k EX 100 ENX', 0],
    ['SET k 2', 1],
    ['GETSET k 2', 1],
    ['GETEX k PERSIST', 1],
    ['EXPIRE k 100 GT', 1],
  ])('after %s, exists %d times past its first expiry', (command, count) => {
    run('SET k 1 EX 1');
    run(command);
    now += 1001;
    expect(run('EXISTS k')).toBe(count);
  });

  test.each([
    ...['TTL k', 'TYPE k', 'EXISTS k', 'OBJECT ENCODING k', 'SCAN 0 TYPE string'].map((command) => [command, 5]),
    ...['GET k', 'TOUCH k', 'SET k 2', 'INCR k'].map((command) => [command, 2]),
  ])('after %s, has been idle for %d seconds', (command, seconds) => {
    run('SET k 1');
    now += 3000;
    run(command);
    now += 2000;
    expect(run('OBJECT IDLETIME k')).toBe(seconds);
  });

  test('takes its expiry along to a new name or database', () => {
    for (const command of ['SET a 1 EX 1', 'COPY a b', 'COPY a c', 'RENAME a d', 'MOVE c 1']) run(command);
    const sizes = () => [1, 0].map((db) => run(`SELECT ${db}`) && run('DBSIZE'));
    expect(sizes()).toEqual([1, 2]);
    now += 1001;
    expect(sizes()).toEqual([0, 0]);
  });
});

describe.each(['short', 'long'.repeat(20)])('the fields of a hash that holds %s', (value) => {
  beforeEach(() => {
    run(`HSET h a 1 b 2 c ${value}`);
    run('HPEXPIRE h 200 FIELDS 1 a');
    run('HPEXPIRE h 100 FIELDS 1 b');
  });

  test('expire one by one, and the last takes the key along', () => {
    now += 100;
    expect([run('HLEN h'), run('HTTL h FIELDS 3 a b c')]).toEqual([3, [1, 0, -1]]);
    now++;
    expect(run('HMGET h a b c')).toEqual(['1', null, value]);
    run('HDEL h c');
    now += 100;
    expect(run('EXISTS h')).toBe(0);
  });

  test('keep their expiry through HINCRBY, and lose it through HSET', () => {
    run('HINCRBY h a 1');
    run('HSET h b 3');
    now += 201;
    expect(run('HMGET h a b')).toEqual([null, '3']);
  });

  test('expire in a copy on their own', () => {
    for (const command of ['COPY h g', 'HPERSIST h FIELDS 1 a', 'RENAME h f']) run(command);
    now += 201;
    expect([run('HMGET f a b'), run('HMGET g a b')]).toEqual([
      ['1', null],
      [null, null],
    ]);
  });
});
