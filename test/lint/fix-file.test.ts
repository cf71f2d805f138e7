import { appendFileSync, linkSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toBytes } from '../../core/bytes';
import { scriptFromBytes } from '../../core/script/load';
import { fixFile } from '../../lint/fix-file';
import { lintScript } from '../../lint/lint-script';
import { writeFiles } from '../support/folders';

const BUG = 'local a = { table.unpack(ARGV) }\n';
const FIXED = 'local a = { unpack(ARGV) }\n';

/** Fixes a file, while its owner adds a line to it during each of the first `saves` checks. */
function fix(file: string, saves = 0) {
  return fixFile(file, false, async (text) => {
    if (saves-- > 0) appendFileSync(file, BUG);
    const script = scriptFromBytes(toBytes(text), file);
    return lintScript(script).map((finding) => ({ script, ...finding }));
  });
}

test('a save made meanwhile is kept, and fixed too', async () => {
  const at = writeFiles({ 'a.lua': BUG });
  expect(await fix(at('a.lua'), 1)).toBe(2);
  expect([readFileSync(at('a.lua'), 'utf8'), readdirSync(at())]).toEqual([FIXED + FIXED, ['a.lua']]);
});

test('a file that keeps changing is left alone', async () => {
  const at = writeFiles({ 'a.lua': BUG });
  await expect(fix(at('a.lua'), 99)).rejects.toThrow('keeps changing');
  expect(readFileSync(at('a.lua'), 'utf8')).toBe(BUG.repeat(7));
});

test('hard links stay one file', async () => {
  const at = writeFiles({ 'a.lua': BUG });
  linkSync(at('a.lua'), at('b.lua'));
  await fix(at('a.lua'));
  expect([readFileSync(at('b.lua'), 'utf8'), readdirSync(at())]).toEqual([FIXED, ['a.lua', 'b.lua']]);
});
