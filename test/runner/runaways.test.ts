import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { formatReply } from '../../core/format-reply';
import { encodeReply } from '../../core/resp';
import { scriptFromBytes } from '../../core/script/load';
import { EmbeddedTarget } from '../../runner/embedded/embedded-target';
import { DEEP, ENDLESS, GROWING, SELF_HOLDING_REPLY } from '../support/runaways';
import { clientsForTest, serveForTest } from '../support/serve';

describe('on the embedded engine', () => {
  let target: EmbeddedTarget;
  const run = async (source: string, timeoutMs = 50_000) => {
    const script = scriptFromBytes(source, 'runaway.lua');
    return formatReply((await target.run({ callee: { kind: 'script', script }, keys: [], args: [], timeoutMs })).reply);
  };
  beforeAll(async () => {
    target = new EmbeddedTarget();
    await target.send(['SET', 'kept', 'yes']);
  });
  afterEach(async () => {
    expect(await run("for i = 1, 1e5 do local t = { i } end return redis.call('GET', 'kept')")).toBe('"yes"');
  });
  afterAll(() => target.close());

  test.each(Object.entries(ENDLESS))('%s ends at the time limit', async (_, source) => {
    expect(await run(source, 100)).toMatch(/time limit of 100 ms .*user_script:2\./);
  });

  test.each(Object.entries(DEEP))('%s ends as in Redis', async (_, [source, message]) => {
    expect(await run(source)).toMatch(new RegExp(`user_script:2: .*${message}`));
  });

  test('a reply that holds itself ends at the depth limit', async () => {
    expect(await run(SELF_HOLDING_REPLY)).toContain('nested past the limit of 500 levels');
  });

  test.each(Object.entries(GROWING))(
    '%s ends at the memory limit, and the process stays under 1.5 GB',
    async (_, source) => {
      expect(await run(source)).toMatch(/memory limit of 640 MB .*user_script:2\./);
      expect(process.resourceUsage().maxRSS * 1024).toBeLessThan(1.5e9);
    },
  );
});

test('serve survives them all', async () => {
  const [client, other] = await clientsForTest((await serveForTest()).port, 2);
  await client.send('CONFIG', 'SET', 'busy-reply-threshold', '10');
  for (const source of Object.values(ENDLESS)) {
    client.write(encodeReply(['EVAL', source, '0'], 2));
    await vi.waitFor(async () => expect(await other.send('SCRIPT', 'KILL')).toBe('+OK\r\n'), 20_000);
    expect(await client.read()).toMatch(/^-ERR Script killed by user.*user_script:2/);
  }
  for (const [source, message] of Object.values(DEEP))
    expect(await client.send('EVAL', source, '0')).toContain(message);
  expect(await client.send('EVAL', SELF_HOLDING_REPLY, '0')).toMatch(/\*1\r\n-ERR reached lua stack limit\r\n$/);
  for (const source of Object.values(GROWING)) expect(await client.send('EVAL', source, '0')).toContain('memory limit');
  expect([await client.send('FLUSHALL'), await client.send('SET', 'k', 'v')]).toEqual(['+OK\r\n', '+OK\r\n']);
}, 120_000);

test('short scripts that fill serve are refused whole, until keys are deleted', async () => {
  const [client] = await clientsForTest((await serveForTest()).port, 1);
  const script = `local before = redis.call('DBSIZE')
    for i = 1, 50 do redis.call('SET', before + i, ARGV[1]) end`;
  const store = () => client.send('EVAL', script, '0', 'x'.repeat(100_000));
  let stored = 0;
  let reply = await store();
  for (; reply[0] !== '-'; reply = await store()) stored += 50;
  expect(reply).toMatch(/^-OOM /);
  expect(await client.send('DBSIZE')).toBe(`:${stored}\r\n`);
  await client.send('FLUSHALL');
  expect(await store()).toBe('$-1\r\n');
}, 120_000);
