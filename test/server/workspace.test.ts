import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { bundlePath } from '../../core/bundle-path';
import { sha1 } from '../../core/bytes';
import { RULES } from '../../lint/rules/rules';
import schema from '../../schemas/project.schema.json';
import { META_FILE_REQUEST, SCRIPTS_REQUEST, USERS_REQUEST } from '../../server/messages';
import { writeFiles } from '../support/folders';
import { startLanguageServer, uriOf } from '../support/language-client';
import { lacks, programPath } from '../support/programs';

async function workspaceWith(files) {
  const at = writeFiles(files);
  const server = await startLanguageServer(at());
  onTestFinished(server.stop);
  return { at, server, show: (name, text = files[name]) => server.show(uriOf(at(name)), text) };
}

const codes = (diagnostics) => diagnostics.map(({ code }) => code);
const has = (code) => (diagnostics) => codes(diagnostics).includes(code);
const none = (diagnostics) => diagnostics.length === 0;

const USER = 'local rcall = redis.call\n--- @include "lib/has"\nreturn has(KEYS[1])';
const SHARED = {
  'a.lua': USER,
  'b.lua': USER,
  'lib/has.lua': "local function has(key)\n  if rcall('EXISTS', key) then return 1 end\nend",
};

it('checks a fragment within its users, and links each finding to its rule', async () => {
  const { show } = await workspaceWith(SHARED);
  const found = await show('lib/has.lua').diagnostics();
  expect(found).toMatchObject([{ code: 'integer-truthiness', severity: 2, range: { start: { line: 1 } } }]);
  const link = new URL(found[0].codeDescription.href);
  expect(readFileSync(fileURLToPath(link), 'utf8')).toMatch(new RegExp(`^#+ \`?${link.hash.slice(1)}\\b`, 'm'));
});

it('shows what a script finds in a closed fragment, until the script is closed', async () => {
  const { at, server, show } = await workspaceWith(SHARED);
  show('a.lua');
  expect(await server.diagnostics(uriOf(at('lib/has.lua')))).toHaveLength(1);
  await server.close(uriOf(at('a.lua')));
  await server.diagnostics(uriOf(at('lib/has.lua')), none);
});

it('checks a script again when its include changes, in the editor or on disk', async () => {
  const { at, server, show } = await workspaceWith({ 'a.lua': USER, 'lib/other.lua': '' });
  const script = show('a.lua');
  expect((await script.diagnostics()).map(({ message }) => message).join()).toMatch(/missing include/);
  writeFileSync(at('lib/has.lua'), SHARED['lib/has.lua']);
  await server.changedOnDisk(at('lib/has.lua'));
  await script.diagnostics(none);
  show('lib/has.lua', '');
  await script.diagnostics(has('undefined-global'));
});

it('finds the users of a fragment that were written with no word from the editor', async () => {
  const { at, show } = await workspaceWith({ 'game.lua': 'print(1)', 'a.lua': '', 'lib/has.lua': '' });
  await show('game.lua').diagnostics();
  for (const [name, text] of Object.entries(SHARED)) writeFileSync(at(name), text);
  const fragment = show('lib/has.lua', SHARED['lib/has.lua'].replace('rcall', 'rc‸all'));
  expect(codes(await fragment.diagnostics())).toEqual(['integer-truthiness']);
  expect(await fragment.ask('definition')).toHaveLength(2);
});

it('follows the project file, and reports a broken one', async () => {
  const { at, server, show } = await workspaceWith({ 'a.lua': "return redis.call('GET', 'k')" });
  const script = show('a.lua');
  const configure = (text) => {
    writeFileSync(at('.redis-lua.json'), text);
    return server.changedOnDisk(at('.redis-lua.json'));
  };
  await script.diagnostics(has('undeclared-key'));
  await configure('{ "rules": { "undeclared-key": "off" } }');
  await script.diagnostics(none);
  await configure('{\n  "rulse": {} }');
  expect(await server.diagnostics(uriOf(at('.redis-lua.json')))).toMatchObject([
    { range: { start: { line: 1, character: 2 } } },
  ]);
  await script.diagnostics(has('undeclared-key'));
});

