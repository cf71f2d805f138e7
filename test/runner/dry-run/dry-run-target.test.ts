import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { findCommand } from '../../../core/catalog/catalog';
import type { KeySnapshot } from '../../../core/key-snapshot';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { connectLive } from '../../../runner/live/live-target';
import type { Target } from '../../../runner/target';
import { ask, commandCounts, PRODUCTS, startProxy, until, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { type RedisServer, startRedis } from '../../support/redis-server';
import { address, bySha, error, evaluate, fcall, INCR, script } from '../live/requests';

const SEED = ['SET n 41 EX 1000', 'HSET user name ann next queue', 'RPUSH queue a b', 'SADD tags 1', 'ZADD rank 1 a'];
const WORK = `local job = redis.call('LPOP', redis.call('HGET', KEYS[1], 'next'))
redis.call('HSET', KEYS[1], 'job', job)
redis.call('DEL', 'tags')
redis.call('RENAME', 'rank', 'old')
return {job, redis.call('INCR', 'n'), redis.call('ZINCRBY', 'old', 2, job)}`;

describe.skipIf(lacks(...PRODUCTS)).each(PRODUCTS)('a dry run on %s', (program) => {
  const keep = useCleanup();
  let server: RedisServer;
  let dry: Target;
  beforeAll(async () => {
    const config = ['user reader on >pw ~* +@read', 'user narrow on >pw ~n +@read', 'repl-diskless-sync no'];
    server = await keep(startRedis({ program, config }));
    dry = await keep(connectDryRun(address(server.url)));
  });
  beforeEach(() => ask(server, 'FLUSHALL', ...SEED, 'CONFIG RESETSTAT').then(() => {}));

  test('only reads, and predicts the reply and the changes of a real run', async () => {
    const { reply, changes = [] } = await dry.run(evaluate(WORK, ['user']));
    const sent = Object.keys(await commandCounts(server));
    expect(sent).toContain('hgetall');
    // Redis 6.2 counts subcommands under their container.
    const reads = (name: string) =>
      /^(time|object|memory|info|acl(\|getuser)?)$/.test(name) ||
      findCommand(name.split('|'))?.flags.includes('readonly');
    expect(sent.filter((name) => !reads(name))).toEqual([]);

    const live = await keep(connectLive(address(server.url)));
    const readAll = async () => {
      const contents: Record<string, unknown> = {};
      for (const key of (await live.send(['KEYS', '*'])) as string[]) {
        const { text: type } = (await live.send(['TYPE', key])) as { text: string };
        const [name, ...more] = READ[type].split(' ');
        contents[key] = [type, [await live.send([name, key, ...more])].flat(), (await live.send(['TTL', key])) !== -1];
      }
      return contents;
    };
    const predicted = await readAll();
    for (const { key, before, after } of changes) {
      expect(before && flatten(before)).toEqual(predicted[key]);
      predicted[key] = after && flatten(after);
    }
    expect((await live.run(evaluate(WORK, ['user']))).reply).toEqual(reply);
    expect(await readAll()).toEqual(predicted);
  });

  test('starts from fresh data each time, with setup applied to the copy', async () => {
    expect((await dry.run(evaluate(INCR, ['n']))).reply).toBe(42);
    expect((await dry.run(evaluate(INCR, ['n'], { setup: [{ argv: ['INCRBY', 'n', '10'] }] }))).reply).toBe(52);
    expect(await ask(server, 'INCR n')).toBe(':42\r\n');
    expect((await dry.run(evaluate(INCR, ['n']))).reply).toBe(43);
  });

  test('works for a user who may only read, and says whose clock it used', async () => {
    const reader = await keep(connectDryRun(address(server.url, { username: 'reader', password: 'pw' })));
    const { reply, notes, changes } = await reader.run(evaluate(WORK, ['user']));
    expect(reply).toEqual(['a', 42, '3']);
    expect(notes).toEqual([
      expect.stringMatching(/this computer's clock/),
      expect.stringMatching(/this user's rights/),
    ]);
    expect(changes?.find(({ key }) => key === 'n')?.after?.ttl).toBeGreaterThan(900_000);
  });

  test('works on a replica', async () => {
    const replica = await keep(startRedis({ program, config: [`replicaof 127.0.0.1 ${server.port}`] }));
    await until(replica, 'ZCARD rank', /:1/);
    const onReplica = await keep(connectDryRun(address(replica.url)));
    expect((await onReplica.run(evaluate(WORK, ['user']))).reply).toEqual(['a', 42, '3']);
  });

  test('reads the database of the URL, and one that the script selects', async () => {
    await ask(server, 'SELECT 3', 'SET n three');
    const third = await keep(connectDryRun(address(`${server.url}/3`)));
    const source = "local n = redis.call('GET', 'n') redis.call('SELECT', 0) return {n, redis.call('GET', 'n')}";
    expect((await third.run(evaluate(source))).reply).toEqual(['three', '41']);
  });

  test('stops at a key that cannot be copied, also under pcall, and names the line', async () => {
    const narrow = await keep(connectDryRun(address(server.url, { username: 'narrow', password: 'pw' })));
    await expect(narrow.run(evaluate("\npcall(redis.pcall, 'HLEN', 'user')\nreturn 1"))).rejects.toMatchObject({
      message: expect.stringMatching(/cannot copy the key user: NOPERM/),
      location: { line: 2 },
    });
    expect((await narrow.run(evaluate(INCR, ['n']))).reply).toBe(42);
  });

  describe.runIf(program === 'redis')('whatever the server is', () => {
    test('stops where the connection is cut', async () => {
      const proxy = await keep(startProxy(server));
      const proxied = await keep(connectDryRun(address(proxy.url)));
      proxy.cutAt = /HGETALL/;
      await expect(proxied.run(evaluate("redis.pcall('HLEN', 'user') return 1"))).rejects.toThrow(
        /lost the connection/,
      );
    });

    test.each(["'KEYS', '*'", "'SCAN', 0", "'DBSIZE'", "'RANDOMKEY'", "'FLUSHALL'"])('refuses %s', async (args) => {
      expect((await dry.run(evaluate(`redis.pcall(${args}) return 1`))).reply).toEqual(error(/whole keyspace/));
    });

    test.each([
      ["redis.call('DBSIZE')", /stopped early/],
      ['while true do end', /stopped early/],
      ["for i = 1, 10001 do redis.call('PING') end pcall(redis.call, 'VCARD', 'v')", /the engine lacks/],
    ])('predicts no changes after %s, where a real run goes another way', async (source, note) => {
      const { changes, notes } = await dry.run(
        evaluate(`redis.call('INCR', 'n') ${source}`, [], { timeoutMs: source.startsWith('while') ? 200 : 50_000 }),
      );
      expect(changes).toBeUndefined();
      expect(notes.at(-1)).toMatch(note);
    });

    test("predicts the changes before a script's own error, and names a publication", async () => {
      const { changes, notes } = await dry.run(
        evaluate("redis.call('publish', 'news', redis.call('INCR', 'n')) error()"),
      );
      expect(changes).toHaveLength(1);
      expect(notes).toEqual([expect.stringMatching(/would also publish, first on news/)]);
    });

    test('copies a key that is replaced or deleted between two reads', async () => {
      const proxy = await keep(startProxy(server));
      const proxied = await keep(connectDryRun(address(proxy.url)));
      const typeAfter = async (...commands: string[]) => {
        proxy.before = { request: /HGETALL/, act: () => ask(server, ...commands) };
        return (await proxied.run(evaluate("return redis.call('TYPE', 'user').ok"))).reply;
      };
      expect(await typeAfter('DEL user', 'RPUSH user a')).toBe('list');
      await ask(server, 'DEL user', 'HSET user a 1');
      expect(await typeAfter('DEL user')).toBe('none');
    });

    test('can be replayed from the keys that it read, after the server has changed them', async () => {
      const source = "return {redis.call('INCR', 'n'), redis.call('SETNX', 'new', 1)}";
      const result = await dry.run(evaluate(source, [], { saveable: true }));
      await ask(server, 'MSET n 0 new 0');
      const { request, keys } = await dry.replay(result);
      expect(keys.map(({ key, copy }) => [key, copy?.contents])).toEqual([
        ['n', '41'],
        ['new', undefined],
      ]);
      expect(Math.floor(request.now)).toBe(result.start.now);
    });

    test('keeps the time that keys have left under a fixed clock', async () => {
      const source = "return {redis.call('TIME')[1], redis.call('TTL', 'n') > 900}";
      expect((await dry.run(evaluate(source, [], { now: 5000 }))).reply).toEqual(['5', 1]);
    });

    test('loads scripts and libraries here, and not on the server', async () => {
      await expect(dry.run(bySha(INCR, ['n'], false))).rejects.toThrow(/needs the script's source/);
      await dry.load(script(INCR));
      expect((await dry.run(bySha(INCR, ['n'], false))).reply).toBe(42);
      expect((await dry.run(fcall("return redis.call('DECR', keys[1])", ['n']))).reply).toBe(40);
      expect(Object.keys(await commandCounts(server)).join()).not.toMatch(/script|function|eval|fcall/);
    });
  });
});

const READ: Record<string, string> = {
  string: 'GET',
  hash: 'HGETALL',
  list: 'LRANGE 0 -1',
  set: 'SMEMBERS',
  zset: 'ZRANGE 0 -1 WITHSCORES',
};

/** A snapshot in the shape that the commands above give. */
function flatten({ type, rows, ttl }: KeySnapshot) {
  const labelled = type === 'hash' || type === 'zset';
  return [type, rows.flatMap(({ label, value }) => (labelled ? [label, value] : [value])), ttl !== undefined];
}
