import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { afterAll, describe, expect, test } from 'vitest';
import { sha1 } from '../../core/bytes';
import { ask } from '../support/deployments';
import { lacks } from '../support/programs';
import { freePort, type RedisServer, startRedis } from '../support/redis-server';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const SCRIPT = 'add-if-exists-buggy.lua';
const PASSWORD = 'in-secret-storage';
const FILES = {
  'app.js':
    "const first = 1;\nconst count = `\n  local hits = redis.call('SCARD', 'post:11:tags')\n  return hits\n`;\n",
  'my lua/take.lua': "local left = redis.call('DECRBY', KEYS[1], ARGV[1])\r\nreturn left\r\n",
  'library.lua': "#!lua name=lib\nredis.register_function('answer', function()\n  return 42\nend)\n",
};

// One window serves all the tests, which follow one user from step to step.
describe.skipIf(lacks('code-server', 'chromium', 'redis'))('debugging in the editor', LONG, () => {
  let redis: RedisServer;

  const code = useWindow(async () => {
    redis = await startRedis({ config: [`requirepass ${PASSWORD}`] });
    return { files: FILES, settings: { 'files.defaultLanguage': 'lua' } };
  });
  afterAll(() => redis?.stop());

  const onServer = (command: string) => ask(redis, `AUTH ${PASSWORD}`, command);
  const press = (key: string) => code.page.keyboard.press(key);
  const stoppedAt = (line: number) => code.texts('.debug-call-stack .monaco-list-row', new RegExp(` ${line}:\\d+$`));

  async function breakAt(line: number) {
    const before = await code.api(({ debug }) => debug.breakpoints.length);
    await code.goToLine(line);
    await press('F9');
    await code.untilApi(({ debug }, count) => debug.breakpoints.length > count, before);
  }

  /** Inline values are drawn as text in the line. */
  const inlineValue = (text: string) => code.texts(selectors.editorLines, text);

  async function continueTo(reply: string) {
    await code.command('Debug: Continue');
    await code.untilApi(({ debug }) => !debug.activeDebugSession);
    await code.texts(selectors.debugConsole, new RegExp(`^${reply}`));
  }

  test('sees the warning of the missing .ok, and fixes it', async () => {
    await code.openFile(SCRIPT);
    await code.page.locator(selectors.warning).waitFor();
    await code.goToLine(5, 5);
    await code.quickFix('.ok');
    await code.texts(selectors.editorLines, '.ok');
  });

  test('presses F5 with no launch.json, and reads a local at a breakpoint', async () => {
    await breakAt(6);
    await press('F5');
    await code.focused('keys-0');
    await code.pressInPanel('Debug');
    await stoppedAt(6);
    await code.texts(selectors.variables, /kind.*set/);
    await inlineValue('KEYS[1] = "post:11:tags"');
    await code.execute('workbench.panel.repl.view.focus');
    await code.page.locator('.repl-input-wrapper .monaco-editor.focused').waitFor();
    await code.page.keyboard.type('SMEMBERS post:11:tags ');
    await press('Escape');
    await press('Enter');
    await code.texts(selectors.debugConsole, '"lua"');
    await code.click(selectors.variables, /^Keyspace/);
    await code.texts(selectors.variables, /post:11:tags.*redis/);
  });

  test('steps back, and continues to the reply', async () => {
    await code.page.getByRole('button', { name: /^Step Back/ }).dispatchEvent('click');
    await stoppedAt(5);
    await code.command('Debug: Continue');
    await stoppedAt(6);
    await continueTo('\\(integer\\) 1');
  });

  test('debugs on a saved server, which is only read', async () => {
    await onServer('SADD post:11:tags live');
    await code.command('Redis Lua: Add Server');
    await code.focused('url');
    await code.page.keyboard.type(redis.url);
    await code.panel.getByLabel('Name', { exact: true }).fill('staging');
    await code.panel.getByLabel('Password', { exact: true }).fill(PASSWORD);
    await code.pressInPanel('Save');
    await code.press('Select as Target');
    await code.texts(selectors.statusBar, 'Redis: staging');
    await code.openFile(SCRIPT);
    await code.command('Redis Lua: Debug Script');
    await stoppedAt(6);
    await code.texts(selectors.debugConsole, `Dry run on ${redis.url}`);
    await continueTo('\\(integer\\) 1');
    expect(await onServer('SMEMBERS post:11:tags')).toBe('*1\r\n$4\r\nlive\r\n');
  });

  test('runs the script on that server by its SHA', async () => {
    const saved = () => readFileSync(path.join(code.folder, SCRIPT), 'latin1');
    await code.openFile(SCRIPT);
    await code.execute('workbench.action.files.save');
    await code.command('Redis Lua: Load Script');
    await code.texts(selectors.notifications, sha1(saved()));
    await code.command('Redis Lua: Run by SHA');
    await code.answer('SHA1 to run', sha1(saved()));
    await code.press('Run on staging');
    await code.texts(code.panel.locator('.reply'), /^integer ?1$/);
    expect(await onServer('SISMEMBER post:11:tags code')).toBe(':1\r\n');
    expect(await onServer('INFO commandstats')).toContain('cmdstat_evalsha:calls=1,');
  });

  test("debugs a JavaScript string from its lens, unsaved, with the embedded engine's keys", async () => {
    await code.command('Redis Lua: Select Target');
    await code.pick(/Embedded engine/);
    await code.texts(selectors.statusBar, 'Redis: Embedded engine');
    await code.openFile(SCRIPT);
    await code.command('Redis Lua: Run Script');
    await code.texts(code.panel.locator('tr'), 'SADD');
    await code.openFile('app.js');
    await code.goToLine(4, 14);
    await code.page.keyboard.type(' + 100 ');
    await breakAt(4);
    await code.clickLens('Debug');
    await stoppedAt(4);
    await inlineValue('hits = 3');
    await continueTo('\\(integer\\) 103');
    expect(readFileSync(path.join(code.folder, 'app.js'), 'utf8')).toBe(FILES['app.js']);
  });

  test('debugs an untitled buffer, and restarts with its edits', async () => {
    await code.execute('workbench.action.files.newUntitledFile');
    await code.texts(selectors.activeTab, 'Untitled');
    await code.goToLine(1);
    await code.page.keyboard.insertText("local n = 6\nreturn n * redis.call('INCR', 'fresh')");
    await breakAt(2);
    await code.command('Redis Lua: Debug Script');
    await code.texts('.debug-call-stack .monaco-list-row', /Untitled-1 2:1$/);
    await code.goToLine(1, 12);
    await code.page.keyboard.insertText('1 + 2');
    await code.command('Debug: Restart');
    await inlineValue('n = 63');
    await continueTo('\\(integer\\) 63');
  });

  test('debugs a function of a library', async () => {
    await code.openFile('library.lua');
    await breakAt(3);
    await code.clickLens('Debug');
    await code.texts('.debug-call-stack .monaco-list-row', /answer.* 3:3$/);
    await continueTo('\\(integer\\) 42');
  });

  async function startConfiguration(configuration: object & { name: string }) {
    // Through the API, as a file watcher may be late.
    await code.api(
      ({ workspace }, configurations) => workspace.getConfiguration('launch').update('configurations', configurations),
      [{ type: 'redis-lua', ...configuration }],
    );
    await code.quickAccess(`debug ${configuration.name}`, configuration.name);
  }

  test('starts a configuration of launch.json, with a path from the workspace', async () => {
    await code.openFile('my lua/take.lua');
    await breakAt(2);
    const inputs = { keys: ['stock'], args: [3], setup: ['SET stock 10'] };
    await startConfiguration({ name: 'Take three', request: 'launch', program: 'my lua/take.lua', ...inputs });
    await inlineValue('left = 7');
    await continueTo('\\(integer\\) 7');
  });

  test('attaches through launch.json: an application stops in its file, or in a source of its own', async () => {
    const port = await freePort();
    await startConfiguration({ name: 'Application', request: 'attach', port, scripts: ['my lua/*.lua'] });
    await code.texts(selectors.debugConsole, `Listening on 127.0.0.1:${port}`);
    const app = new Redis(port, '127.0.0.1', { retryStrategy: null });
    const taken = app.eval(FILES['my lua/take.lua'], 1, 'seats', 2);
    await inlineValue('left = -2');
    await code.command('Debug: Continue');
    expect(await taken).toBe(-2);
    const madeUp = app.eval('local made = 5\nredis.breakpoint()\nreturn made', 0).catch(({ message }) => message);
    await code.texts(selectors.editorLines, 'redis.breakpoint()');
    await code.texts(selectors.variables, /made.*5/);
    await code.command('Debug: Disconnect');
    expect(await madeUp).toBe('Connection is closed.');
  });
});