it('compares a script with its case file', async () => {
  const { at, server, show } = await workspaceWith({ 'a.lua': 'return {KEYS[1], KEYS[2]}' });
  const script = show('a.lua');
  await script.diagnostics(none);
  writeFileSync(at('a.test.yaml'), 'cases:\n  - name: one\n    keys: [k]\n    reply: 1\n');
  await server.changedOnDisk(at('a.test.yaml'));
  await script.diagnostics(has('input-mismatch'));
});

it('goes to a definition in a fragment, and to the file of an include', async () => {
  const { at, show } = await workspaceWith(SHARED);
  const uri = uriOf(at('lib/has.lua'));
  expect(await show('a.lua', USER.replace('has(', 'h‸as(')).ask('definition')).toMatchObject([
    { uri, range: { start: { character: 15 } } },
  ]);
  expect(await show('a.lua', USER.replace('lib/', 'l‸ib/')).ask('definition')).toMatchObject([{ uri }]);
  const paths = await show('a.lua', USER.replace('lib/has', 'lib/‸')).ask('completion');
  expect(paths.map(({ label }) => label)).toEqual(['has']);
});

it('renames a local in every script that shares a fragment which uses it', async () => {
  const { at, show } = await workspaceWith({ ...SHARED, 'c.lua': 'local rcall = redis.call' });
  const script = show('a.lua', USER.replace('rcall', 'rc‸all'));
  const { changes } = await script.ask('rename', { newName: 'call' });
  expect(Object.keys(changes).sort()).toEqual(Object.keys(SHARED).map((name) => uriOf(at(name))));
  expect(await script.ask('references', { context: { includeDeclaration: false } })).toHaveLength(1);
});

const THROUGH_INCLUDE = {
  '.redis-lua.json': '{ "prelude": ["shared/prelude"] }',
  'shared/prelude.lua': 'local function twice(n) return n * 2 end',
  'main.lua': '-- é\n--- @include "./lib/count"\nreturn count()',
  'lib/count.lua': "--- @include 'read.lua'\nlocal function count() return twice(read()) end",
  'lib/read.lua': "local function read() return redis.call('SCARD', KEYS[1]) end",
};

it("renames a prelude's helper in a script that uses Redis only through its include", async () => {
  const { at, show } = await workspaceWith(THROUGH_INCLUDE);
  const prelude = show('shared/prelude.lua', 'local function tw‸ice(n) return n * 2 end');
  const { changes } = await prelude.ask('rename', { newName: 'double' });
  expect(Object.keys(changes).sort()).toEqual(['lib/count.lua', 'shared/prelude.lua'].map((name) => uriOf(at(name))));
});

it.each([
  ['lib/count.lua', 'main.lua', 'missing include'],
  ['lib/read.lua', 'lib/count.lua', 'missing include'],
  ['lib', 'main.lua', 'missing include'],
  ['shared', '.redis-lua.json', 'the prelude'],
])('when %s is moved away, reports it in the closed %s, until it is back', async (moved, broken, message) => {
  const { at, server } = await workspaceWith(THROUGH_INCLUDE);
  const move = (from, to) => {
    renameSync(at(from), at(to));
    const changes = [
      { uri: uriOf(at(from)), type: 3 },
      { uri: uriOf(at(to)), type: 1 },
    ];
    return server.connection.sendNotification('workspace/didChangeWatchedFiles', { changes });
  };
  await move(moved, 'elsewhere');
  expect(await server.diagnostics(uriOf(at(broken)))).toMatchObject([
    { severity: 1, message: expect.stringContaining(message) },
  ]);
  await move('elsewhere', moved);
  await server.diagnostics(uriOf(at(broken)), none);
});

it('keeps checking an open script after the include that made it a script is deleted', async () => {
  const { at, server, show } = await workspaceWith(THROUGH_INCLUDE);
  const script = show('main.lua');
  await script.diagnostics(none);
  rmSync(at('lib'), { recursive: true });
  await server.connection.sendNotification('workspace/didChangeWatchedFiles', {
    changes: [{ uri: uriOf(at('lib')), type: 3 }],
  });
  await script.diagnostics(has('syntax'));
  expect(() => execFileSync(process.execPath, [bundlePath('cli'), 'lint', at()])).toThrow(
    expect.objectContaining({ status: 1 }),
  );
});

