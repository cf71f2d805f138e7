import { describe, test } from 'vitest';
import { lacks } from '../support/programs';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

describe.skipIf(lacks('code-server', 'chromium'))("a project's target", LONG, () => {
  const code = useWindow(() => ({
    files: {
      '.redis-lua.json': '{ "target": "valkey-9.1", "cluster": true }',
      'version.lua': 'return redis.VALKEY_VERSION',
      'old/.redis-lua.json': '{ "target": "redis-6.2" }',
      'old/number.lua': "return redis.call('ECHO', 0.1)",
    },
  }));

  test.each([
    ['old/number.lua', 'Redis 6.2', '0.10000000000000001'],
    ['version.lua', 'Valkey 9.1, cluster', '9.1.0'],
  ])('shows in the status bar, and rules a run of %s', async (file, shown, reply) => {
    await code.openFile(file);
    await code.texts(selectors.statusBar, `Redis: Embedded engine (${shown})`);
    await code.command('Redis Lua: Run Script');
    await code.texts(code.panel.locator('.reply'), reply);
  });
});
