import os from 'node:os';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { sha1 } from '../../core/bytes';
import { startLanguageServer } from '../support/language-client';

let server: Awaited<ReturnType<typeof startLanguageServer>>;
let count = 0;
beforeAll(async () => {
  server = await startLanguageServer(os.tmpdir());
});
afterAll(() => server.stop());

const show = (text, language = 'lua') => server.show(`untitled:${++count}`, text, language);
const edited = ({ document }, { changes }) => TextDocument.applyEdits(document, changes[document.uri]);

describe('completion', () => {
  it("replaces all of a module command's name", async () => {
    const items = await show("redis.call('JSON.S‸").ask('completion');
    expect(items.find(({ label }) => label === 'JSON.SET').textEdit.range.start.character).toBe(12);
  });

  it.each([
    ["redis.call('‸", ['HGET', 'XINFO'], ['MULTI', 'CONFIG', 'redis']],
    ["local rcall = redis.call\nif rcall('ZA‸') then", ['ZADD'], []],
    ["pcall(redis.call, '‸", ['GET'], []],
    ["redis.call('XINFO', '‸')", ['STREAM'], ['GET']],
    ["redis.call('SET', KEYS[1], f(1, 2), 'NX', '‸", ['EX', 'GET'], ['NX', 'XX']],
    ["redis.call('SET', '‸", [], ['NX', 'GET']],
    ['local k = KEYS[1]\nif k then\n  redis.‸\n  return 1\nend', ['call', 'LOG_NOTICE'], ['k', 'register_function']],
    ['local x = redis.c‸', ['call'], []],
    ['return KEYS[1], cjson.en‸', ['encode'], ['call']],
    ["local kind = redis.call('TYPE', KEYS[1])\nif kind.‸", ['ok'], ['err']],
    ["if redis.call('TYPE', KEYS[1]).‸ then end", ['ok'], []],
    ["local r = redis.pcall('GET', KEYS[1])\nif r.‸ then end", ['err'], []],
    ['local t = { size = KEYS[1] }\nt.‸\nreturn t', ['size'], []],
    ['return KEYS[1]:‸', ['upper'], ['char']],
    [
      'local a = KEYS[1]\ndo local b end\nlocal function f(c)\n  for i = 1, 2 do\n    x = (‸\n',
      ['a', 'c', 'f', 'i', 'ARGV'],
      ['b', 'print'],
    ],
    ['local a = KEYS[1]\nr‸', ['rcall', 'redis', 'return'], []],
    ['‸', ['rheader', 'KEYS'], []],
    ['-- Counts.\nrh‸', ['rheader'], []],
    ['local n = 0\nlocal key = K‸', ['KEYS'], []],
    ['local a = KEYS[1] -- ‸', [], ['a']],
    ['#!lua flags=no-writes,‸\n', ['allow-oom'], []],
    ['#!lua name=a ‸\n', ['flags='], ['name=']],
    ["#!lua name=a\nredis.register_function{ flags = { 'allow-oom', '‸' } }", ['no-writes'], []],
  ])('in %j offers %j and not %j', async (text, offered, withheld) => {
    const labels = (await show(text).ask('completion')).map(({ label }) => label);
    expect(labels).toEqual(expect.arrayContaining(offered));
    expect(labels.filter((label) => withheld.includes(label))).toEqual([]);
  });

  it.each([
    ['f', 'false'],
    ['t', 'then'],
    ['a', 'allowed'],
    ['n', 'nil'],
    ['e', 'end'],
    ['allowed', 'allowed'],
    ['obj.', 'ok'],
  ])('asked at %j, leaves nothing to accept once %j is typed', async (start, word) => {
    const text = `local allowed, allowed_count, new_list, endless, obj = KEYS[1], 1, 2, 3, { ok = 1, okay = 2 }\nx = ${start}‸`;
    const items = await show(text).ask('completion');
    const matching = (typed) =>
      items.filter(({ label, filterText = label }) => new RegExp(`^${[...typed].join('.*')}`, 'i').test(filterText));
    expect(matching(word)).toEqual([]);
    expect(matching(word.slice(0, -1)).map(({ label }) => label)).toContain(word);
  });

  it.each(["require 'keys'\nlocal k = K‸", 'local speed = 1\nlocal k = s‸', 'function love.load()\n  K‸\nend'])(
    'offers nothing in the other Lua %j',
    async (text) => expect(await show(text).ask('completion')).toBeNull(),
  );

  it.each([
    ['lua', "redis.call('😀', 1) redis.call('hg‸')", "redis.call('😀', 1) redis.call('hget')"],
    ['lua', 'redis.call(HG‸)', "redis.call('HGET')"],
    ['python', "LUA = 'return redis.call(‸)'", "LUA = 'return redis.call(\\'HGET\\')'"],
    ['typescript', "const a = `\n  local v = redis.call('HG‸\n`", "const a = `\n  local v = redis.call('HGET\n`"],
  ])('in %s puts a command into %j', async (language, text, expected) => {
    const shown = show(text, language);
    const item = (await shown.ask('completion')).find(({ label }) => label === 'HGET');
    expect(TextDocument.applyEdits(shown.document, [item.textEdit])).toBe(expected);
    const resolved = await server.connection.sendRequest('completionItem/resolve', item);
    expect(resolved.documentation.value).toContain('string | false');
  });
});