it.each([
  ['lib', 'parts', { 'main.lua': '@include "./parts/count"' }],
  ['lib/read.lua', 'get.lua', { 'lib/count.lua': "@include '../get.lua'" }],
  ['lib/count.lua', 'a/b.lua', { 'main.lua': '@include "./a/b"\n', 'lib/count.lua': "@include '../lib/read.lua'" }],
  ['main.lua', 'app/main.lua', { 'main.lua': '@include "../lib/count"' }],
  ['shared', 'common', { '.redis-lua.json': '["common/prelude"]' }],
  ['other', 'another', {}],
])('offers to update the lines that name %s when it moves to %s', async (from, to, expected) => {
  const { at, server } = await workspaceWith(THROUGH_INCLUDE);
  const files = [{ oldUri: uriOf(at(from)), newUri: uriOf(at(to)) }];
  const { changes = {} } = (await server.connection.sendRequest('workspace/willRenameFiles', { files })) ?? {};
  expect(Object.keys(changes)).toHaveLength(Object.keys(expected).length);
  for (const [name, text] of Object.entries(expected)) {
    const document = TextDocument.create(name, 'lua', 1, THROUGH_INCLUDE[name]);
    expect(TextDocument.applyEdits(document, changes[uriOf(at(name))])).toContain(text);
  }
});

it("offers to update an include that is written in the project's own way", async () => {
  const text = '-- é\n-- $include(read.lua)\nreturn read()';
  const includes = [{ pattern: '-- \\$include\\((.+?)\\)', path: 'lib/$1' }];
  const { at, server } = await workspaceWith({
    '.redis-lua.json': JSON.stringify({ includes }),
    'main.lua': text,
    'lib/read.lua': THROUGH_INCLUDE['lib/read.lua'],
  });
  const moveTo = (to) =>
    server.connection.sendRequest('workspace/willRenameFiles', {
      files: [{ oldUri: uriOf(at('lib/read.lua')), newUri: uriOf(at(to)) }],
    });
  const { changes } = await moveTo('lib/sets/count.lua');
  expect(TextDocument.applyEdits(TextDocument.create('', 'lua', 1, text), changes[uriOf(at('main.lua'))])).toBe(
    text.replace('read.lua', 'sets/count.lua'),
  );
  expect(await moveTo('elsewhere/read.lua')).toBeNull();
});

it('names the scripts that a fragment is a part of', async () => {
  const { at, server } = await workspaceWith(SHARED);
  const users = await server.connection.sendRequest(USERS_REQUEST, { uri: uriOf(at('lib/has.lua')) });
  expect(users).toEqual([uriOf(at('a.lua')), uriOf(at('b.lua'))]);
});

it('completes the path of an include on the first line of a new file', async () => {
  const { show } = await workspaceWith(SHARED);
  expect(await show('new.lua', '--- @include "lib/‸"').ask('completion')).toMatchObject([{ label: 'has' }]);
});

it("lists the workspace's scripts", async () => {
  const { at, server } = await workspaceWith({ ...SHARED, 'app.py': '\nA = "return KEYS[1]"', 'game.lua': 'print(1)' });
  expect(await server.connection.sendRequest(SCRIPTS_REQUEST)).toMatchObject([
    { uri: uriOf(at('a.lua')), line: 0 },
    { uri: uriOf(at('app.py')), name: 'A', line: 1, offset: 5, sha: sha1('return KEYS[1]') },
    { uri: uriOf(at('b.lua')) },
  ]);
});

it('has each rule in the schema of the project file', () => {
  expect(Object.keys(schema.properties.rules.properties).sort()).toEqual(RULES.map(({ id }) => id).sort());
});

it.skipIf(lacks('lua-language-server'))('gives a meta file that teaches lua-language-server the API', async () => {
  const { at, server } = await workspaceWith({
    '.luarc.json': '{ "runtime.version": "Lua 5.1" }',
    'a.lua': `redis.log(redis.LOG_NOTICE, cjson.encode({ bit.band(1, 2) }))
local a, b = struct.unpack('bb', ARGV[1])
return redis.call('SET', KEYS[1], a, b, 1), misspelt
`,
  });
  const { name, text } = await server.connection.sendRequest(META_FILE_REQUEST);
  writeFileSync(at(name), text);
  const options = ['--check', at(), '--check_format=json', `--logpath=${at('../log')}`, `--metapath=${at('../meta')}`];
  expect(() => execFileSync(programPath('lua-language-server'), options)).toThrow();
  const problems = Object.values(JSON.parse(readFileSync(at('../log/check.json'), 'utf8'))).flat();
  expect(problems.map(({ message }) => message)).toEqual(['Undefined global `misspelt`.']);
});

