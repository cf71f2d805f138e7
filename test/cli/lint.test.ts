import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { bundlePath } from '../../core/bundle-path';
import { writeFiles } from '../support/folders';

function cli(at, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [bundlePath('cli'), ...args], { cwd: at() });
  return { status, stdout: stdout.toString(), bytes: stdout, stderr: stderr.toString() };
}
const findings = (at, ...paths) =>
  JSON.parse(cli(at, 'lint', '--format', 'json', ...paths).stdout).map(
    ({ file, line, column, rule }) => `${file.replaceAll(path.sep, '/')}:${line}:${column} ${rule}`,
  );

const BUG = "if redis.call('TYPE', KEYS[1]) == 'set' then return 1 end";
const FIXED = BUG.replace(') ==', ').ok ==');

describe('formats', () => {
  const files = { 'a, b.lua': "\t--[[😀\x1b]] return redis.call('GETT', KEYS[1])\r\n" };

  it('text shows the line, with no control character', () => {
    const { status, stdout } = cli(writeFiles(files), 'lint');
    expect(status).toBe(1);
    expect(stdout.split('\n')).toEqual([
      expect.stringMatching(/^a, b.lua:1:30: error: .* \[unknown-command\]$/),
      "   1 | \t--[[😀?]] return redis.call('GETT', KEYS[1])",
      `     | \t${' '.repeat(28)}^^^^^^`,
      '',
      expect.stringMatching(/^1 error in 1 script\./),
      '',
    ]);
  });

  it('json, sarif and github give the same place', () => {
    const at = writeFiles(files);
    const print = (format) => cli(at, 'lint', '--format', format).stdout;
    expect(JSON.parse(print('json'))).toEqual([
      {
        file: 'a, b.lua',
        line: 1,
        column: 30,
        endLine: 1,
        endColumn: 36,
        rule: 'unknown-command',
        severity: 'error',
        message: expect.any(String),
      },
    ]);
    expect(JSON.parse(print('sarif')).runs[0].results[0].locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: 'a%2C%20b.lua' },
      region: { startLine: 1, startColumn: 30, endLine: 1, endColumn: 36 },
    });
    expect(print('github')).toMatch(
      /^::error file=a%2C b.lua,line=1,col=30,endColumn=36,endLine=1,title=unknown-command::.+\n$/,
    );
  });
});

it.each([
  [{ 'game.lua': 'print(1)' }, ['--format', 'json'], 0, /^\[\]\n$/],
  [{ 'game.lua': 'print(1)' }, ['game.lua'], 1, /unavailable-api/],
  [{ 'a.lua': 'local unused = KEYS[1]' }, [], 0, /1 hint/],
  [{ 'a.lua': Buffer.from(`\ufeff${BUG}`, 'utf16le') }, [], 2, /a.lua:1: .*UTF-16/],
  [{ 'game.lua': Buffer.from('\ufeffprint(1)', 'utf16le') }, [], 0, /^No Redis scripts found/],
  [{ 'a.lua': BUG, '.gitignore': Buffer.from('\ufeffdist', 'utf16le') }, [], 1, /^a.lua.*status-reply/],
  [{ 'a.lua': "return redis.call('{0}[a](b)')" }, ['--format', 'sarif'], 1, /'\{\{0\}\}\[a\\\\\]\(b\)'/],
  [{ 'a.lua': "return redis.call('%0A\\n::error::x')" }, ['--format', 'github'], 1, /^::error .*%250A.*\n$/],
  [{}, ['none.lua'], 2, /^redis-lua: cannot read none.lua: no such file\n$/],
  [{ 'a.lua': BUG, '.redis-lua.json': '{\n,' }, [], 2, /^\S.*\.redis-lua\.json:2: not valid JSON.*\n$/],
  [{}, ['--format', 'xml'], 2, /text, json, sarif, github/],
])('lint of %j with %j exits %d', (files, args, status, output) => {
  const result = cli(writeFiles(files), 'lint', ...args);
  expect(result.stderr + result.stdout).toMatch(output);
  expect(result.status).toBe(status);
});

it('reports a finding in a fragment once, whichever way the fragment is reached', () => {
  const user = (call) => `local rcall = redis.call\n--- @include "../lib/shared"\nreturn ${call}(KEYS[1])`;
  const at = writeFiles({
    'scripts/a.lua': user('a'),
    'scripts/b.lua': user('b'),
    'lib/shared.lua': "local function a(k) return rcall('GETT', k) end\nlocal function b(k) return k end",
  });
  for (const given of ['.', 'lib', 'lib/shared.lua', 'scripts/a.lua']) {
    expect(findings(at, given)).toEqual(['lib/shared.lua:1:34 unknown-command']);
  }
});

it('--fix writes through a link, which stays one', () => {
  const at = writeFiles({ 'real/a.lua': BUG });
  symlinkSync(at('real/a.lua'), at('link.lua'));
  expect(cli(at, 'lint', '--fix')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Fixed 1 problem/) });
  expect([lstatSync(at('link.lua')).isSymbolicLink(), readFileSync(at('link.lua'), 'utf8')]).toEqual([true, FIXED]);
});

it('reports an include cycle that no script enters', () => {
  const at = writeFiles({ 'a.lua': '--- @include "b"\nreturn KEYS[1]', 'b.lua': '--- @include "a"' });
  expect(findings(at)).toEqual(expect.arrayContaining(['b.lua:1:1 syntax']));
});

