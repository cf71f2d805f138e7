import { describe, expect, onTestFinished, test } from 'vitest';
import { findCommand } from '../../core/catalog/catalog';
import { encodeReply } from '../../core/resp';
import { openLiveData } from '../../runner/dry-run/live-data';
import { address } from '../runner/live/requests';
import { ask, commandCounts } from '../support/deployments';
import { lacks } from '../support/programs';
import { startRedis } from '../support/redis-server';
import { clientsForTest, serveForTest } from '../support/serve';

const LIBRARY = "#!lua name=l\nredis.register_function('peek', function(keys) return redis.call('GET', keys[1]) end)";

async function copy(seed: (string | string[])[], { path = '', now = undefined } = {}) {
  const server = await startRedis();
  onTestFinished(() => server.stop());
  await ask(server, ...seed, 'CONFIG RESETSTAT');
  const data = await openLiveData(address(server.url + path));
  onTestFinished(() => data.close());
  const notes = [];
  const copyOf = await data.copy({ now, note: (text) => notes.push(text) });
  const [client, other] = await clientsForTest((await serveForTest({ copyOf, now })).port, 2);
  const send = (line: string) => client.send(...line.split(' '));
  const keys = async (line: string) => [...(await send(line)).matchAll(/^[a-z].*(?=\r)/gm)].flat().sort();
  return { server, send, keys, other, notes };
}

describe.skipIf(lacks('redis'))("a private copy of a server's data", () => {
  test('has its keys and Functions, keeps writes, and only reads the server', async () => {
    const { server, send } = await copy(['SET n 41', 'SET gone 1', ['FUNCTION', 'LOAD', LIBRARY]]);
    expect(await send('INCR n')).toBe(':42\r\n');
    expect(await send('FCALL peek 1 n')).toBe('$2\r\n42\r\n');
    expect([await send('DEL gone'), await send('EXISTS gone')]).toEqual([':1\r\n', ':0\r\n']);
    expect(await send('INFO')).toContain('redis_version');
    expect([await send('FLUSHALL'), await send('EXISTS n'), await send('RANDOMKEY')]).toEqual([
      '+OK\r\n',
      ':0\r\n',
      '$-1\r\n',
    ]);
    const sent = Object.keys(await commandCounts(server));
    expect(sent.filter((name) => findCommand(name.split('|'))?.writes)).toEqual([]);
    expect(await ask(server, 'MGET n gone')).toBe(encodeReply(['41', '1'], 2));
  });

  test('lists and counts the keys of both', async () => {
    const { send, keys } = await copy(['SELECT 2', 'MSET a1 1 a2 1 a3 1 b 1', 'RPUSH list x'], { path: '/2' });
    for (const line of ['DEL a1', 'SET a4 1', 'GET a2', 'GET missing', 'SET list now-a-string']) await send(line);
    expect(await keys('KEYS a*')).toEqual(['a2', 'a3', 'a4']);
    expect(await keys('SCAN 0 COUNT 1 TYPE string')).toEqual(['a2', 'a3', 'a4', 'b', 'list']);
    expect(await keys('SCAN 0 TYPE list')).toEqual([]);
    expect(await send('DBSIZE')).toBe(':5\r\n');
    expect(await send('SCAN 0 MATCH')).toMatch(/^-ERR/);
    expect(await send('RANDOMKEY')).toMatch(/cannot do RANDOMKEY/);
    expect([await send('FLUSHDB'), await send('GET b'), await send('DBSIZE')]).toEqual([
      '+OK\r\n',
      '$-1\r\n',
      ':0\r\n',
    ]);
  });

  test('serves blocking pops and messages among its clients', async () => {
    const { send, other } = await copy(['RPUSH jobs first']);
    expect(await other.send('BLPOP', 'jobs', '0')).toContain('first');
    const popped = other.send('BLPOP', 'jobs', '0');
    await send('RPUSH jobs second');
    expect(await popped).toContain('second');
    await other.send('SUBSCRIBE', 'news');
    expect(await send('PUBLISH news hello')).toBe(':1\r\n');
    expect(await other.read()).toContain('hello');
  });

  test('expires on its own clock what was not touched yet', async () => {
    const seed = ['SET soon 1 EX 1000', 'SET late 1 EX 9000', 'HSET h a 1 b 1', 'HEXPIRE h 1000 FIELDS 1 a'];
    const { send, keys } = await copy(seed, { now: 5000 });
    await send('CLOCK.ADVANCE 2000000');
    expect([await keys('KEYS *'), await send('DBSIZE')]).toEqual([['h', 'late'], ':2\r\n']);
    expect([await send('EXISTS soon'), await send('HLEN h')]).toEqual([':0\r\n', ':1\r\n']);
    expect(await send('TTL late')).toMatch(/^:(69\d\d|7000)\r/);
  });

  test('says once that its server has gone, and keeps what it has', async () => {
    const { server, send, notes } = await copy(['SET kept 1']);
    await send('GET kept');
    await server.stop();
    for (const key of ['a', 'b']) expect(await send(`GET ${key}`)).toMatch(/^-ERR cannot copy the key .*127\.0\.0\.1/);
    expect([notes.length, await send('GET kept')]).toEqual([1, '$1\r\n1\r\n']);
  });
});
