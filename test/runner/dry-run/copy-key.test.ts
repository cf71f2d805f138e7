import fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { Reply } from '../../../core/reply';
import { MAX_COPIED_ELEMENTS, MAX_COPIED_MB } from '../../../runner/dry-run/copy-key';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { connectLive } from '../../../runner/live/live-target';
import type { Target } from '../../../runner/target';
import { ask, commandCounts, PRODUCTS, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { type RedisServer, startRedis } from '../../support/redis-server';
import { runs } from '../../support/runs';
import { address, evaluate } from '../live/requests';

const RUN_EACH = `local replies = {}
for i, line in ipairs(ARGV) do
  local words = {}
  for word in line:gmatch('%S+') do words[#words + 1] = word end
  replies[i] = redis.pcall(unpack(words))
end
return replies`;

const LONG = 'x'.repeat(70);
const numbers = (count: number) => Array.from({ length: count }, (_, at) => count - at).join(' ');

describe.skipIf(lacks(...PRODUCTS)).each(PRODUCTS)('a copy from %s', (program) => {
  const keep = useCleanup();
  const exact = program === 'redis';
  let server: RedisServer;
  let live: Target;
  let dry: Target;
  beforeAll(async () => {
    server = await keep(startRedis({ program }));
    live = await keep(connectLive(address(server.url)));
    dry = await keep(connectDryRun(address(server.url)));
  });
  beforeEach(() => ask(server, 'FLUSHALL').then(() => {}));

  async function expectSame(probes: string[], normalize = (reply: Reply): unknown => reply) {
    const request = evaluate(RUN_EACH, [], { args: probes });
    const copy = (await dry.run(request)).reply;
    expect(copy).toHaveLength(probes.length);
    expect(normalize(copy)).toEqual(normalize((await live.run(request)).reply));
  }

  test.each([
    [['SET k 12'], 'GET k'],
    [['SET k 1', 'APPEND k 2'], 'GET k'],
    [['SET k \xff\0\r\n'], 'GET k'],
    [[['SET', 'k', '']], 'EXISTS k'],
    [['PFADD k a b c'], 'PFCOUNT k'],
    [['RPUSH k b a b'], 'LRANGE k 0 -1'],
    [[`RPUSH k ${numbers(5000)}`, 'LTRIM k 0 1999'], 'LRANGE k 0 -1'],
    [['SADD k 3 1 2'], 'SMEMBERS k'],
    [[`SADD k a ${LONG}`, `SREM k ${LONG}`], 'SMEMBERS k'],
    [['HSET k z 1 a 2 m 3'], 'HGETALL k'],
    [[`HSET k a ${LONG}`, 'HSET k a 1'], 'HGETALL k'],
    [['ZADD k -inf a 0.5 b 0.5 aa inf c 9007199254740992 d'], 'ZRANGE k 0 -1 WITHSCORES'],
    [[`ZADD k 1 a 2 ${LONG}`, `ZREM k ${LONG}`], 'ZRANGE k 0 -1'],
    [['GEOADD k 13.36 38.11 a 15.08 37.5 b'], 'GEODIST k a b'],
    [['XADD k 1-1 a b a c', 'XADD k 5-0 d e'], 'XRANGE k - +'],
    [['XADD k MAXLEN 0 7-7 a b'], 'XADD k 7-7 a b'],
  ])('has the contents and encoding of %j', async (commands, probe) => {
    await ask(server, ...commands);
    await expectSame(['TYPE k', 'PTTL k', ...(exact ? ['OBJECT ENCODING k'] : []), probe]);
  });

  test('keeps the order of a large set and hash', async () => {
    await ask(server, `SADD k ${numbers(600)}`, `HSET h ${numbers(1200)}`);
    await expectSame(['SMEMBERS k', 'HGETALL h']);
  });

  test('expires when the key does', async () => {
    await ask(server, 'SET k 1', 'PEXPIREAT k 9000000000123');
    const { reply } = await dry.run(
      evaluate("local t = redis.call('TIME') return t[1] * 1000 + math.floor(t[2] / 1000) + redis.call('PTTL', 'k')"),
    );
    // Redis 6.2 tells only the time left, which is read a moment after its clock.
    if (program === 'redis-6.2') expect(reply).toBeCloseTo(9000000000123, -5);
    else expect(reply).toBe(9000000000123);
  });

  test.runIf(exact)("keeps an order that comes from the key's history or the server's settings", async () => {
    await ask(server, 'SADD k a 3 1 2', 'SREM k a', 'CONFIG SET hash-max-listpack-entries 2000');
    await ask(server, `HSET h ${numbers(1200)}`, 'CONFIG SET hash-max-listpack-entries 512');
    await expectSame(['SMEMBERS k', 'OBJECT ENCODING k', 'HKEYS h', 'OBJECT ENCODING h']);
  });

  test.skipIf(program === 'redis-6.2')("has any hash's field expiries", async () => {
    const field = fc.constantFrom(...'abcde');
    const command = fc.oneof(
      field.map((name) => `HSET k ${name} 1`),
      fc.tuple(field, fc.nat(2)).map(([name, at]) => `HPEXPIREAT k 900000000000${at} FIELDS 1 ${name}`),
      field.map((name) => `HPERSIST k FIELDS 1 ${name}`),
    );
    const property = fc.asyncProperty(fc.array(command, { minLength: 3 }), async (commands) => {
      await ask(server, 'DEL k', 'HSET k a 1 b 2 c 3 d 4', ...commands);
      await expectSame(['HPEXPIRETIME k FIELDS 5 a b c d e', ...(exact ? ['HGETALL k', 'OBJECT ENCODING k'] : [])]);
    });
    await fc.assert(property, runs(exact ? 8 : 2));
  });

  test("has any stream's ids, groups and pending entries", async () => {
    const id = fc.integer({ min: 8, max: 12 });
    const command = fc.oneof(
      fc.constantFrom('g', 'h').map((group) => `XREADGROUP GROUP ${group} ann COUNT 2 STREAMS k >`),
      id.chain((n) =>
        fc.constantFrom(
          `XDEL k ${n}-0`,
          `XTRIM k MINID ${n + 1}`,
          `XACK k g ${n}-0`,
          `XCLAIM k g bob 0 ${n}-0 RETRYCOUNT ${n}`,
          `XNACK k g FAIL IDS 1 ${n}-0`,
          `XGROUP SETID k h ${n}`,
          `XGROUP CREATECONSUMER k h idle${n}`,
        ),
      ),
    );
    // No command can set when a consumer was last seen.
    const withoutSeenTimes = (reply: Reply) =>
      JSON.stringify(reply).replace(/"(seen-time|active-time|radix-tree-\w+)",-?\d+/g, '');
    const property = fc.asyncProperty(fc.array(command, { minLength: 4 }), async (commands) => {
      const entries = [8, 9, 10, 11, 12].map((n) => `XADD k ${n} n ${n}`);
      const groups = ['XGROUP CREATE k g 0', 'XGROUP CREATE k h 0', 'XREADGROUP GROUP g ann COUNT 3 STREAMS k >'];
      await ask(server, 'DEL k', ...entries, ...groups, ...commands);
      const reads = ['XPENDING k g', 'XPENDING k h', 'XREADGROUP GROUP h ann STREAMS k >', 'XADD k 12 a b'];
      await expectSame([...(exact ? ['XINFO STREAM k FULL'] : []), 'XRANGE k - +', ...reads], withoutSeenTimes);
    });
    await fc.assert(property, runs(exact ? 10 : 2));
  });

  test.runIf(exact)('is refused, without being read, where the key is too large or of an unknown type', async () => {
    const fill = `for i = 0, ${MAX_COPIED_ELEMENTS} do redis.call('RPUSH', 'list', i) end`;
    await ask(server, ['EVAL', fill, '0'], `SETRANGE text ${MAX_COPIED_MB * 2 ** 20} x`, 'VADD v VALUES 1 1 a');
    await ask(server, 'CONFIG RESETSTAT');
    const touch = (key: string) => dry.run(evaluate("return redis.call('EXISTS', KEYS[1])", [key]));
    await expect(touch('list')).rejects.toThrow(/cannot copy the key list: it is too large: 200001 elements/);
    await expect(touch('text')).rejects.toThrow(/cannot copy the key text: it is too large: \d+ MB/);
    await expect(touch('v')).rejects.toThrow(/does not have its type, vectorset/);
    expect(Object.keys(await commandCounts(server)).filter((name) => /^(get|lrange)$/.test(name))).toEqual([]);
  });
});
