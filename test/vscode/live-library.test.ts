import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ask, makeCertificates, startTlsRedis, useCleanup } from '../support/deployments';
import { lacks } from '../support/programs';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const library = (...names: string[]) =>
  `#!lua name=lib\n${names.map((name) => `redis.register_function('${name}', function() return 7 end)\n`).join('')}`;

describe.skipIf(lacks('code-server', 'chromium', 'redis', 'openssl'))('a self-signed server', LONG, () => {
  const keep = useCleanup();
  let redis: Awaited<ReturnType<typeof startTlsRedis>>;
  const code = useWindow(async () => {
    redis = await keep(startTlsRedis(await keep(makeCertificates()), { config: ['tls-auth-clients no'] }));
    return { files: { 'library.lua': library('kept') } };
  });
  const shows = (selector: string, expected: string | RegExp) => code.texts(code.panel.locator(selector), expected);

  test('is reached once the form says not to verify it', async () => {
    await code.command('Redis Lua: Add Server');
    await code.focused('url');
    await code.page.keyboard.type(redis.tlsUrl);
    await code.panel.getByLabel('Name', { exact: true }).fill('own');
    await code.pressInPanel('Test Connection');
    await shows('.problem', 'not signed by a trusted authority');
    await code.panel.getByText('TLS files and Sentinel').press('Space');
    await code.panel.getByLabel('Server name (SNI)').fill('cache.test');
    await code.panel.getByLabel('Do not verify').press('Space');
    await code.panel.getByLabel('Run with no question').press('Space');
    await code.pressInPanel('Test Connection');
    await shows('.success', 'Connected to Redis');
  });

  test('is saved with those fields', async () => {
    await code.pressInPanel('Save');
    await code.press('Select as Target');
    await code.texts(selectors.statusBar, 'Redis: own');
    expect(JSON.parse(readFileSync(code.settingsFile, 'utf8'))['redisLua.servers']).toEqual([
      { name: 'own', url: redis.tlsUrl, writes: 'allow', sni: 'cache.test', insecure: true },
    ]);
  });

  test.each(['Run Script', 'Load Script'])('loses a function to %s only after a question', async (command) => {
    await ask(redis, ['FUNCTION', 'LOAD', 'REPLACE', library('kept', 'other')]);
    await code.openFile('library.lua');
    for (const answer of ["Don't Replace", 'Replace']) {
      await code.command(`Redis Lua: ${command}`);
      await code.texts(selectors.dialog, "would drop from the server's library lib: other");
      expect(await ask(redis, 'FCALL other 0')).toBe(':7\r\n');
      await code.press(answer);
    }
    await expect.poll(() => ask(redis, 'FCALL other 0'), LONG).toMatch(/not found/);
  });
});
