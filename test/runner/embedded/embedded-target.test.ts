import { expect, onTestFinished, test, vi } from 'vitest';
import { isError, OK } from '../../../core/reply';
import { scriptFromBytes } from '../../../core/script/load';
import { EmbeddedTarget } from '../../../runner/embedded/embedded-target';

function embedded() {
  const target = new EmbeddedTarget();
  onTestFinished(() => target.close());
  const run = (source: string, more = {}) =>
    target.run({
      callee: { kind: 'script', script: scriptFromBytes(source, 'test.lua') },
      keys: [],
      args: [],
      ...more,
    });
  return { target, run };
}

const setup = (...lines: string[]) =>
  lines.map((line, at) => ({ argv: line.split(' '), location: { file: 'f', line: at + 1 } }));

test('keys last from run to run, until a reset', async () => {
  const { target, run } = embedded();
  await run("redis.call('RPUSH', 'l', 'a', 'b', 'c')");
  expect((await run("return redis.call('LLEN', 'l')")).reply).toBe(3);
  expect(await target.listKeys(0, 10)).toMatchObject({ total: 1, keys: [{ db: 0, key: 'l', type: 'list', size: 3 }] });
  expect(await target.inspect(0, 'l', 1, 1)).toMatchObject({ rows: [{ value: 'b' }], partial: true });
  await target.reset();
  expect(await target.send(['DBSIZE'])).toBe(0);
});

test('a trace has each command with its line, and only the keys that differ', async () => {
  const source =
    "redis.call('INCR', 'n')\nredis.call('SADD', 's', 'm')\nredis.log(redis.LOG_NOTICE, 'hi')\nredis.call('DEL', 'gone')";
  const result = await embedded().run(source, {
    trace: true,
    now: 5000,
    setup: setup('SET n 1 PX 70', 'SADD s m', 'SET gone x'),
  });
  expect(result.calls?.map(({ line, reply }) => [line, reply])).toEqual([
    [1, 2],
    [2, 0],
    [4, 1],
  ]);
  expect(result.logs).toMatchObject([{ level: 2, message: 'hi', line: 3 }]);
  expect(result.changes).toMatchObject([
    { key: 'n', before: { rows: [{ value: '1' }] }, after: { rows: [{ value: '2' }], ttl: 70 } },
    { key: 'gone', after: undefined },
  ]);
});

test('of a large key, a change shows the rows that differ', async () => {
  const { run } = embedded();
  await run("for i = 1, 1000 do redis.call('HSET', 'h', i, i) end");
  const { changes } = await run("redis.call('HSET', 'h', 700, 'new') redis.call('HDEL', 'h', 3)", { trace: true });
  expect(changes?.[0].before?.rows.map(({ label }) => label)).toEqual(['3', '700']);
  expect(changes?.[0].after).toMatchObject({ size: 999, partial: true, rows: [{ label: '700', value: 'new' }] });
});

test('an endless trace is cut, and says so', async () => {
  const { calls, notes } = await embedded().run("for i = 1, 10001 do redis.call('PING') end", {
    trace: true,
    timeoutMs: 50_000,
  });
  expect([calls?.length, notes]).toEqual([10_000, ['Only the first 10000 of 10001 commands are shown.']]);
});

test('a failing setup command is refused with its place', async () => {
  await expect(embedded().run('return 1', { setup: setup('SET k v', 'INCR k') })).rejects.toMatchObject({
    message: expect.stringContaining('not an integer'),
    location: { file: 'f', line: 2 },
  });
});

test('kill stops a script, even one that wrote, and the keys stay', async () => {
  const { target, run } = embedded();
  const running = run("redis.call('SET', 'k', 'v')\nwhile true do end", { timeoutMs: 50_000 });
  await vi.waitFor(async () => expect(await target.kill()).toEqual(OK));
  const { reply } = await running;
  expect(isError(reply) && reply.text).toMatch(/killed by user.*user_script:2/);
  expect(await target.send(['GET', 'k'])).toBe('v');
});

test('a trace has each reply in the protocol that the script sees', async () => {
  const source = "redis.call('ZINCRBY', 'z', 2, 'm') redis.setresp(3) redis.call('ZSCORE', 'z', 'm')";
  const { calls } = await embedded().run(source, { trace: true });
  expect(calls?.map(({ reply }) => reply)).toEqual(['2', { kind: 'double', text: '2' }]);
});
