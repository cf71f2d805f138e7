import fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { sha1 } from '../../../core/bytes';
import { OK, statusReply } from '../../../core/reply';
import { encodeReply } from '../../../core/resp';
import { connectLive } from '../../../runner/live/live-target';
import type { Target } from '../../../runner/target';
import { ask, commandCounts, PRODUCTS, startProxy, until, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { type RedisServer, startRedis } from '../../support/redis-server';
import { runs } from '../../support/runs';
import { address, bySha, error, evaluate, fcall, INCR, script } from './requests';

describe.skipIf(lacks(...PRODUCTS)).each(PRODUCTS)('on %s', (program) => {
  const keep = useCleanup();
  const old = program === 'redis-6.2';
  let server: RedisServer;
  let target: Target;
  beforeAll(async () => {
    server = await keep(startRedis({ program, config: ['lua-time-limit 20'] }));
    target = await keep(connectLive(address(server.url)));
  });
  beforeEach(() => ask(server, 'FLUSHALL', 'SCRIPT FLUSH', 'CONFIG RESETSTAT', 'CONFIG RESETSTAT').then(() => {}));

  test('keeps the kinds of a reply, its bytes and its 64 bits', async () => {
    const source = "return {7, {ok='7'}, '7', {{err='E 1'}, 2^62, {ok='OK'}}, false, ARGV[1], {}}";
    const { reply } = await target.run(evaluate(source, [], { args: ['\xff\0\r\n'] }));
    expect(reply).toEqual([7, statusReply('7'), '7', [error(/^E 1$/), 2n ** 62n, OK], null, '\xff\0\r\n', []]);
  });

  test('gives the very bytes of any reply, also one that spans many packets', async () => {
    const { value } = fc.letrec<{ value: string }>((tie) => ({
      value: fc.oneof(
        { depthSize: 'small' },
        fc.integer().chain((n) => fc.constantFrom(`${n}`, `'${n}'`, `{ok='${n}'}`, `{err='E ${n}'}`, `${n}*2^31`)),
        fc.constantFrom('false', "string.rep('\\200', 70000)", 'many'),
        fc.array(tie('value'), { maxLength: 5 }).map((items) => `{${items}}`),
      ),
    }));
    const many = "local many = {} for i = 1, 9000 do many[i] = i % 3 == 0 and {ok = '' .. i} or i end";
    const property = fc.asyncProperty(value, async (lua) => {
      const source = `${many} return ${lua}`;
      const { reply } = await target.run(evaluate(source));
      expect(encodeReply(reply, 2)).toBe(await ask(server, ['EVAL', source, '0']));
    });
    await fc.assert(property, runs(20));
  });

  test.runIf(program === 'redis')('says that a reply is too deep to read, and goes on', async () => {
    const deep = evaluate('local t = {} for i = 1, 7000 do t = {t} end return t');
    await expect(target.run(deep)).rejects.toThrow(/replied, but the reply is too large or deep/);
    expect((await target.run(evaluate('return 1'))).reply).toBe(1);
  });

  test('takes one command for a run', async () => {
    await target.run(evaluate('return 1'));
    await target.run(bySha('return 1'));
    expect(await commandCounts(server)).toEqual({ eval: 1, evalsha: 1 });
  });

  test('loads a script, and runs it by its SHA1', async () => {
    expect(await target.load(script(INCR))).toBe(sha1(INCR));
    expect(await target.send(['SCRIPT', 'EXISTS', sha1(INCR), sha1('')])).toEqual([1, 0]);
    expect((await target.run(bySha(INCR, ['n'], false))).reply).toBe(1);
  });

  test('sends a known script after NOSCRIPT, and reports an unknown one', async () => {
    expect(await target.run(bySha(INCR, ['n'], false))).toMatchObject({ reply: error(/^NOSCRIPT/), notes: [] });
    expect((await target.run(bySha(INCR, ['n']))).reply).toBe(1);
  });

  test('runs once a script that itself returns NOSCRIPT', async () => {
    const source = "redis.call('INCR', KEYS[1]) return {err='NOSCRIPT No matching script. Please use EVAL.'}";
    await target.load(script(source));
    await target.run(bySha(source, ['n']));
    expect(await target.send(['GET', 'n'])).toBe('1');
  });

  test('runs once where the connection is cut, says so, and connects anew for the next run', async () => {
    const proxy = await keep(startProxy(server));
    const proxied = await keep(connectLive(address(`${proxy.url}/2`)));
    proxy.cutAt = /EVAL/;
    await expect(proxied.run(evaluate(INCR, ['n']))).rejects.toThrow(/lost the connection.*may have run/);
    proxy.cutAt = undefined;
    expect((await proxied.run(evaluate("return redis.call('GET', 'n')"))).reply).toBe('1');
    expect(await ask(server, 'SELECT 2', 'GET n')).toBe('$1\r\n1\r\n');
  });

  test('says that earlier writes stay, only where there may be some', async () => {
    const notes = async (source: string) => (await target.run(evaluate(source, ['n']))).notes;
    expect(await notes("redis.call('INCR', KEYS[1]) error('no')")).toEqual([expect.stringMatching(/writes.*stay/)]);
    expect(await notes("redis.call('GET', KEYS[1]) error('no')")).toEqual([]);
    expect(await notes("redis.call('INCR'")).toEqual([]);
  });

  test('refuses setup, a fixed clock, SHUTDOWN and SELECT, and sends nothing', async () => {
    await expect(target.run(evaluate('', [], { setup: [{ argv: ['SET', 'a', '1'] }] }))).rejects.toThrow(/setup/);
    await expect(target.run(evaluate('', [], { now: 0 }))).rejects.toThrow(/clock/);
    await expect(target.send(['ShutDown', 'NOSAVE'])).rejects.toThrow(/never sent/);
    await expect(target.send(['SELECT', '1'])).rejects.toThrow(/change the connection/);
    expect(await commandCounts(server)).toEqual({});
  });

  test('kills a script while its run waits', async () => {
    expect(await target.kill()).toEqual(error(/^NOTBUSY/));
    const running = target.run(evaluate('while true do end', [], { timeoutMs: 50_000 }));
    await until(server, 'PING', /^-BUSY/);
    expect(await target.kill()).toEqual(OK);
    expect((await running).reply).toEqual(error(/killed by user/));
  });

  test('says after a time-out that the script may be running, and a new connection can kill it', async () => {
    const request = evaluate('while true do end', [], { timeoutMs: 30 });
    await expect(target.run(request)).rejects.toThrow(/time limit of 30 ms.*may still be running/);
    await until(server, 'PING', /^-BUSY/);
    expect(await (await keep(connectLive(address(`${server.url}/3`)))).kill()).toEqual(OK);
    await until(server, 'PING', /^\+PONG/);
    expect((await target.run(evaluate('return 1'))).reply).toBe(1);
  });

  test('explains UNKILLABLE, and leaves the server running', async () => {
    const stuck = await startRedis({ program, config: ['lua-time-limit 20'] });
    try {
      const other = await keep(connectLive(address(stuck.url)));
      other.run(evaluate("redis.call('SET', 'a', 1) while true do end", [], { timeoutMs: 50_000 })).catch(() => {});
      await until(stuck, 'PING', /^-BUSY/);
      expect(await other.kill()).toEqual(error(/^UNKILLABLE The script has already written/));
      expect(await ask(stuck, 'PING')).toMatch(/^-BUSY/);
    } finally {
      await stuck.stop();
    }
  });

  test.runIf(old)('says that it lacks Functions, and cannot enforce read-only', async () => {
    await expect(target.run(fcall('return 1'))).rejects.toThrow(/no Functions/);
    const readOnly = await keep(connectLive(address(server.url, { readOnly: true })));
    await expect(readOnly.run(evaluate(INCR, ['n']))).rejects.toThrow(/need Redis 7.*was not run/);
    expect(await target.send(['DBSIZE'])).toBe(0);
  });

  test.skipIf(old)('replaces a library before its call, and calls nothing if that fails', async () => {
    expect((await target.run(fcall('return 1'))).reply).toBe(1);
    expect((await target.run(fcall('return 2'))).reply).toBe(2);
    expect((await target.run(fcall('return ('))).reply).toEqual(error(/compiling/));
    expect((await commandCounts(server)).fcall).toBe(2);
  });

  test.skipIf(old)('kills a function', async () => {
    const running = target.run({ ...fcall('while true do end'), timeoutMs: 50_000 });
    await until(server, 'PING', /^-BUSY/);
    expect(await target.kill()).toEqual(OK);
    expect((await running).reply).toEqual(error(/killed by user/));
  });

  test.skipIf(old)('has the server keep a read-only profile from writing', async () => {
    const readOnly = await keep(connectLive(address(server.url, { readOnly: true })));
    const reader = fcall("return redis.call('DBSIZE')", [], "'no-writes'");
    for (const request of [evaluate(INCR, ['n']), bySha(`${INCR} `, ['n'])]) {
      expect(await readOnly.run(request)).toMatchObject({
        reply: error(/not allowed from read-only scripts/),
        notes: expect.arrayContaining([expect.stringMatching(/marked read-only/)]),
      });
    }
    await expect(readOnly.send(['SET', 'a', '1'])).rejects.toThrow(/read-only/);
    await expect(readOnly.send(['SCRIPT', 'FLUSH'])).rejects.toThrow(/read-only/);
    await expect(readOnly.run(reader)).rejects.toThrow(/does not have this version/);
    await target.run(reader);
    expect((await readOnly.run(reader)).reply).toBe(0);
  });
});
