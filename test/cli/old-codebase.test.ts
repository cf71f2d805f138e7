import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RULES } from '../../lint/rules/rules';
import { folderWith } from '../support/cli';

const WARNING = "if redis.call('TYPE', KEYS[1]) == 'set' then return 1 end\n";
const ERROR = "redis.call('GETT', KEYS[1])\n";
const BASELINE = '.redis-lua-baseline.json';

function project(files: Record<string, string>) {
  const { folder, cli } = folderWith(files);
  const at = (name: string) => path.join(folder, name);
  const found = async (...args: string[]) =>
    JSON.parse((await cli('lint', '--format', 'json', ...args)).stdout).map(({ file, line }) => `${file}:${line}`);
  return { cli, found, at, read: (name: string) => readFileSync(at(name), 'utf8') };
}

test('--fail-on error lets warnings pass, and still shows them', async () => {
  const { cli } = project({ 'a.lua': WARNING, 'b.lua': ERROR });
  expect(await cli('lint', 'a.lua', '--fail-on', 'error')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 warning'),
  });
  expect((await cli('lint', 'a.lua')).code).toBe(1);
  expect((await cli('lint', 'b.lua', '--fail-on', 'error')).code).toBe(1);
});

test('a baseline covers findings that have moved, but not a copy of one', async () => {
  const old = `redis.call('PING')\n${WARNING}return 0\n`;
  const { cli, found, at, read } = project({ 'a.lua': old, 'app.py': `LUA = """\n${ERROR}"""\n` });
  expect(await cli('lint', '--write-baseline')).toMatchObject({
    code: 0,
    stderr: `Wrote 2 findings to ${BASELINE}.\n`,
  });
  writeFileSync(at('a.lua'), `-- new\n\n${old}`.replaceAll('\n', '\r\n    '));
  expect((await cli('lint', '--fix')).stdout).toBe('No problems in 2 scripts. 2 findings in the baseline.\n');
  expect(read('a.lua')).not.toContain('.ok');
  const padded = (text: string) => `${"redis.call('PING')\n".repeat(3)}${text}`;
  writeFileSync(at('a.lua'), padded(old));
  await cli('lint', '--write-baseline');
  writeFileSync(at('a.lua'), WARNING + padded(old));
  expect(await found()).toEqual(['a.lua:1']);
});

test('a baseline goes beside the project file, and keeps the entries of files that were not checked', async () => {
  const files = { 'app/.redis-lua.json': '{}', 'app/a.lua': ERROR, 'app/b.lua': ERROR, 'app/gone.lua': ERROR };
  const { cli, found, at, read } = project(files);
  await cli('lint', 'app', '--write-baseline');
  writeFileSync(at('app/a.lua'), 'return KEYS[1]');
  rmSync(at('app/gone.lua'));
  await cli('lint', 'app/a.lua', '--write-baseline');
  expect(JSON.parse(read(`app/${BASELINE}`)).findings).toMatchObject([{ file: 'b.lua', rule: 'unknown-command' }]);
  expect(await found()).toEqual([]);
});

test.each([
  ['{\n"format": 1,\n<<<<<<< HEAD\n}', 3],
  ['{"format": 1, "findings": [\n{"file": "a.lua"}]}', 2],
  ['{"format": 2}', 1],
  ['', 1],
])('the damaged baseline %j is named with its line, and can be written anew', async (text, line) => {
  const { cli } = project({ 'a.lua': ERROR, [BASELINE]: text });
  const { code, stderr } = await cli('lint');
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${BASELINE}:${line}: the baseline is damaged`)]);
  expect((await cli('lint', '--write-baseline')).code).toBe(0);
});

test('`ignore` hides files from searches and as includes, but not when they are named', async () => {
  const { cli, found } = project({
    '.redis-lua.json': JSON.stringify({ ignore: ['vendor/**', 'gen/', '**/*.old.lua', '!gen/ours.lua'] }),
    'a.lua': '--- @include "vendor/helper"\nreturn KEYS[1]',
    'a.test.yaml': 'cases: [{ name: ours, keys: [k] }]',
    'vendor/helper.lua': ERROR,
    'vendor/lib/.redis-lua.json': '{}',
    'vendor/lib/b.lua': ERROR,
    'vendor/lib/b.test.yaml': 'cases: [{ name: theirs, keys: [k] }]',
    'gen/app.py': `LUA = """\n${ERROR}"""\n`,
    'gen/ours.lua': ERROR,
    'c.old.lua': ERROR,
  });
  expect(await found()).toEqual(['gen/ours.lua:1']);
  expect(await found('c.old.lua', 'vendor')).toEqual(['c.old.lua:1', 'vendor/helper.lua:1', 'vendor/lib/b.lua:1']);
  expect((await cli('test')).stdout).toMatch(/^a.test.yaml\n[^\n]*ours[^\n]*\n\n/);
});

test('an include in the wrong letter case is reported, and is the same file', async () => {
  const { cli } = project({
    'a.lua': '--- @include "Lib/helper"\n--- @include "lib/Helper"\nreturn n + #KEYS',
    'lib/Helper.lua': 'local n = 1',
  });
  const { code, stdout } = await cli('lint');
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/^a.lua:1:1: .*the file is lib\/Helper.lua.*1 warning in 1 script/s),
  ]);
  expect((await cli('bundle', 'a.lua')).stdout.match(/local n/g)).toHaveLength(1);
});

test('each SARIF rule has the description and help that GitHub asks for', async () => {
  const { rules } = JSON.parse((await project({}).cli('lint', '--format', 'sarif')).stdout).runs[0].tool.driver;
  expect(rules).toHaveLength(RULES.length);
  for (const { shortDescription, fullDescription, help } of rules) {
    expect(fullDescription.text).toMatch(/^.{20,1024}$/);
    expect(fullDescription.text).not.toBe(shortDescription.text);
    expect(help.markdown).not.toMatch(/\.md\b|^#+ /m);
    expect(help.text).not.toContain('```');
  }
});
