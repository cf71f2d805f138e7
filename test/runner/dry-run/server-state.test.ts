import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { dropsReply } from '../../../runner/dry-run/unused-reply';
import { connectLive } from '../../../runner/live/live-target';
import type { Target } from '../../../runner/target';
import { ask, until, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { connectRaw } from '../../support/raw-client';
import { type RedisServer, startRedis } from '../../support/redis-server';
import { address, error, evaluate } from '../live/requests';

describe.skipIf(lacks('redis'))("a dry run and the server's state", () => {
  const keep = useCleanup();
  let server: RedisServer;
  let dry: Target;
  let live: Target;
  beforeAll(async () => {
    const config = ['user app on >pw ~app:* &app:* +@all -@dangerous -del', 'repl-diskless-sync no'];
    server = await keep(startRedis({ config }));
    [dry, live] = await Promise.all([keep(connectDryRun(address(server.url))), keep(connectLive(address(server.url)))]);
  });
  beforeEach(() => ask(server, 'CONFIG SET maxmemory 0', 'FLUSHALL', 'SET k v', 'SET app:k v').then(() => {}));

  async function subscribe(...argv: string[]) {
    const client = await connectRaw(server.port);
    onTestFinished(async () => {
      client.close();
      await until(server, 'PUBSUB NUMPAT', /:0/);
    });
    await client.send(...argv);
  }

  async function makeIdle(key: string, seconds: number) {
    await live.send([
      'RESTORE',
      key,
      '0',
      (await live.send(['DUMP', key])) as string,
      'REPLACE',
      'IDLETIME',
      `${seconds}`,
    ]);
  }

  test.each([
    "redis.call('PUBSUB', 'NUMSUB', 'news')",
    "redis.call('PUBSUB', 'CHANNELS')",
    "redis.call('PUBLISH', 'news', 'x')",
    "redis.call('LASTSAVE')",
    "redis.call('MEMORY', 'USAGE', 'k')",
    "redis.call('INFO', 'server'):match('process_id:%d+')",
    "redis.pcall('OBJECT', 'FREQ', 'k').err",
    "redis.pcall('JSON.SET', 'doc', '$', '1').err",
    "redis.pcall('BF.ADD', 'filter', 'x').err",
  ])('%s is what a real run gets', async (expression) => {
    await subscribe('SUBSCRIBE', 'news');
    const request = evaluate(`return ${expression}`);
    const { reply, changes } = await dry.run(request);
    expect([reply, changes]).toEqual([(await live.run(request)).reply, []]);
  });

  test('knows how long a key was idle, and leaves that alone', async () => {
    await makeIdle('k', 5000);
    const source = `local idle = function() return math.floor(redis.call('OBJECT', 'IDLETIME', 'k') / 1000) end
      return { redis.call('EXISTS', 'k'), idle(), redis.call('GET', 'k'), idle() }`;
    expect((await dry.run(evaluate(source))).reply).toEqual([1, 5, 'v', 0]);
    expect(await live.send(['OBJECT', 'IDLETIME', 'k'])).toBeGreaterThanOrEqual(5000);
    expect((await live.run(evaluate(source))).reply).toEqual([1, 5, 'v', 0]);
  });

  test.each([
    [
      "redis.call('APPEND', 'k', 'x') redis.pcall('MEMORY', 'USAGE', 'k')",
      /MEMORY USAGE of a key that the run has changed/,
    ],
    ["redis.pcall('SLOWLOG', 'RESET')", /cannot predict SLOWLOG RESET/],
    ["redis.pcall('WAIT', 0, 0)", /cannot predict WAIT/],
    ["redis.setresp(3) redis.pcall('INFO')", /INFO in RESP3/],
    [
      "for i = 1, 999 do redis.call('HSET', 'h', i, i) end redis.pcall('HSCAN', 'h', 64)",
      /cursor that the server gave/,
    ],
  ])('stops at %s', async (source, message) => {
    expect(await dry.run(evaluate(source))).toMatchObject({
      reply: error(message),
      stopped: 'server-data',
      changes: undefined,
    });
  });

  test('with pattern subscribers, goes past PUBLISH only where the count is not used', async () => {
    await subscribe('PSUBSCRIBE', 'n*');
    expect((await dry.run(evaluate("redis.call('PUBLISH', 'news', 'x') return 1"))).reply).toBe(1);
    expect((await dry.run(evaluate("return redis.call('PUBLISH', 'news', 'x')"))).reply).toEqual(error(/patterns/));
  });

  test.each([
    ["redis.call('GET', 'app:k')\nredis.call('DEL', 'app:k')", [], 2, /run DEL app:k/],
    ["redis.call('SET', 'app:k', 1)\n\nredis.call('PUBLISH', 'news', 1)", [], 3, /run PUBLISH news/],
    ['return 1', ['k'], 1, /run EVAL with these keys/],
  ])("names the line that this user's rights refuse: %s", async (source, keys, line, reason) => {
    const user = address(server.url, { username: 'app', password: 'pw' });
    const { refusal, notes } = await (await keep(connectDryRun(user))).run(evaluate(source, keys));
    expect(refusal).toMatchObject({ reason: expect.stringMatching(reason), location: { line } });
    expect(notes).toContainEqual(expect.stringMatching(new RegExp(`would be refused at .*:${line}: `)));
  });

  test("answers redis.acl_check_cmd for the user, and refuses nothing that is the user's right", async () => {
    const app = await keep(connectDryRun(address(server.url, { username: 'app', password: 'pw' })));
    const source =
      "redis.call('SET', 'app:k', 1) return { redis.acl_check_cmd('GET', 'app:k'), redis.acl_check_cmd('DEL', 'app:k') or 0 }";
    expect(await app.run(evaluate(source))).toMatchObject({ reply: [1, 0], refusal: undefined, notes: [] });
  });

  test.each([
    ["redis.call('GET', 'k')\nredis.call('SET', 'k', 1)", 2],
    ["redis.call('DEL', 'k')\nredis.call('SET', 'k', 1)", undefined],
    ['#!lua\nreturn 1', 1],
    ["#!lua flags=allow-oom\nredis.call('SET', 'k', 1)", undefined],
  ])('past maxmemory, %j is refused at line %s, as in a real run', async (source, line) => {
    await ask(server, 'CONFIG SET maxmemory 1');
    expect((await dry.run(evaluate(source))).refusal?.location?.line).toBe(line);
    expect(/OOM/.test(JSON.stringify((await live.run(evaluate(source))).reply))).toBe(line !== undefined);
  });

  test('says which version it assumes, where the server hides its own', async () => {
    const quiet = await keep(startRedis({ config: ['rename-command HELLO ""', 'rename-command INFO ""'] }));
    const dryRun = await keep(connectDryRun(address(quiet.url)));
    const request = { ...evaluate('return redis.REDIS_VERSION'), serverKind: { target: 'redis-7.2' } };
    expect(await dryRun.run(request)).toMatchObject({
      reply: '7.2.11',
      notes: ['The server does not tell its version, so the dry run acts as Redis 7.2.'],
    });
  });

  test('sees too few replicas and a failed save, as a real run does', async () => {
    const primary = await keep(startRedis({ config: ['repl-diskless-sync-delay 0', 'min-replicas-to-write 1'] }));
    await keep(startRedis({ config: [`replicaof 127.0.0.1 ${primary.port}`] }));
    await until(primary, 'INFO replication', /min_slaves_good_slaves:1/);
    const dryRun = await keep(connectDryRun(address(primary.url)));
    const source = "return redis.call('SET', 'k', 1)";
    const expectBoth = async (code?: string) => {
      const codeIn = (text = '') => /NOREPLICAS|MISCONF/.exec(text)?.[0];
      const predicted = (await dryRun.run(evaluate(source))).refusal?.reason;
      expect([codeIn(predicted), codeIn(await ask(primary, ['EVAL', source, '0']))]).toEqual([code, code]);
    };
    await expectBoth(undefined);
    await ask(primary, 'CONFIG SET min-replicas-to-write 2');
    await expectBoth('NOREPLICAS');
    // BGSAVE is refused until the process that fed the replica has ended.
    await until(primary, 'INFO persistence', /rdb_bgsave_in_progress:0/);
    mkdirSync(path.join(primary.folder, 'dump.rdb'));
    await ask(primary, 'CONFIG SET min-replicas-to-write 0', 'BGSAVE');
    await until(primary, 'INFO persistence', /rdb_last_bgsave_status:err/);
    await expectBoth(undefined);
    await ask(primary, ['CONFIG', 'SET', 'save', '3600 1']);
    await expectBoth('MISCONF');
  });

  test.each([
    [64, "'SELECT', 20", /only databases 0 to 15/],
    [64, "'COPY', 'a', 'b', 'DB', 20, 'REPLACE'", /only databases 0 to 15/],
    [1, "'SELECT', 2", /cannot select database 2/],
  ])('with %i databases, stops at %s', async (databases, call, reason) => {
    const other = await keep(
      connectDryRun(address((await keep(startRedis({ config: [`databases ${databases}`] }))).url)),
    );
    const outcome = await other
      .run(evaluate(`redis.pcall(${call}) return 1`))
      .then(({ reply }) => JSON.stringify(reply), String);
    expect(outcome).toMatch(reason);
  });

  test('on a replica, names the first write', async () => {
    const replica = await keep(startRedis({ config: [`replicaof 127.0.0.1 ${server.port}`] }));
    const onReplica = await keep(connectDryRun(address(replica.url)));
    await until(replica, 'GET k', /v/);
    expect((await onReplica.run(evaluate("return redis.call('GET', 'k')"))).refusal).toBeUndefined();
    const { refusal } = await onReplica.run(evaluate("redis.call('GET', 'k')\nredis.call('DEL', 'k')"));
    expect(refusal).toMatchObject({ reason: expect.stringContaining('replica'), location: { line: 2 } });
  });
});

test.each([
  ['redis.call(ARGV[1], KEYS[1], cjson.encode({}))', true],
  ["local n = redis.call('PUBLISH', 'a', 'b')", false],
  ["redis.call('SET', 'n', redis.call('PUBLISH', 'a', 'b'))", false],
  ['return redis.call(unpack(ARGV))', false],
])('%s drops its reply: %s', (source, expected) => {
  expect(dropsReply(source, 1, 3)).toBe(expected);
});
