import { describe, expect, test } from 'vitest';
import { lacks } from '../support/programs';
import { LONG, selectors } from './driver';
import { useWindow } from './window';

const FILES = {
  'hit.lua': `local limit = tonumber(ARGV[1])
local used = redis.call('INCR', KEYS[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
if used > limit then return false end
return KEYS[1] .. ' has ' .. (limit - used) .. ' left'
`,
  'hit.test.yaml': 'cases:\n  - name: first\n    keys: [shop]\n    args: [3, 60]\n    reply: shop has 2 left\n',
  'fixed.py': `import redis

r = redis.Redis()
hit = r.register_script(open("hit.lua").read())

hit(keys=["home"], args=[10, 60])
`,
  'app.js': `import fs from 'node:fs';
import Redis from 'ioredis';

const redis = new Redis();
const HIT = fs.readFileSync('hit.lua');

export function hit(userKey, windowSeconds) {
  return redis.eval(HIT, 1, userKey, 5, windowSeconds);
}
`,
};

describe.skipIf(lacks('code-server', 'chromium'))('calls of scripts', LONG, () => {
  const code = useWindow(() => ({ files: FILES }));

  test('a call has hints and a hover, and is checked as it is typed', async () => {
    await code.openFile('app.js');
    await code.texts(selectors.editorLines, /KEYS\[1\]:\s*userKey,\s*limit:\s*5/);
    await code.goToLine(8, 18);
    await code.execute('editor.action.showHover');
    await code.texts(selectors.hover, /in\sseconds/);
    await code.page.keyboard.press('Escape');
    await code.goToLine(8, 54);
    await code.page.keyboard.type(' * 1000', { delay: 30 });
    await code.page.locator(selectors.warning).waitFor();
    await code.goToLine(8, 18);
    await code.execute('editor.action.showHover');
    await code.texts(selectors.hover, /given as ARGV\[2\], is in milliseconds, but EXPIRE takes seconds/);
  });

  test('Run at a call asks only for what is no literal', async () => {
    await code.openFile('app.js');
    await code.clickLens('Run this call');
    await code.focused('keys-0');
    expect(await code.panel.locator('#args-0').inputValue()).toBe('5');
    expect(await code.panel.innerText()).toContain('userKey');
    await code.panel.locator('#keys-0').fill('cart');
    await code.panel.locator('#args-1').fill('60');
    await code.panel.getByRole('button', { name: 'Run', exact: true }).click();
    await code.texts(code.panel, /KEYS\[1\] userKey\s+"?cart/);
  });

  test('Run and Debug at a call with only literals need no form', async () => {
    await code.openFile('fixed.py');
    await code.clickLens('Run this call');
    await code.texts(code.panel, 'home has 9 left');
    await code.openFile('fixed.py');
    await code.clickLens('Debug this call');
    await code.texts(selectors.debugConsole, 'home has 8 left');
  });

  test("a case's result has the names from the calls", async () => {
    await code.openFile('hit.lua');
    await code.clickLens('Run "first"');
    await code.texts(code.panel, /KEYS\[1\] userKey\s+"?shop/);
  });
});
