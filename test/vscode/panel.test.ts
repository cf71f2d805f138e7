import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { lacks } from '../support/programs';
import { connectRaw } from '../support/raw-client';
import { type RedisServer, startRedis } from '../support/redis-server';
import { LONG, selectors, until } from './driver';
import { useWindow } from './window';

const GET = `  await redis.eval("return redis.call('GET', KEYS[1])", 1, key);\n`;
const FILES = {
  'echo.lua': 'return ARGV[1]\n',
  'app.js': `async function handle(key) {\n${GET}}\n`,
  'once.lua': "if redis.call('INCR', 'tries') == 1 then\n  error('first try')\nend\nreturn 'later'\n",
  'broken.lua': '--- @include "gone"\nreturn redis.call("PING")\n',
  'spin.lua': "redis.call('PING')\nwhile true do end\n",
  'many.lua': `redis.call('SET', 'job', '{"name":"résumé","steps":["parse","render","send"],"state":"' .. ARGV[1] .. '"}')
for i = 1, 300 do
  redis.call('SET', string.format('item:%03d', i), ARGV[1])
end
return 'café'
`,
};

// Each test starts from what it sets up itself.
describe.skipIf(lacks('code-server', 'chromium', 'redis'))('forms, results and views', LONG, () => {
  let redis: RedisServer;
  const code = useWindow(async () => {
    redis = await startRedis({ config: ['busy-reply-threshold 100'] });
    const servers = [{ name: 'local', url: redis.url, writes: 'allow' }];
    return { files: FILES, settings: { 'redisLua.servers': servers, 'files.simpleDialog.enable': true } };
  });
  afterAll(() => redis?.stop());

  const shows = (selector: string, expected: string | RegExp) => code.texts(code.panel.locator(selector), expected);
  const press = (key: string) => code.page.keyboard.press(key);
  const type = (text: string) => code.page.keyboard.type(text);

  async function runWithArgument(file: string, value: string) {
    await code.openFile(file);
    await code.command('Redis Lua: Change Inputs and Run');
    await code.focused('args-0');
    await type(`${value}\n`);
    await shows('th + td', `"${value}"`);
  }

  async function runCommand(text: string, reply: string) {
    await code.command('Redis Lua: Run Command on Embedded Engine');
    await code.answer('A command for', text);
    await shows('h1', text);
    await shows('.reply', reply);
  }

  async function select(name: RegExp, shown: string) {
    await code.command('Redis Lua: Select Target');
    await code.pick(name);
    await code.texts(selectors.statusBar, `Redis: ${shown}`);
  }

  test('the run key in the inputs form runs what is typed there', async () => {
    await runWithArgument('echo.lua', 'old');
    await code.recognised();
    await code.pressInPanel('Change Inputs');
    await code.focused('args-0');
    await type('new');
    await press('Control+Alt+Enter');
    await shows('.reply', '"new"');
  });

  test('a run that gives no result takes the last one out of the panel', async () => {
    await runWithArgument('echo.lua', 'fine');
    await code.openFile('broken.lua');
    await code.command('Redis Lua: Run Script');
    await shows('.note', /missing include/i);
    expect(await code.panel.locator('.reply').count()).toBe(0);
  });

  test('Run Again finds its script after another is added above, and asks if it cannot', async () => {
    await code.openFile('app.js');
    await code.clickLens('Run');
    await code.focused('keys-0');
    await type('user:1\n');
    await shows('tr', 'line 2 GET user:1');
    await shows('button', 'Save as Case');
    await code.goToLine(1, 99);
    await code.page.keyboard.insertText(`\n${GET.replace('GET', 'DEL').trim()}`);
    await code.untilApi(({ window }) => window.activeTextEditor?.document.getText().includes('DEL'));
    await code.pressInPanel('Run Again');
    await shows('tr', 'line 3 GET user:1');
    await code.api(({ window, Range }, text) => {
      return window.activeTextEditor?.edit((edit) => edit.replace(new Range(2, 0, 3, 0), text));
    }, GET.replace('GET', 'UNLINK') + GET.replace('GET', 'STRLEN'));
    await code.pressInPanel('Run Again');
    await code.pick('app.js:4');
    await code.focused('keys-0');
    await press('Escape');
    await shows('tr', 'line 3 GET user:1');
  });

  test('Debug replays a failed run from the keys that it began with, and that session is no case', async () => {
    await code.openFile('once.lua');
    await code.command('Redis Lua: Run Script');
    await shows('.reply .error', 'first try');
    await code.pressInPanel('Debug');
    await code.texts('.debug-call-stack .monaco-list-row', /once\.lua ?2:\d+$/);
    await code.execute('workbench.action.debug.stop');
    await code.untilApi(({ debug }) => !debug.activeDebugSession);
    await code.execute('workbench.action.closePanel');
    await code.openFile('echo.lua');
    await code.command('Redis Lua: Save as Case');
    await code.texts(selectors.notifications, 'The debug session has ended');
  });

  test('an open MULTI in Run Command does not catch Load Script', async () => {
    await runCommand('MULTI', 'OK');
    await code.openFile('echo.lua');
    await code.command('Redis Lua: Load Script');
    await code.texts(selectors.notifications, /as [0-9a-f]{40}$/);
    await runCommand('DISCARD', 'OK');
  });

  test('a new result starts at its top, with the changes before the commands', async () => {
    await runWithArgument('many.lua', 'waiting');
    const scrolled = () => code.panel.evaluate(() => window.scrollY);
    await code.panel.evaluate(() => window.scrollTo(0, 400));
    expect(await scrolled()).toBeGreaterThan(0);
    await runWithArgument('many.lua', 'done');
    expect(await scrolled()).toBe(0);
    await shows('summary', '300 calls of SET');
    expect(await shows('.change .added', 'state')).toContain('"state": "done"');
    await code.pressInPanel('Open as Text');
    await code.texts(selectors.editorLines, '"café"');
    await code.execute('workbench.action.revertAndCloseActiveEditor');
  });

  test('the keyspace view keeps the keyboard at Show More, deletes from its menu, and drops an expired key', async () => {
    await runWithArgument('many.lua', 'listed');
    await code.execute('redisLua.keyspace.focus');
    await code.texts(selectors.sideBarRows, 'item:001');
    const focusedRow = `${selectors.sideBarRows}.focused`;
    await code.repeat(
      async () => {
        await code.execute('redisLua.keyspace.focus');
        await press('End');
      },
      (timeout) => code.page.locator(focusedRow, { hasText: 'Show More' }).waitFor({ timeout }),
    );
    await press('Enter');
    await code.texts(focusedRow, 'item:201');
    await press('ArrowDown');
    await code.texts(focusedRow, 'item:202');
    const item = code.page.getByRole('menuitem', { name: 'Delete Key' });
    const question = code.page.locator(selectors.dialog);
    // A menu ignores clicks for a moment after it opens, and closes when anything takes the focus.
    await code.repeat(
      async () => {
        if ((await item.isVisible()) || (await question.isVisible())) return;
        await code.execute('redisLua.keyspace.focus');
        await press('Shift+F10');
      },
      async (timeout) => {
        if (!(await question.isVisible())) await item.click({ timeout, delay: 200 });
        await question.waitFor({ timeout });
      },
    );
    await code.press('Delete');
    await until(
      async () => !(await code.texts(selectors.sideBarRows, 'item:203')).join().includes('item:202'),
      () => 'the deletion',
    );
    await runCommand('FLUSHALL', 'OK');
    await runCommand('SET session 1 EX 100', 'OK');
    const [first] = await code.texts(`${selectors.sideBarRows}:has-text("session")`, 'expires in');
    await code.texts(`${selectors.sideBarRows}:has-text("session")`, new RegExp(`^(?!${first})`));
    await runCommand('PEXPIRE session 1500', '1');
    await code.texts('.sidebar .welcome-view', 'has no keys');
  });

  test('the server form hides a pasted password, and keeps edits made during a slow test', async () => {
    const silent = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void silent.close());
    await once(silent, 'listening');
    const place = `127.0.0.1:${(silent.address() as AddressInfo).port}`;
    await code.command('Redis Lua: Add Server');
    await code.focused('url');
    await type(`redis://app:hunter2@${place}`);
    await press('Tab');
    await expect.poll(() => code.panel.locator('#url').inputValue(), LONG).toBe(`redis://${place}`);
    expect(await code.panel.locator('#password').inputValue()).toBe('hunter2');
    await code.focused('name');
    await code.panel.locator('summary').press('Enter');
    await code.panel.getByLabel('CA certificate file').waitFor();

    const connected = once(silent, 'connection');
    await code.pressInPanel('Test Connection');
    const [socket] = await connected;
    await code.panel.getByLabel('Read-only').dispatchEvent('click');
    await code.panel.locator('#name').pressSequentially('slo');
    socket.destroy();
    await shows('.problem', /connect/i);
    await type('w\n');
    await code.texts(selectors.notifications, 'Saved slow');
    expect(JSON.parse(readFileSync(code.settingsFile, 'utf8'))['redisLua.servers']).toContainEqual({
      name: 'slow',
      url: `redis://${place}`,
      username: 'app',
      writes: 'never',
    });
  });

  test('an edited server stays selected, and Kill finds a script that the user stopped waiting for', async () => {
    await select(/local$/, 'local');
    await code.command('Redis Lua: Edit Server');
    await code.pick('local');
    await code.focused('url');
    await code.panel.locator('#name').fill('mine');
    await code.panel.locator('#url').fill(`${redis.url}/3`);
    // Leaving the URL renders the form again, between the press and the release.
    await code.panel.getByRole('button', { name: 'Save' }).click({ delay: 500 });
    await code.texts(selectors.statusBar, 'Redis: mine');

    const client = await connectRaw(redis.port);
    onTestFinished(() => client.close());
    await code.openFile('spin.lua');
    await code.command('Redis Lua: Run Script');
    await expect.poll(() => client.send('PING'), LONG).toContain('BUSY');
    await code.press('Cancel');
    await code.press('Stop Waiting');
    await shows('.note', 'may still be running on mine');
    expect(await code.page.locator('.notification-list-item-icon.codicon-error').count()).toBe(0);
    await select(/Embedded engine/, 'Embedded engine');
    await code.command('Redis Lua: Kill Running Script');
    await code.press('Kill');
    await code.texts(selectors.notifications, 'Stopped the running script on mine');
  });

  test('the walkthrough ticks on results, and the saved sample keeps its inputs', async () => {
    const step = code.page.locator('.getting-started-step', { hasText: 'Find a mistake' });
    await code.repeat(
      () => code.execute('workbench.action.openWalkthrough', 'redis-lua.vscode-redis-lua#start'),
      (timeout) => step.waitFor({ timeout }),
    );
    await step.getByText('Open a Sample Script').dispatchEvent('click');
    await code.texts(selectors.editorLines, 'Adds a member');
    await code.page.locator(selectors.warning).waitFor();
    expect(await step.locator('.complete').count()).toBe(0);
    await code.goToLine(5, 5);
    await code.quickFix('.ok');
    await step.locator('.complete').waitFor();

    const saving = code.execute('workbench.action.files.save');
    const file = path.join(code.folder, 'mine.lua');
    await code.texts(selectors.quickInput, 'Save As');
    await expect.poll(() => code.page.locator('.quick-input-box input').inputValue(), LONG).toMatch(/\.lua$/);
    await code.answer('Save As', file);
    await saving;
    await code.texts(selectors.activeTab, 'mine.lua');
    await code.command('Redis Lua: Run Script');
    await code.focused('keys-0');
    await press('Enter');
    await shows('tr', 'SADD tags lua → (integer) 1');
    await runCommand('SCARD tags', '2');
    await code.command('Redis Lua: Repeat Last Run');
    await shows('tr', 'SADD tags lua → (integer) 1');
  });

  test('a reload leaves no empty group where the panel was', async () => {
    await code.api(({ workspace }) => workspace.saveAll());
    await code.execute('workbench.action.closeAllGroups');
    await runWithArgument('echo.lua', 'kept');
    await code.reload();
    await code.texts(selectors.activeTab, 'echo.lua');
    await code.untilApi(({ window }) => window.tabGroups.all.length === 1);
    await code.command('Redis Lua: Run Script');
    await shows('.reply', '"kept"');
  });
});
