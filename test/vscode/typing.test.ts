import { renameSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/programs';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const HEAD = 'local allowed_count, endless = KEYS[1], 0\n';
const FILES = {
  'empty.lua': '',
  'inputs.lua': '',
  'first-line.lua': '',
  'enter.lua': HEAD,
  'brackets.py': `r.eval('return redis.call("SET", KEYS[1], ARGV[1])', 1, "k", "v")\nextra = 1)\n`,
  'game/main.lua': 'function love.update()\n  for action in pairs(KEYS) do print(KEYS[action]) end\nend\n',
  'jobs/take.lua': '--- @include "parts/size"\nreturn size(KEYS[1])\n',
  'jobs/parts/size.lua': "local function size(key)\n  return redis.call('LLEN', key)\nend\n",
  'jobs/take.test.yaml': `cases:
  - name: empty
    keys: [jobs]
    reply: 0
  - name: two
    setup: [RPUSH jobs a b]
    keys: [jobs]
    reply: 2
`,
  'moved/count.lua': '--- @include "lib/read"\nreturn read()\n',
  'moved/lib/read.lua': "local function read() return redis.call('SCARD', KEYS[1]) end\n",
};

describe.skipIf(lacks('code-server', 'chromium'))('typing, F5 and moving files', LONG, () => {
  const code = useWindow(() => ({ files: FILES, settings: { 'editor.autoIndent': 'none' } }));
  const press = (key: string) => code.page.keyboard.press(key);
  const type = (text: string) => code.page.keyboard.type(text);

  /** VS Code drops a request for suggestions in some moments, such as while it first colours the file. */
  async function typeUntilSuggested(text: string, label: string) {
    await type(text);
    let isFirst = true;
    await code.repeat(
      async () => {
        if (!isFirst) for (const key of ['Escape', 'Backspace', text.slice(-1)]) await press(key);
        isFirst = false;
      },
      (timeout) =>
        code.page
          .locator(`${selectors.suggestions} .label-name`)
          .getByText(label, { exact: true })
          .first()
          .waitFor({ timeout }),
    );
  }

  /** Types up to a word's last letter, waits for its suggestion, and then types that letter and Enter with no pause. */
  async function typeLine(line: string) {
    const word = /\w+$/.exec(line)?.[0] ?? '';
    await typeUntilSuggested(line.slice(0, -1), word);
    await type(`${line.at(-1)}\n`);
  }

  async function endSession() {
    await code.untilApi(({ debug }) => !debug.activeDebugSession);
    await code.execute('workbench.action.closePanel');
  }

  test('Enter after a whole word starts a new line, and after part of one completes it', async () => {
    await code.openFile('enter.lua');
    await code.recognised();
    await code.goToLine(2);
    const lines = ['local allowed = false', 'if ARGV[1] then', 'allowed = true', 'end', 'endless = allowed'];
    for (const line of lines) await typeLine(line);
    await typeUntilSuggested('return allowed_c', 'allowed_count');
    await press('Enter');
    await code.expectText(`${HEAD}${lines.join('\n')}\nreturn allowed_count`);
  });

  test.each([
    ['empty.lua', 'rhea', 'rheader', '-- What it does.\n-- KEYS[1]: key\n-- ARGV[1]: value\n'],
    ['inputs.lua', 'local key = KE', 'KEYS', 'local key = KEYS'],
    ['first-line.lua', '--- @include "jobs/', 'take', undefined],
  ])('the new file %s completes %j', async (file, typed, label, completed) => {
    await code.openFile(file);
    await typeUntilSuggested(typed, label);
    await press(completed ? 'Enter' : 'Escape');
    if (completed) await code.expectText(completed);
  });

  test("a script's brackets are not paired with its host's", async () => {
    await code.openFile('brackets.py');
    // The script is coloured once its words are spans of their own.
    await code.texts(`${selectors.editorLines} span span`, /^call$/);
    await expect.poll(() => code.texts('.unexpected-closing-bracket'), LONG).toEqual([')']);
  });

  test("a game's KEYS gets no error, and F5 there does not start our debugger", async () => {
    await code.openFile('game/main.lua');
    // The server answers in order, so it has read the game once it has read this.
    await code.openFile('jobs/take.lua');
    await code.recognised();
    await code.openFile('game/main.lua');
    const problems = await code.api(({ languages, window }) =>
      languages.getDiagnostics().filter(([uri]) => uri.path === window.activeTextEditor?.document.uri.path),
    );
    expect(problems.flatMap(([, found]) => found)).toEqual([]);
    // VS Code's own list closes if the editor, which has just opened, takes the focus again.
    await code.repeat(
      () => press('F5'),
      (timeout) =>
        code.page.locator(selectors.quickInput).getByText('Install an extension for Lua').waitFor({ timeout }),
    );
    await code.execute('workbench.action.closeQuickOpen');
  });

  test('F5 in an include offers its scripts', async () => {
    await code.openFile('jobs/parts/size.lua');
    await code.recognised();
    await press('F5');
    await code.pick('jobs/take.lua');
    await code.focused('keys-0');
    await type('jobs\n');
    await code.texts(selectors.debugConsole, /^\(integer\) 0/);
    await endSession();
  });

  test('F5 in a case file offers its cases, with the one at the cursor first', async () => {
    await code.openFile('jobs/take.test.yaml');
    await code.recognised();
    await code.goToLine(6);
    await press('F5');
    const [first] = await code.texts('.quick-input-list .monaco-list-row', 'at the cursor');
    expect(first).toMatch(/^two/);
    await code.pick('two');
    await code.texts(selectors.debugConsole, /^\(integer\) 2/);
    await endSession();
  });

  test("renaming an include's folder updates a closed script, or else shows it in Problems", async () => {
    const at = (name: string) => path.join(code.folder, 'moved', name);
    await code.openFile('jobs/take.lua');
    await code.recognised();
    const renaming = code.api(
      ({ workspace, WorkspaceEdit, Uri }, from, to) => {
        const edit = new WorkspaceEdit();
        edit.renameFile(Uri.file(from), Uri.file(to));
        return workspace.applyEdit(edit);
      },
      at('lib'),
      at('shared'),
    );
    await code.press('OK');
    await renaming;
    await code.untilApi(async ({ workspace }, file) => {
      const document = await workspace.openTextDocument(file);
      return document.getText().includes('"shared/read"') && (!document.isDirty || document.save());
    }, at('count.lua'));
    await code.execute('workbench.action.files.saveFiles');
    await code.execute('workbench.action.closeAllEditors');
    renameSync(at('shared'), at('other'));
    await code.execute('workbench.panel.markers.view.focus');
    await code.texts(selectors.problems, /missing include.*read\.lua/);
  });
});
