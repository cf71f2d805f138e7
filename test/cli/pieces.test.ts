import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../support/cli';

const HELPER = 'local function first() return KEYS[1] end\n';
const TOOLS = 'local tools = {}\nfunction tools.first(list) return list[1] end\nif not KEYS then return tools end';
const project = (files) => folderWith({ '.git/HEAD': '', ...files });
const lint = async ({ cli }, ...paths) => JSON.parse((await cli('lint', '--format', 'json', ...paths)).stdout);
const summary = (findings) => findings.map(({ file, severity, rule }) => `${path.basename(file)} ${severity} ${rule}`);

describe('includes', () => {
  const SETTING = { includes: [{ pattern: '-- \\$include\\((.+?)\\)', path: 'lib/$1' }] };
  const withSetting = (files, setting = SETTING) => project({ '.redis-lua.json': JSON.stringify(setting), ...files });

  it("puts in a file's bytes at each match, and in the included files too", async () => {
    const { cli } = withSetting({
      'a.lua': 'local n = 0 -- $include(é.lua)\r\n-- $include(é.lua)\nreturn n',
      'lib/é.lua': 'n = n + -- $include(one)',
      'lib/one.lua': '1',
    });
    expect((await cli('bundle', 'a.lua')).stdout).toBe('local n = 0 n = n + 1\r\nn = n + 1\nreturn n');
  });

  it('takes the nearest file where several rules match', async () => {
    const includes = ['x', 'y'].map((folder) => ({ ...SETTING.includes[0], path: `${folder}/$1` }));
    const files = { 'x/n.lua': '1', 'y/n.lua': '2', 'y/a.lua': 'return -- $include(n.lua)' };
    expect((await withSetting(files, { includes }).cli('run', 'y/a.lua')).stdout).toBe('(integer) 2\n');
  });

  it.each([
    [{ 'lib/b.lua': '\n\n-- $include(b.lua)' }, SETTING, /b\.lua:3: include cycle: b\.lua -> b\.lua/],
    [{}, SETTING, /^a\.lua:2: missing include/],
    [{}, { includes: [{ pattern: '(', path: 'a' }] }, /\.redis-lua\.json:1: bad include pattern: unterminated group/],
    [{}, { includes: [{ pattern: 'a*', path: 'a' }] }, /:1: bad include pattern: it matches empty text/],
    [{}, { includes: [{ pattern: 'a', path: '$1' }] }, /:1: the path uses \$1, but the pattern has no such group/],
  ])('names the place of a mistake: %j %j', async (files, setting, message) => {
    const { cli } = withSetting({ 'a.lua': '\n-- $include(b.lua)\nreturn KEYS[1]', ...files }, setting);
    expect(await cli('run', 'a.lua')).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });

  it('refuses includes that double at each level', async () => {
    const levels = Array.from({ length: 40 }, (_, n) => [`lib/${n}.lua`, `-- $include(${n + 1})`.repeat(2)]);
    const { cli } = withSetting({ 'a.lua': '-- $include(0)', ...Object.fromEntries(levels), 'lib/40.lua': '' });
    expect((await cli('run', 'a.lua')).stderr).toContain('more than 10000 includes');
  });
});

