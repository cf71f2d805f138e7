import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/programs';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const CASES = `# Kept by hand.
cases:
  - name: counts up
    setup: [SET n 4]
    keys: [n]
    reply: [5, small]

  - name: is wrong on purpose
    keys: [n]
    reply: [1, large]
`;
const FILES = {
  'count.lua':
    "local n = redis.call('INCR', KEYS[1])\nif n > 100 then\n  return { n, 'large' }\nend\nreturn { n, 'small' }\n",
  'count.test.yaml': CASES,
  'count.setup': '# redis-lua run count.lua hits\nSET hits 41\nSET unrelated 1\n',
};

describe.skipIf(lacks('code-server', 'chromium'))('cases in the editor', LONG, () => {
  const code = useWindow(() => ({ files: FILES }));
  const gutter = (state: string) => code.page.locator(`.testing-run-glyph.codicon-testing-${state}`).first();

  test('runs a file of cases, with gutter icons and a diff for the failure', async () => {
    await code.openFile('count.test.yaml');
    await code.page.locator('.testing-run-glyph').first().waitFor();
    await code.execute('workbench.view.testing.focus');
    await code.texts(selectors.sideBarRows, 'rate-limit.test.yaml');
    await code.goToLine(1);
    await code.command('Test: Run Tests in Current File');
    await gutter('passed-icon').waitFor();
    await gutter('failed-icon').waitFor();
    await code.page.locator('.test-error-content-widget .inner').click();
    await code.texts('.monaco-diff-editor .original .view-line', '2) "large"');
    await code.texts('.monaco-diff-editor .modified .view-line', '2) "small"');
  });

  test('covers a case', async () => {
    await code.execute('editor.closeTestPeek');
    await code.openFile('count.test.yaml');
    await code.goToLine(3);
    await code.command('Test: Run Test at Cursor with Coverage');
    await code.texts(selectors.sideBarRows, /count\.lua.*66/);
    await code.openFile('count.lua');
    await code.page.locator('.coverage-deco-gutter.coverage-deco-miss').first().waitFor();
  });

  test('debugs a case', async () => {
    await code.goToLine(2);
    await code.execute('editor.debug.action.toggleBreakpoint');
    await code.openFile('count.test.yaml');
    await code.goToLine(3);
    await code.command('Test: Debug Test at Cursor');
    await code.page.locator(selectors.stopLine).waitFor();
    await code.texts(selectors.variables, /^n ?[:=] ?5/);
    await code.command('Debug: Continue');
    await code.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
    await code.execute('workbench.view.testing.focus');
    await code.texts('.result-summary', '1/1');
  });

  test('stops the debugging of a case with one click', async () => {
    await code.openFile('count.test.yaml');
    await code.goToLine(3);
    await code.command('Test: Debug Test at Cursor');
    await code.page.locator(selectors.stopLine).waitFor();
    await code.page.locator('.debug-toolbar .codicon-debug-stop').dispatchEvent('click');
    await code.untilApi(({ debug }) => !debug.activeDebugSession);
  });

  test("runs a case from the script's lens", async () => {
    await code.openFile('count.lua');
    await code.goToLine(1);
    await code.clickLens('Run "counts up"');
    await code.texts(code.panel.locator('.reply'), /integer ?5.*small/);
    await code.command('Redis Lua: Run Case');
    await code.pick('is wrong on purpose');
    await code.texts(code.panel.locator('.reply'), /integer ?1.*small/);
  });

  test('saves a run as a case, with the key that it read', async () => {
    await code.openFile('count.lua');
    await code.clickLens('Run$');
    await code.focused('keys-0');
    await code.page.keyboard.press('Enter');
    await code.pressInPanel('Save as Case');
    await code.answer('The name of the case', 'from a run');
    await code.texts(selectors.activeTab, 'count.test.yaml');
    expect(readFileSync(path.join(code.folder, 'count.test.yaml'), 'utf8')).toBe(`${CASES}
  - name: from a run
    setup:
      - SET hits 41
    keys: [hits]
    reply: [42, "small"]
    after:
      GET hits: "42"
      PTTL hits: -1
`);
  });

  test('completes and checks fields, with no other extension', async () => {
    await code.goToLine(12, 99);
    await code.page.keyboard.type('\n');
    await code.page.keyboard.press('Shift+Home');
    await code.page.keyboard.press('Shift+Home');
    await code.page.keyboard.insertText('    ar');
    await code.execute('editor.action.triggerSuggest');
    await code.texts(selectors.suggestions, 'args');
    await code.page.locator(selectors.error).first().waitFor();
  });
});