it.each([
  ["redis.call('SET', KEYS[1], ‸", 'value'],
  ["redis.call('HSET', KEYS[‸1], 'a', 1)", 'key'],
  ["redis.call('ZRANGE', KEYS[1], 0, -1, 'LIMIT', 0, ‸)", '[LIMIT offset count]'],
  ["redis.call('XINFO', 'STREAM', ‸", 'key'],
  ['redis.call(‸', 'command: string'],
  ["redis.call('OBJECT', ‸", 'subcommand'],
  ['return KEYS[1]:sub(‸', 'first: integer'],
  ['return string.sub(KEYS[1], ‸', 'first: integer'],
  ['local function f(a, b) end\nf({ KEYS[1], 2 }, ‸', 'b'],
])('signature help in %j marks %s', async (text, expected) => {
  const {
    signatures: [{ label, parameters }],
    activeParameter,
  } = await show(text).ask('signatureHelp');
  expect(label.slice(...parameters[activeParameter].label)).toBe(expected);
});

describe('hover', () => {
  it.each([
    ["return redis.call('TY‸PE', KEYS[1])", /TYPE key[\s\S]*ok = string/],
    ["return redis.call('SET', KEYS[1], 1, 'G‸ET')", /Returns `string \| false`/],
    ["redis.setresp(3) return redis.call('HGET‸ALL', KEYS[1])", /map =/],
    ["if redis.call('EXI‸STS', ", /Returns `integer`/],
    ["local v‸ = redis.call('GET', KEYS[1])\nif v ==", /local v: string \| false/],
    ['return redis.sha1‸hex(KEYS[1])', /redis.sha1hex\(text: string\)/],
    ['local function add(a, ...) end\nreturn a‸dd(KEYS[1])', /local function add\(a, \.\.\.\)/],
    ['-- KEYS[1]: ``` [x](y) <b>\nreturn KE‸YS[1]', /^````lua\n.*``` \[x\]\(y\) <b>\n````$/],
  ])('on %j says %s', async (text, expected) => {
    expect((await show(text).ask('hover')).contents.value).toMatch(expected);
  });

  it('has nothing to say of a value that is spelt as a command', async () => {
    expect(await show("return redis.call('SET', KEYS[1], 'D‸EL')").ask('hover')).toBeNull();
  });
});

it('hints name the inputs, but not where a local has just done so', async () => {
  const hints = await show('-- ARGV[1]: limit\nlocal key = KEYS[1]\nreturn f(KEYS[1], ARGV[1], ARGV[2]').ask(
    'inlayHint',
  );
  expect(hints.map(({ label, position }) => [label, position.line, position.character])).toEqual([
    ['key', 2, 16],
    ['limit', 2, 25],
  ]);
});

describe('rename', () => {
  it.each([
    [
      'lua',
      'local a‸ = KEYS[1]\ndo local a = a end\nif t.a == a',
      'local b = KEYS[1]\ndo local a = b end\nif t.a == b',
    ],
    ['java', 's = "local a = KEYS[1] " +\n "return ‸a";', 's = "local b = KEYS[1] " +\n "return b";'],
  ])('in %s follows scopes: %j', async (language, text, expected) => {
    const shown = show(text, language);
    expect(edited(shown, await shown.ask('rename', { newName: 'b' }))).toBe(expected);
  });

  it.each(['end', '1x', 'b', 'KEYS', 'c'])('refuses the name %s, which would change the script', async (newName) => {
    const shown = show('local b = 1\nlocal a‸ = 2\nlocal c = 3\nreturn a + b + KEYS[1]');
    await expect(shown.ask('rename', { newName })).rejects.toThrow(`"${newName}"`);
  });
});

it.each([
  ['local t = {}\nfunction t.go() end\nlocal u = { go = 1 }\nreturn t.g‸o(KEYS[1]), u.go', [1], [1, 3]],
  ['local t = { a = {\n b = 1 } }\ndo local t = {} t.a.b = 2 end\nreturn t.a.‸b + KEYS[1]', [1], [1, 3]],
  ['function helper() end\nreturn hel‸per(KEYS[1]), t.helper', [0], [0, 1]],
  ['local a = KE‸YS[1]\nreturn #KEYS', [], [0, 1]],
])('in %j a field or global is set on lines %j and named on %j', async (text, set, named) => {
  const { ask } = show(text);
  const lines = (locations) => locations.map(({ range }) => range.start.line);
  expect(lines(await ask('definition'))).toEqual(set);
  expect(lines(await ask('references', { context: { includeDeclaration: true } }))).toEqual(named);
  expect(await ask('rename', { newName: 'z' })).toBeNull();
});

it('gives a plain client, with no folder, only the forms that it takes', async () => {
  const plain = await startLanguageServer(undefined, undefined, {
    textDocument: { hover: { contentFormat: ['plaintext'] } },
  });
  onTestFinished(plain.stop);
  const { ask } = plain.show('untitled:a', "local function f()\n  local a = redis.call('G‸ET', KEYS[1])\nend");
  expect(await ask('documentSymbol')).toMatchObject([
    { name: 'f', location: { uri: 'untitled:a' } },
    { name: 'a', containerName: 'f' },
  ]);
  expect((await ask('signatureHelp')).signatures[0].parameters).toEqual([{ label: 'GET' }, { label: 'key' }]);
  expect((await ask('hover')).contents).toEqual({ kind: 'plaintext', value: expect.stringMatching(/^GET key\n\n/) });
});

it('symbols nest, and include what a library registers', async () => {
  const text = "#!lua name=x\nlocal function f() local a end\nredis.register_function('g', function() local b =";
  const outline = (symbols) => symbols.map(({ name, children }) => [name, ...outline(children)]);
  expect(outline(await show(text).ask('documentSymbol'))).toEqual([
    ['f', ['a']],
    ['g', ['b']],
  ]);
});

it.each([
  [
    'lua',
    'return KEYS[1]',
    [
      ['Run', 0, {}],
      ['Debug', 0, {}],
    ],
  ],
  [
    'lua',
    "#!lua name=x\nredis.register_function('f', f)",
    [
      ['Run f', 1, { functionName: 'f' }],
      ['Debug f', 1, { functionName: 'f' }],
    ],
  ],
  [
    'go',
    'a := "return KEYS[1] + " + n\nb := `return KEYS[1]`',
    [
      ['Run', 0, { offset: 5, sha: expect.any(String) }],
      ['Debug', 0, { offset: 5, sha: expect.any(String) }],
      ['Run', 1, { offset: 34, sha: sha1('return KEYS[1]') }],
      ['Debug', 1, { offset: 34, sha: sha1('return KEYS[1]') }],
    ],
  ],
  ['lua', 'print(1)', []],
])('lenses in %s %j', async (language, text, expected) => {
  const { document, ask } = show(text, language);
  const lenses = (await ask('codeLens')).map(({ range, command }) => [
    command.title,
    range.start.line,
    ...command.arguments,
  ]);
  expect(lenses).toEqual(expected.map(([title, line, rest]) => [title, line, { uri: document.uri, ...rest }]));
});

describe('code actions', () => {
  const BUG = "if redis.call('TYPE', KEYS[1]) == 'set' then return 1 end";
  const FIXED = BUG.replace(') ==', ').ok ==');
  const actionsOf = (shown, only) => shown.ask('codeAction', { context: { diagnostics: [], only } });

  it.each([
    ['lua', `-- 😀\r\n  ${BUG}\r\n`],
    ['lua', `\ufeff${BUG}`],
    ['lua', `#!lua\n${BUG}`],
    ['java', `String s = "${BUG}";`],
    ['java', `String s = """\r\n    local a = 1\r\n    ${BUG} return a\r\n    """;`],
    ['ruby', `S = <<~LUA\n  ${BUG}\nLUA`],
  ])('in %s fix or silence the finding in %j', async (language, text) => {
    const shown = show(text, language);
    expect((await shown.diagnostics()).map(({ code }) => code)).toContain('status-reply');
    const actions = (await actionsOf(shown)).filter(({ diagnostics }) => diagnostics?.[0].code === 'status-reply');
    expect(edited(shown, actions[0].edit)).toBe(text.replace(BUG, FIXED));
    expect(actions.slice(1).map(({ title }) => title)).toEqual([
      expect.stringMatching(/this line/),
      expect.stringMatching(/in this/),
    ]);
    for (const { edit } of actions) {
      const after = edited(shown, edit);
      expect(/(?<!\r)\n/.test(after) && after.includes('\r')).toBe(false);
      expect((await show(after.replace('\ufeff', ''), language).diagnostics()).map(({ code }) => code)).toEqual([]);
    }
  });

  it('fix all that is certain, and leave a key where it is', async () => {
    const shown = show(`${BUG}\nredis.call('DEL', 'k')\n${BUG}\n`);
    const [action] = await actionsOf(shown, ['source.fixAll']);
    expect(edited(shown, action.edit)).toBe(`${FIXED}\nredis.call('DEL', 'k')\n${FIXED}\n`);
  });
});

it('gives other Lua nothing', async () => {
  const shown = show("local redis = require 'resty.redis'\nlocal x‸ = io.read(");
  expect(await shown.diagnostics()).toEqual([]);
  expect(await Promise.all(['completion', 'hover', 'documentSymbol'].map((method) => shown.ask(method)))).toEqual([
    null,
    null,
    [],
  ]);
});