describe('with no project file, a piece gets one hint, whose setting makes it whole', () => {
  it.each([
    { 'lua/a.lua': '-- $include(b.lua)\nreturn first(KEYS[1])', 'lua/includes/b.lua': HELPER },
    { 'lua/a.lua': '<%= include_partial "shared/b.lua" %>\nreturn first(KEYS[1])', 'lua/shared/b.lua': HELPER },
    { 'lua/a.lua': "{% include 'b' %}\nreturn first(KEYS[1])", 'lua/b.lua': HELPER },
    { 'lua/a.lua': 'return first(KEYS[1])', 'lua/b.lua': HELPER },
    { 'lua/a.lua': 'return first(KEYS[1])', 'lua/helpers/b.lua': HELPER },
    {
      'lua/a.lua': 'return M.first(KEYS[1])',
      'lua/b.lua': 'function M.first() return KEYS[1] end',
      'lua/c.lua': 'local M = {}',
    },
  ])('%j', async (files) => {
    const folder = project(files);
    const findings = await lint(folder);
    expect(summary(findings)).toEqual(['a.lua hint partial-script', 'b.lua hint partial-script']);
    expect((await folder.cli('list')).stdout).toMatch(/^- +lua\/a\.lua:1 {2}a\n$/);
    const [, file, setting] = /add this to (\S+): (.*)/.exec(findings[0].message);
    writeFileSync(path.join(folder.folder, 'lua', file), setting);
    expect(await lint(folder)).toEqual([]);
    expect((await folder.cli('run', 'lua/a.lua', 'k')).stdout).toBe('"k"\n');
  });
});

it.each([
  { 'a.lua': 'return KEYS[1] .. %d' },
  { 'a.lua': 'local n = {{ .Limit }}\nreturn KEYS[1], n' },
  { 'a.lua': 'local n = <%= limit %>\nreturn KEYS[1], n' },
  { 'a.lua': 'return {KEYS[1], {{limit}}}' },
  { 'a.lua': 'return {KEYS[1], {limit}}', 'app.py': 'open("a.lua").read().format(limit=3)' },
  { 'a.lua': 'return first(KEYS[1])', 'app.js': 'eval("local function first(k) return k end " + read("a.lua"))' },
  ...[
    '_:key',
    '_:first-key',
    ':key',
    '?',
    '<key>',
    '#KEY#',
    '%key%',
    '$(KEY)',
    '%.2f',
    '{0[key]}',
    '{key!r}',
    '__key__',
  ].map((place) => ({
    'a.lua': `return redis.call('GET', ${place})`,
  })),
  ...["'%d'", "'{ttl}'", "'<%= ttl %>'", '{ttl}', '{{ config.ttl }}'].map((place) => ({
    'a.lua': `return redis.call('EXPIRE', KEYS[1], ${place})`,
  })),
  ...['%s', '{body}', '__BODY__', '#ifdef SLOW'].map((line) => ({
    'a.lua': `local key = ARGV[1]\n${line}\n  return key`,
  })),
  { 'a.lua': "return redis.call('{{command}}', KEYS[1])" },
  { 'a.lua': 'return {KEYS[1], limit}', 'app.js': "const load = (name) => 'local limit = 3 ' + read(name + '.lua')" },
  { 'lua/jobs/a.lua': 'return tools.first(KEYS)', 'vendor/tools.lua': TOOLS },
])('a template gets one hint and no error: %j', async (files) => {
  expect(summary(await lint(project(files)))).toEqual(['a.lua hint partial-script']);
});

it.each([
  [{ 'a.lua': 'return {KEYS[1], typo}', 'b.lua': HELPER, 'app.py': 'open("a.lua"); typo = 1' }, 'undefined-global'],
  [{ 'a.lua': "return string.format('%d', KEYS[1]" }, 'syntax'],
  [{ 'a.lua': 'return {KEYS[1], n}', 'b.lua': "local n = redis.call('GET', KEYS[1])" }, 'undefined-global'],
  [
    { 'a.lua': 'return first(KEYS[1])', 'b.lua': HELPER, 'c.lua': '--- @include "b"\nreturn first()' },
    'undefined-global',
  ],
  [{ 'a.lua': "return redis.call('SET', KEYS[1], {1})" }, 'invalid-argument'],
  [{ 'a.lua': "local v = ARGV[1]\nreturn redis.call('SET', KEYS[1], {v})" }, 'invalid-argument'],
  [{ 'a.lua': 'do local tools = {} end return tools.first(KEYS[1])', 'x/y/b.lua': TOOLS }, 'undefined-global'],
  [{ 'a.lua': 'return KEYS[1] ? 1 : 2' }, 'syntax'],
  [{ 'a.lua': 'return first(KEYS[1])', 'x/y/b.lua': `${HELPER}return first()` }, 'undefined-global'],
  [{ 'a.lua': "return redis.call('GETT', first())", 'b.lua': HELPER }, 'unknown-command'],
])('a real mistake stays an error: %j', async (files, rule) => {
  expect(summary(await lint(project(files), 'a.lua'))).toContain(`a.lua error ${rule}`);
});

