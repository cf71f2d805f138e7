import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacks } from '../support/programs';
import { freePort } from '../support/redis-server';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const TAKE = `-- Takes from a stock, within the user's limit.
local left = redis.call('DECRBY', KEYS[1], ARGV[1])
if left < 0 then return 'sold out' end

return left .. ' of ' .. redis.call('HGET', 'limits', 'all')
`;
const FILES = {
  'take.lua': TAKE,
  'Lock.java': `class Lock {
  static final String TAKE = "local n = #KEYS; "
    + "local t = nil; redis.call('PING'); "
    + "return t[n];";
}
`,
  'coverage/lcov.info':
    'SF:take.lua\nDA:2,1\nDA:3,1\nDA:5,0\nBRDA:3,0,0,1\nBRDA:3,0,1,0\nend_of_record\nSF:gone.lua\nDA:1,1\nend_of_record\n',
};

describe.skipIf(lacks('code-server', 'chromium'))("an application's scripts in the editor", LONG, () => {
  const code = useWindow(() => ({ files: FILES }));
  const stoppedAt = (place: string) => code.texts('.debug-call-stack .monaco-list-row', new RegExp(`${place}$`));

  async function breakAt(file: string, line: number) {
    const before = await code.api(({ debug }) => debug.breakpoints.length);
    await code.openFile(file);
    await code.goToLine(line);
    await code.page.keyboard.press('F9');
    await code.untilApi(({ debug }, count) => debug.breakpoints.length > count, before);
  }

  const start = (configuration: object) =>
    code.api(
      ({ debug, workspace }, fields) =>
        debug.startDebugging(workspace.workspaceFolders?.[0], {
          type: 'redis-lua',
          name: 'App',
          request: '',
          ...fields,
        }),
      configuration,
    );

  test("shows an LCOV file's coverage in the gutter", async () => {
    await code.command('Redis Lua: Show Coverage from LCOV File');
    await code.texts('.test-coverage-list-item', /take\.lua.*60/);
    await code.openFile('take.lua');
    await code.page.locator('.coverage-deco-gutter.coverage-deco-miss').first().waitFor();
  });

  test('steps through a Java string by statement, also after an edit', async () => {
    await breakAt('Lock.java', 3);
    await start({ request: 'launch', program: 'Lock.java#TAKE' });
    await stoppedAt('Lock.java 3:8');
    await code.goToLine(1);
    await code.page.keyboard.press('Enter');
    await code.page.keyboard.press('F10');
    await stoppedAt('Lock.java 4:23');
    await code.texts(selectors.editorLines, 'n = 0');
  });

  test('saves the call that an application made as a case, from a stop', async () => {
    await code.execute('workbench.action.debug.stop');
    await code.untilApi(({ debug }) => !debug.activeDebugSession);
    await breakAt('take.lua', 3);
    const port = await freePort();
    await start({ request: 'attach', port, setup: ['MSET seats 10 unrelated 1', 'HSET limits all 50'] });
    await code.page.locator('.glyph-margin-widgets .codicon-debug-breakpoint-unverified').waitFor();
    const app = new Redis(port, '127.0.0.1', { retryStrategy: () => 100 });
    onTestFinished(() => app.disconnect());
    const reply = app.eval(TAKE.replace(/--.*|\n/g, ' '), 1, 'seats', 2);
    await stoppedAt('take.lua 3:1');
    await code.page.locator('.debug-toolbar .codicon-beaker').dispatchEvent('click');
    await code.answer('name of the case', 'from the application');
    await code.texts(selectors.editorLines, 'from the application');
    const saved = readFileSync(path.join(code.folder, 'take.test.yaml'), 'utf8');
    expect(saved).toMatch(/SET seats 10.*HSET limits all 50.*8 of 50/s);
    expect(saved).not.toContain('unrelated');
    await code.command('Debug: Continue');
    expect([await reply, await app.get('seats')]).toEqual(['8 of 50', '8']);
  });
});
