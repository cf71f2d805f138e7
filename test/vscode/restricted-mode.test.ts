import { describe, expect, test } from 'vitest';
import { lacks } from '../support/programs';
import { freePort } from '../support/redis-server';
import { LONG, openVsCode, selectors } from './driver';

describe.skipIf(lacks('code-server', 'chromium'))('an untrusted workspace', () => {
  test('gets linting and the embedded engine, and no server or debugger', LONG, async () => {
    const url = `redis://127.0.0.1:${await freePort()}`;
    const code = await openVsCode({
      untrusted: true,
      settings: { 'redisLua.servers': [{ name: 'mine', url }] },
      files: {
        '.vscode/settings.json': JSON.stringify({ 'redisLua.servers': [{ name: 'theirs', url, writes: 'allow' }] }),
        'check.lua': "if redis.call('PING') == 'PONG' then return 1 end\nreturn 'not a string'\n",
      },
    });
    try {
      await code.texts(selectors.statusBar, 'Restricted Mode');
      await code.openFile('check.lua');
      await code.page.locator(selectors.warning).waitFor();
      await code.command('Redis Lua: Run Script');
      await code.texts(code.panel.locator('.reply'), 'not a string');
      await code.command('Redis Lua: Select Target');
      const [choices] = await code.texts(selectors.quickInput, 'Embedded engine');
      expect(choices).not.toMatch(/mine|theirs/);
      await code.pick(/Add Server/);
      await code.texts(selectors.notifications, 'Live servers are off in Restricted Mode');
      await code.openFile('check.lua');
      await code.command('Redis Lua: Debug Script');
      await code.texts(selectors.dialog, /Do you trust the authors/);
    } finally {
      await code.close();
    }
  });
});