it('reports at the place in a host file, and nothing that a hole may make untrue', () => {
  const at = writeFiles({
    'a.java': `String lua = "local a = \\"\\u00e9\\" " +\n  "return redis.call('GETT', a)";`,
    'b.py': `A = f"redis.call('{command}', {key}) return redis.call('HSET', KEYS[1], {pairs})"\nB = HELPERS + "return f(KEYS[2])"`,
    'c.rb': `A = "if redis.call('EXISTS', #{key}) then return 1 end"`,
    'd.go': 'var s = redis.NewScript(`return KEYS[1] != 1`)',
  });
  expect(findings(at)).toEqual(['a.java:2:22 unknown-command', 'c.rb:1:9 integer-truthiness', 'd.go:1:41 syntax']);
});

it('--fix keeps line ends, bytes that are not UTF-8, and the mode', () => {
  const file = (line) => Buffer.from(`-- \xe9\xff \xc3\xa9\r\n${line}\r\n${line}\n`, 'latin1');
  const at = writeFiles({ 'a.lua': file(BUG), 'b.py': `A = "${BUG}"\r\n`, 'c.lua': "return redis.call('GET', 'k')" });
  chmodSync(at('a.lua'), 0o755);
  const { mode } = statSync(at('a.lua'));
  expect(cli(at, 'lint', '--fix').stdout).toMatch(/undeclared-key[\s\S]*Fixed 3 problems/);
  expect(readFileSync(at('a.lua'))).toEqual(file(FIXED));
  expect(statSync(at('a.lua')).mode).toBe(mode);
  expect(readFileSync(at('b.py'), 'utf8')).toBe(`A = "${FIXED}"\r\n`);
});

it('--fix removes a BOM, unless its rule is silenced', () => {
  const silenced = (line) => `\ufeff-- redis-lua-ignore-file byte-order-mark\n${line}`;
  const at = writeFiles({ 'a.lua': '\ufeffreturn KEYS[1]\r\n', 'b.lua': `\ufeff${BUG}`, 'c.lua': silenced(BUG) });
  expect(cli(at, 'lint', '--fix').stdout).toBe('Fixed 4 problems. No problems in 3 scripts.\n');
  const texts = ['a.lua', 'b.lua', 'c.lua'].map((file) => readFileSync(at(file), 'utf8'));
  expect(texts).toEqual(['return KEYS[1]\r\n', FIXED, silenced(FIXED)]);
});

it.each(['bullmq/dist/esm/commands', 'rate-limiter-flexible/lib'])('finds scripts but no error in %s', (folder) => {
  const { stdout } = cli(() => path.join(__dirname, '../../node_modules', folder), 'lint');
  expect(stdout).toMatch(/ in \d+ scripts\./);
  expect(stdout.match(/^.*: error: .*/gm)).toBeNull();
});

it('bundle prints the bytes that Redis gets, or the line of a missing include', () => {
  const at = writeFiles({
    'a.lua': '--- @include "b"\r\nreturn b',
    'b.lua': Buffer.from('local b = "\xff"', 'latin1'),
    'c.lua': '\n--- @include "d"',
  });
  expect(cli(at, 'bundle', 'a.lua').bytes.toString('latin1')).toBe('local b = "\xff"\r\nreturn b');
  expect(cli(at, 'bundle', 'c.lua')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^c.lua:2: missing include/),
  });
});

it('prints nothing but its report on a job that is large enough to tune V8 for', () => {
  const at = writeFiles({ 'a.lua': `${'-- padding\n'.repeat(10_000)}return KEYS[1]` });
  expect(cli(at, 'lint')).toMatchObject({ stdout: 'No problems in 1 script.\n', stderr: '' });
});

describe('a lint that is long enough for a second thread', () => {
  const filler = "redis.call('INCR', KEYS[1])\n".repeat(400);
  const names = Array.from({ length: 60 }, (_, at) => `${at % 2 ? 'odd' : 'even'}/${String(at).padStart(2, '0')}.lua`);
  // Each file has its mistakes on lines of its own.
  const files = (mistake) =>
    Object.fromEntries(names.map((name, at) => [name, `${'\n'.repeat(at)}redis.call('GETT')\n${mistake}\n${filler}`]));

  it('gives each script its own findings, under the settings of its project', () => {
    const at = writeFiles({ ...files(BUG), 'odd/.redis-lua.json': '{ "rules": { "unknown-command": "off" } }' });
    const [unknown, compared] = findings(at, names[0]).map((finding) => finding.replace(/^.*?:\d+/, ''));
    const expected = names.flatMap((name, line) => [
      ...(line % 2 ? [] : [`${name}:${line + 1}${unknown}`]),
      `${name}:${line + 2}${compared}`,
    ]);
    expect(unknown).toBe(':12 unknown-command');
    expect(findings(at).sort()).toEqual(expected.sort());
  });

  it('fixes every file', () => {
    const at = writeFiles(files(BUG));
    cli(at, 'lint', '--fix');
    for (const name of names) expect(readFileSync(at(name), 'utf8')).toContain(FIXED);
  });

  it('ends when the project file is refused', () => {
    const { status, stderr } = cli(writeFiles({ ...files(BUG), '.redis-lua.json': '{' }), 'lint');
    expect(stderr).toContain('.redis-lua.json');
    expect(status).toBe(2);
  });
});
