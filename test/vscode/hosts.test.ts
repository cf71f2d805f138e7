import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/programs';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const FILES = {
  'limits.rs': `const STEP: u32 = 5;

// KEYS[1] -> the counter
fn add(extra: u32) -> Script {
    Script::new(&format!(r#"
        local n = redis.call('INCRBY', KEYS[1], {STEP})
        return n + {extra}
    "#))
}
`,
  'lua/first.lua': '-- $include(helpers.lua)\nreturn first(KEYS[1])\n',
  'lua/lib/helpers.lua': 'local function first(key) return key end\n',
};

describe.skipIf(lacks('code-server', 'chromium'))('scripts as projects keep them', LONG, () => {
  const code = useWindow(() => ({ files: FILES }));
  const at = (name: string) => path.join(code.folder, name);

  test('runs a Rust string, and asks for the value that the program fills in', async () => {
    await code.openFile('limits.rs');
    await code.clickLens('Run$');
    await code.answer('puts extra into', '100');
    await code.focused('keys-0');
    await code.page.keyboard.type('hits');
    await code.page.keyboard.press('Enter');
    await code.texts(code.panel.locator('.reply'), '105');
  });

  test('saves that run as a case, which passes', async () => {
    await code.pressInPanel('Save as Case');
    await code.answer('The name of the case', 'adds');
    await code.texts(selectors.activeTab, 'limits.rs.test.yaml');
    expect(readFileSync(at('limits.rs.test.yaml'), 'utf8')).toContain('script: "limits.rs#add?extra=100"');
    await code.page.locator('.testing-run-glyph').first().waitFor();
    await code.command('Test: Run Tests in Current File');
    await code.page.locator('.testing-run-glyph.codicon-testing-passed-icon').first().waitFor();
  });

  test('writes the includes setting with a quick fix', async () => {
    const hints = (count: number) =>
      code.untilApi(
        ({ languages, window }, wanted) =>
          languages.getDiagnostics(window.activeTextEditor.document.uri).length === wanted,
        count,
      );
    await code.openFile('lua/first.lua');
    await hints(1);
    await code.goToLine(1, 5);
    await code.quickFix('Add "includes" to .redis-lua.json');
    await expect.poll(() => existsSync(at('lua/.redis-lua.json')), LONG).toBe(true);
    await code.openFile('lua/first.lua');
    await hints(0);
  });
});