describe('a string that the program changes on a way that is not followed', () => {
  const EXPIRE = "return redis.call('EXPIRE', KEYS[1], ";
  const CASES = [
    [`${EXPIRE}{ttl})`, ''],
    [`${EXPIRE}{0})`, ''],
    [`${EXPIRE}MAX_TTL)`, 'VALUES = {"MAX_TTL": 5}'],
    [`${EXPIRE}ttl)`, 'START = "local ttl = 5 "'],
    [`${EXPIRE}tools.first(ARGV))`, ''],
  ];
  const lintHost = async (text) => summary(await lint(project({ 'a.py': text, 'lua/tools.lua': TOOLS }), 'a.py'));

  it.each(CASES)('gets one hint: %s', async (script, rest) => {
    expect(await lintHost(`SCRIPTS = {"renew": "${script}"}\n${rest}`)).toEqual(['a.py hint partial-script']);
  });

  it('gets one hint where a list beside it names its inputs', async () => {
    const text = `renew = Script("${EXPIRE}ttl)", args=["ttl"])`;
    expect(await lintHost(text)).toEqual(['a.py hint partial-script']);
  });

  it('keeps its error where the name is a local of another script', async () => {
    const text = `A = ("local ttl = 5 "\n  "${EXPIRE}ttl)")\nB = "${EXPIRE}ttl)"`;
    expect(await lintHost(text)).toEqual(['a.py error undefined-global']);
  });

  it.each(CASES)('keeps its error where it is sent as it is: %s', async (script, rest) => {
    expect((await lintHost(`${rest}\nr.eval("${script}", 1, "k")`)).join()).toContain('a.py error');
  });
});

it('advises no prelude for a partial that no script includes yet', async () => {
  const findings = await lint(
    project({
      'a.lua': '-- $include(lib/b.lua)\nreturn first(KEYS[1])',
      'lib/b.lua': HELPER,
      'lib/c.lua': 'local function second() return first() .. KEYS[2] end',
    }),
  );
  expect(summary(findings)).toContain('c.lua hint partial-script');
  expect(JSON.stringify(findings)).not.toContain('prelude');
});

describe('a Lua file with @name parameters', () => {
  const files = { 'lua/a.lua': "\ufeffredis.call('SET', @key, @value .. 'é')\nreturn redis.call('GET', @key)" };

  it('is sent as StackExchange.Redis sends it, where the project prepares scripts', async () => {
    const folder = project({ ...files, 'App.cs': 'class App { LuaScript a = LuaScript.Prepare(Read("a.lua")); }' });
    expect(await lint(folder)).toEqual([]);
    expect((await folder.cli('bundle', 'lua/a.lua')).stdout).toBe(
      "redis.call('SET', ARGV[1], ARGV[2] .. 'é')\nreturn redis.call('GET', ARGV[1])",
    );
    expect((await folder.cli('run', 'lua/a.lua', ',', 'k', 'v')).stdout).toBe('"v\\xc3\\xa9"\n');
  });

  it('is a template in another project', async () => {
    expect(summary(await lint(project(files)))).toContain('a.lua hint partial-script');
  });
});

it("--fix does not hide a helper's local with a new one", async () => {
  const script = 'key = KEYS[1]\nreturn key';
  const { cli, folder } = project({ 'refs.lua': 'local key = KEYS[1]', 'a.lua': script });
  await cli('lint', '--fix');
  expect(readFileSync(path.join(folder, 'a.lua'), 'utf8')).toBe(script);
});