it('passes over ignored files and the baseline, and says where that is damaged', async () => {
  const old = "redis.call('GETT', KEYS[1])\n";
  const { at, server, show } = await workspaceWith({
    '.redis-lua.json': '{ "ignore": ["vendor"] }',
    'vendor/v.lua': old,
    'a.lua': old,
  });
  execFileSync(process.execPath, [bundlePath('cli'), 'lint', '--write-baseline'], { cwd: at(), stdio: 'pipe' });
  expect(await show('vendor/v.lua').diagnostics()).toEqual([]);
  const found = await show('a.lua', `redis.call('GET')\n${old}`).diagnostics();
  expect(codes(found)).toEqual(['wrong-arity']);
  writeFileSync(at('.redis-lua-baseline.json'), '{\n,');
  await show('a.lua', old).diagnostics(has('unknown-command'));
  expect(await server.diagnostics(uriOf(at('.redis-lua-baseline.json')))).toMatchObject([
    { message: expect.stringContaining('the baseline is damaged'), range: { start: { line: 1 } } },
  ]);
});

it.each([
  ['redis-6.2', "redis.call('‸", ['GETEX', 'JSON.SET'], ['HEXPIRE', 'BLPOP', 'DELIFEQ']],
  ['valkey-9', "redis.call('‸", ['HEXPIRE', 'BLPOP', 'DELIFEQ'], ['DELEX']],
  ['redis-6.2', "redis.call('SET', KEYS[1], 1, '‸", ['KEEPTTL'], ['IFEQ']],
  ['redis-7.2', "redis.call('XREAD', '‸", ['COUNT'], ['BLOCK']],
  ['redis-6.2', 'local a = KEYS[1]\nredis.‸', ['setresp'], ['acl_check_cmd']],
  ['redis-7.2', 'local a = KEYS[1]\nreturn ‸', ['redis'], ['server', 'os']],
])('on %s, completion in %j offers %j and not %j', async (target, text, offered, withheld) => {
  const { show } = await workspaceWith({ '.redis-lua.json': JSON.stringify({ target }), 'a.lua': '' });
  const labels = (await show('a.lua', text).ask('completion')).map(({ label }) => label);
  expect(labels.filter((label) => [...offered, ...withheld].includes(label)).sort()).toEqual(offered.toSorted());
});

it.each([undefined, '// Ours.\n{ "target": "redis-7.2" }'])(
  'a quick fix writes the setting that a piece needs, into %j',
  async (old) => {
    const files = {
      '.git/HEAD': '',
      'a.lua': '-- $include(b.lua)\nreturn f(KEYS[1])',
      'lib/b.lua': 'local function f(k) return k end',
    };
    const { at, show } = await workspaceWith(old ? { ...files, '.redis-lua.json': old } : files);
    const shown = show('a.lua');
    const [hint, ...others] = await shown.diagnostics();
    expect([hint.code, others]).toEqual(['partial-script', []]);
    const [{ edit }] = await shown.ask('codeAction', { range: hint.range, context: { diagnostics: [hint] } });
    const uri = uriOf(at('.redis-lua.json'));
    if (!old) expect(edit.documentChanges[0]).toMatchObject({ kind: 'create', uri });
    const edits = old ? edit.changes[uri] : edit.documentChanges[1].edits;
    const text = TextDocument.applyEdits(TextDocument.create(uri, 'json', 1, old ?? ''), edits);
    if (old) expect(text).toMatch(/^\/\/ Ours.*redis-7.2/s);
    writeFileSync(at('.redis-lua.json'), text);
    const bundled = execFileSync(process.execPath, [bundlePath('cli'), 'bundle', at('a.lua')], { encoding: 'utf8' });
    expect(bundled).toBe('local function f(k) return k end\nreturn f(KEYS[1])');
  },
);

it('checks a string again when a constant that it imports changes', async () => {
  const { show } = await workspaceWith({
    'a.ts': "import { NAME } from './b'\nconst lua = `return redis.call('$" + "{NAME}', KEYS[1])`",
    'b.ts': "export const NAME = 'GET'",
  });
  const user = show('a.ts');
  await user.diagnostics(none);
  show('b.ts', "export const NAME = 'GETT'");
  await user.diagnostics(has('unknown-command'));
});
