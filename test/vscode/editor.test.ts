import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { sha1 } from '../../core/bytes';
import { lacks } from '../support/programs';
import { connectRaw, type RawClient } from '../support/raw-client';
import { freePort, type RedisServer, startRedis } from '../support/redis-server';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const PASSWORD = 'not-in-settings';
const HELPER = "local function fail()\n  return redis.call('LLEN', 'a', 'b')\nend\n";
const FILES = {
  'new.lua': '',
  'app.py': `LUA = """\nif redis.call('GET', KEYS[1]) == nil then return 0 end\n"""\n`,
  'markup.lua': "redis.log(redis.LOG_WARNING, '<b>log</b>')\nreturn { '<img src=x>', { ok = 'FINE' }, false }\n",
  'spin.lua': "redis.call('PING')\nwhile true do end\n",
  'fails.lua': '--- @include "parts/helper"\nreturn fail()\n',
  'parts/helper.lua': HELPER,
  'app.js': "const first = 1;\nconst count = `\n  return redis.call('INCRBY', KEYS[1], 21)\n`;\n",
  'library.lua': "#!lua name=lib\nredis.register_function('double', function(_, args) return args[1] * 2 end)\n",
};

// One window serves all the tests, which follow one user from step to step.
describe.skipIf(lacks('code-server', 'chromium', 'redis'))('the editor', LONG, () => {
  let redis: RedisServer;
  let client: RawClient;

  const code = useWindow(async () => {
    redis = await startRedis({ config: [`requirepass ${PASSWORD}`, 'busy-reply-threshold 6000'] });
    client = await connectRaw(redis.port);
    await client.send('AUTH', PASSWORD);
    const servers = [{ name: 'shared', url: redis.url, writes: 'allow' }];
    const files = { ...FILES, '.vscode/settings.json': JSON.stringify({ 'redisLua.servers': servers }) };
    return { files, extensions: [path.join(__dirname, 'lua-stand-in')] };
  });

  afterAll(async () => {
    client?.close();
    await redis?.stop();
  });

  const shows = (selector: string, expected: string | RegExp) => code.texts(code.panel.locator(selector), expected);
  const savedSha = (name: string) => sha1(readFileSync(path.join(code.folder, name), 'latin1'));

  test('offers to register the Redis API with lua-language-server', async () => {
    await code.openFile('add-if-exists-buggy.lua');
    await code.press('Add File');
    await code.texts(selectors.notifications, 'now knows the Redis API');
    expect(readFileSync(path.join(code.folder, '.redis-lua.meta.lua'), 'utf8')).toContain('---@meta');
  });

  test('runs the buggy script from its lens, with the inputs of its setup file', async () => {
    await code.texts(selectors.statusBar, 'Redis: Embedded engine');
    await code.goToLine(1);
    await code.clickLens('Run');
    await code.focused('keys-0');
    expect(await code.panel.getByLabel('KEYS[1] set').inputValue()).toBe('post:11:tags');
    await code.page.keyboard.press('Enter');
    await shows('.reply', /^integer ?0$/);
  });

  test('warns of the missing .ok, fixes it, and runs the unsaved text with one key', async () => {
    await code.page.locator(selectors.warning).waitFor();
    await code.goToLine(5, 5);
    await code.quickFix('.ok');
    await code.texts(selectors.editorLines, '.ok');
    await code.page.keyboard.press('Control+Alt+Enter');
    await shows('.reply', /^integer ?1$/);
    await shows('tr', /line 6 SADD post:11:tags code → \(integer\) 1/);
    expect(await shows('.added', 'code')).toEqual(['"code"']);
    await code.pressInPanel('line 4');
    await code.texts(selectors.cursor, 'Ln 4,');
    await code.execute('workbench.action.files.save');
  });

  test('brings the form back for a setup command that fails', async () => {
    await code.pressInPanel('Change Inputs');
    await code.focused('keys-0');
    await code.panel.getByLabel('Setup commands').fill('PING\nSADD post:11:tags');
    await code.page.keyboard.press('Control+Enter');
    await shows('.problem', /Setup, line 2: .*wrong number of arguments/);
    await code.panel.getByLabel('Setup commands').fill('SET from-setup 1');
    await code.pressInPanel('Run');
    await shows('.reply', /^integer ?0$/);
  });

  test('runs a script with no inputs at once, and keeps values as text', async () => {
    await code.openFile('markup.lua');
    await code.page
      .getByRole('button', { name: /^Run Script/ })
      .last()
      .dispatchEvent('click');
    expect(await shows('.reply .value', 'img')).toEqual(['"<img src=x>"', 'FINE', '(nil)']);
    await shows('td', '<b>log</b>');
    expect(await code.panel.locator('img, b').count()).toBe(0);
  });

  test('links an error to its line in an include, from a run and from a pasted error', async () => {
    await code.openFile('fails.lua');
    await code.command('Redis Lua: Run Script');
    const [error] = await shows('.reply .error', 'user_script:2');
    await shows('p', 'Raised at helper.lua:2');
    await code.openFile('markup.lua');
    await code.command('Redis Lua: Find Script by SHA');
    await code.answer('Paste', `12:00:01 worker failed: ReplyError: ${error}`);
    await code.texts(selectors.activeTab, 'helper.lua');
    await code.texts(selectors.cursor, 'Ln 2,');
  });

  test('runs a script in a JavaScript string, and a function of a library', async () => {
    await code.openFile('app.js');
    await code.clickLens('Run');
    await code.focused('keys-0');
    await code.page.keyboard.type('hits\n');
    await shows('tr', 'line 3 INCRBY hits 21');
    await code.openFile('library.lua');
    await code.command('Redis Lua: Run Script');
    await code.focused('args-0');
    await code.page.keyboard.type('8\n');
    await shows('.reply', /^integer ?16$/);
  });

  test('gives the focus back to the editor that the form came from, not to another in sight', async () => {
    await code.openFile('markup.lua');
    await code.execute('workbench.action.splitEditorDown');
    await code.execute('redisLua.openSample');
    await code.texts(selectors.editorLines, 'Adds a member');
    await code.command('Redis Lua: Run Script');
    await code.focused('keys-0');
    await code.page.keyboard.press('Enter');
    await shows('tr', 'TYPE tags → set');
    await code.texts(selectors.activeTab, 'Untitled-1');
    await code.execute('workbench.action.revertAndCloseActiveEditor');
    await code.execute('workbench.action.closeActiveEditor');
  });

  test('cancels an endless script, and still lists the keys and scripts', async () => {
    await code.openFile('spin.lua');
    await code.command('Redis Lua: Run Script');
    await code.texts(selectors.notifications, 'Running spin.lua');
    await code.press('Cancel');
    await shows('p', 'Raised at spin.lua:2');
    await code.command('View: Show Redis Lua');
    await code.click(selectors.sideBarRows, /^hits/);
    await code.texts(selectors.sideBarRows, '"21"');
    await code.texts(selectors.sideBarRows, `${savedSha('add-if-exists-buggy.lua').slice(0, 8)}, cached`);
    await code.texts(selectors.sideBarRows, `${savedSha('add-if-exists.lua').slice(0, 8)}, not cached`);
  });

  test('adds a server, and keeps its password out of settings', async () => {
    await code.command('Redis Lua: Add Server');
    await code.focused('url');
    await code.page.keyboard.type(redis.url);
    await code.panel.getByLabel('Name', { exact: true }).fill('staging');
    await code.pressInPanel('Test Connection');
    await shows('.problem', 'password');
    await code.panel.getByLabel('Password', { exact: true }).fill(PASSWORD);
    await code.pressInPanel('Test Connection');
    await shows('.success', 'Connected to Redis 8.8');
    await code.pressInPanel('Save');
    await code.press('Select as Target');
    await code.texts(selectors.statusBar, 'Redis: staging');
    const settings = readFileSync(code.settingsFile, 'utf8');
    expect(JSON.parse(settings)['redisLua.servers']).toEqual([{ name: 'staging', url: redis.url, writes: 'ask' }]);
  });

  test('does not take the stored password to a changed address', async () => {
    await code.command('Redis Lua: Edit Server');
    await code.pick('staging');
    await code.focused('url');
    await code.page.keyboard.type(`redis://127.0.0.1:${await freePort()}\n`);
    await shows('.problem', 'The stored password is for another address');
    await code.pressInPanel('Cancel');
    await shows('h2', /reply/i);
  });

  test('asks before a write, and a dry run writes nothing', async () => {
    await client.send('SADD', 'post:11:tags', 'live');
    await code.openFile('add-if-exists-buggy.lua');
    await code.command('Redis Lua: Run Script');
    await code.texts(selectors.dialog, `staging (${redis.url})`);
    await code.press('Dry Run');
    await shows('h2', /keys that would change/i);
    await shows('.change', /"live".*"code"/);
    expect(await client.send('SCARD', 'post:11:tags')).toBe(':1\r\n');
  });

  test('loads the script on the server and runs it by SHA, with no setup', async () => {
    const sha = savedSha('add-if-exists-buggy.lua');
    await code.command('Redis Lua: Load Script');
    await code.texts(selectors.notifications, sha);
    expect(await client.send('SCRIPT', 'EXISTS', sha)).toBe('*1\r\n:1\r\n');
    await code.command('Redis Lua: Run by SHA');
    await code.answer('SHA1 to run', sha);
    await code.press('Run on staging');
    await shows('.live', 'staging');
    await shows('.reply', /^integer ?1$/);
    expect(await client.send('SISMEMBER', 'post:11:tags', 'code')).toBe(':1\r\n');
    expect(await client.send('EXISTS', 'from-setup')).toBe(':0\r\n');
    expect(await client.send('INFO', 'commandstats')).toContain('cmdstat_evalsha:calls=1,');
  });

  test('changes nothing on the server where Enter answers the question', async () => {
    const pressEnterAt = async (question: string) => {
      await code.texts(selectors.dialog, question);
      await code.page.locator(`${selectors.dialog} :focus`).waitFor();
      await code.page.keyboard.press('Enter');
      await code.page.locator(selectors.dialog).waitFor({ state: 'hidden' });
    };
    await client.send('CONFIG', 'RESETSTAT');
    await code.command('Redis Lua: Flush Script Cache');
    await pressEnterAt('Flush the script cache on staging');
    await code.openFile('library.lua');
    await code.command('Redis Lua: Load Script');
    await pressEnterAt('Load library.lua on staging');
    await code.command('Redis Lua: Run by SHA');
    await code.answer('SHA1 to run', '1'.repeat(40));
    await code.focused('setup');
    await code.pressInPanel('Run');
    await pressEnterAt('source is not known');
    await code.command('Redis Lua: Repeat Last Run');
    await pressEnterAt('A dry run shows');
    await shows('h2', /keys that would change/i);
    expect(await client.send('INFO', 'commandstats')).not.toMatch(/cmdstat_(eval|function|script\|flush)/);
  });

  // The server hears SCRIPT KILL only after its threshold, which is longer than the time limit of other commands.
  test('offers SCRIPT KILL for a script that hangs on the server', async () => {
    await code.openFile('spin.lua');
    await code.command('Redis Lua: Run Script');
    await code.texts(selectors.notifications, 'Running spin.lua');
    await code.command('Redis Lua: Check Whether Script Is Cached');
    await code.texts(selectors.notifications, 'A script is still running on staging');
    await code.press('Cancel');
    await code.press('Kill Script');
    await shows('.reply', 'Script killed');
  });

  test("asks before a write on a workspace's server, whatever its settings say", async () => {
    await code.command('Redis Lua: Select Target');
    await code.pick(/shared$/);
    await code.texts(selectors.statusBar, 'Redis: shared');
    await code.openFile('app.js');
    await code.command('Redis Lua: Run Script');
    await code.texts(selectors.dialog, `shared (${redis.url})`);
    await code.press('Cancel');
    expect(await client.send('EXISTS', 'hits')).toBe(':0\r\n');
  });

  test('forgets a removed server with its password, and goes back to the embedded engine', async () => {
    await code.command('Redis Lua: Select Target');
    await code.pick(/staging$/);
    await code.texts(selectors.statusBar, 'Redis: staging');
    await code.command('Redis Lua: Remove Server');
    await code.pick('staging');
    await code.press('Remove');
    await code.texts(selectors.statusBar, 'Redis: Embedded engine');
    expect(readFileSync(code.settingsFile, 'utf8')).not.toContain('staging');
    await code.command('Redis Lua: Test Connection');
    await code.pick('shared');
    await code.texts(selectors.notifications, 'needs a password');
  });

  test("reports in a Python string, and opens the rule's section", async () => {
    await code.openFile('app.py');
    await code.page.locator(selectors.warning).first().waitFor();
    await code.goToLine(2, 6);
    await code.repeat(
      () => code.execute('editor.action.showHover'),
      (patienceMs) => code.click(`${selectors.hover} a`, /nil-reply/, patienceMs),
    );
    await code.texts(selectors.activeTab, 'rules.md');
    await code.texts(selectors.editorLines, /^#+ `?nil-reply/);
  });

  test('completes a call in a new file, and shows its syntax', async () => {
    await code.openFile('new.lua');
    await code.page.keyboard.type("redis.call('ZRANGE', KEYS[1], 0, -1, '", { delay: 50 });
    await code.texts(selectors.suggestions, 'BYSCORE');
    await code.texts('.parameter-hints-widget', 'ZRANGE key start stop');
  });
});
