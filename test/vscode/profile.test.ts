import { afterAll, describe, expect, test } from 'vitest';
import { ask } from '../support/deployments';
import { lacks } from '../support/programs';
import { type RedisServer, startRedis } from '../support/redis-server';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const FILL = `local function name(i)
  return 'item:' .. i
end

for i = 1, 2000 do
  redis.call('RPUSH', 'list', name(i))
end
return redis.call('LLEN', 'list')
`;

describe.skipIf(lacks('code-server', 'chromium', 'redis'))('Profile Script', LONG, () => {
  let redis: RedisServer;
  const code = useWindow(async () => {
    redis = await startRedis();
    const servers = [{ name: 'local', url: redis.url, writes: 'allow' }];
    return { files: { 'fill.lua': FILL }, settings: { 'redisLua.servers': servers } };
  });
  afterAll(() => redis?.stop());

  const shows = (selector: string, expected: string | RegExp) => code.texts(code.panel.locator(selector), expected);
  /** VS Code draws the text of a decoration by a style rule. */
  const marks = () =>
    code.page
      .locator('.view-line span[class*="TextEditorDecorationType"]')
      .evaluateAll((spans) =>
        spans.map((span) => getComputedStyle(span, '::before').content).filter((text) => text.includes('%')),
      );

  test('is not needed for the estimate, which each result has', async () => {
    await code.openFile('fill.lua');
    await code.command('Redis Lua: Run Script');
    await shows('p', /Estimated time on Redis: [\d.]+ ms/);
    expect(await marks()).toEqual([]);
  });

  test("shows each line's share beside the code", async () => {
    await code.openFile('fill.lua');
    await code.command('Redis Lua: Profile Script');
    await shows('h2', 'COSTLIEST LINES');
    await expect.poll(marks, LONG).toContainEqual(expect.stringMatching(/^"\s6\d%"$/));
  });

  test('takes the shares away when the code changes', async () => {
    await code.openFile('fill.lua');
    await code.goToLine(4);
    await code.page.keyboard.type('-- x');
    await expect.poll(marks, LONG).toEqual([]);
  });

  test('only reads a live server, also when it is run again', async () => {
    await code.command('Redis Lua: Select Target');
    await code.pick(/local$/);
    await code.texts(selectors.statusBar, 'Redis: local');
    await code.openFile('fill.lua');
    await code.command('Redis Lua: Profile Script');
    await shows('.tag', 'local (dry run)');
    await ask(redis, 'RPUSH list first');
    await code.pressInPanel('Run Again');
    await shows('.reply', '2001');
    expect(await ask(redis, 'LLEN list')).toBe(':1\r\n');
  });
});
