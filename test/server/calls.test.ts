import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import type { CodeAction, CodeLens, Hover, InlayHint, Location } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { writeFiles } from '../support/folders';
import { startLanguageServer, uriOf } from '../support/language-client';

const HIT = `local limit = tonumber(ARGV[1])
local used = redis.call('INCR', KEYS[1])
if used == 1 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
if used > limit then return redis.error_reply('over') end
if used < limit then return {used, 'left'} end
`;
const SCRIPTS = `import fs from 'node:fs';
export const HIT = fs.readFileSync('lua/hit.lua');
export const GET = "return redis.call('HGET', KEYS[1], ARGV[1])";
`;
const APP = `import Redis from 'ioredis';
import { GET, HIT } from './scripts.js';
const redis = new Redis();
export const hit = (userKey, window) => redis.eval(HIT, 1, userKey, 10, window);
export const get = () => redis.eval(GET, 1, 'user:' + 1, 'é');
`;

async function start(more = {}) {
  const at = writeFiles({
    'lua/hit.lua': HIT,
    'scripts.js': SCRIPTS,
    'app.js': APP,
    'other.js': 'redis.get("a");',
    ...more,
  });
  const server = await startLanguageServer(at());
  onTestFinished(() => {
    server.stop();
    expect(server.errors).toEqual([]);
  });
  const show = (name: string, text: string, before?: string) =>
    server.show(
      uriOf(at(name)),
      before ? text.replace(before, `‸${before}`) : text,
      name.endsWith('.js') ? 'javascript' : 'lua',
    );
  const places = (found: Location[]) =>
    found.map(({ uri, range: { start } }) => `${uri.replace(/.*\//, '')}:${start.line + 1}:${start.character + 1}`);
  return { at, server, show, places };
}

test('hints name the values of a call, and the call names the inputs of its script', async () => {
  const { show, server, at } = await start();
  const labels = async (name: string, text: string) =>
    (await show(name, text).ask<InlayHint[]>('inlayHint')).map(({ label }) => label);
  expect(await labels('lua/hit.lua', HIT)).toEqual(['userKey', 'userKey', 'window']);
  expect(await labels('app.js', APP)).toEqual(['KEYS[1]:', 'limit:', 'ARGV[2]:', 'KEYS[1]:', 'ARGV[1]:']);
  expect(await server.connection.sendRequest('redisLua/inputNames', { uri: uriOf(at('lua/hit.lua')) })).toEqual({
    keys: ['userKey'],
    args: [null, 'window'],
  });
  expect(await labels('lua/hit.lua', `-- KEYS[1]: counter\n${HIT}`)).toEqual(['counter', 'counter']);
});

test("a hover at a call gives the script's inputs and replies", async () => {
  const { show } = await start();
  const { contents } = await show('app.js', APP, 'eval(HIT').ask<Hover>('hover');
  expect((contents as { value: string }).value.replace(/```\w*\n?/g, '').split(/\n+/)).toEqual([
    '-- Redis script hit.lua',
    'KEYS[1] = userKey',
    'ARGV[1] = 10       -- limit',
    'ARGV[2] = window   -- in seconds',
    'The reply is one of:',
    'error',
    '[integer, string "left"]',
    'nil',
    '',
  ]);
});

test('definition and references lead from a call to its script, and back', async () => {
  const { show, places } = await start();
  const ask = async (method: string, name: string, text: string, before: string) =>
    places(await show(name, text, before).ask<Location[]>(method, { context: { includeDeclaration: true } }));
  expect(await ask('references', 'lua/hit.lua', HIT, 'if used')).toEqual(['app.js:4:41']);
  expect(await ask('definition', 'lua/hit.lua', HIT, 'ARGV[2]')).toEqual(['app.js:4:73']);
  expect(await ask('references', 'scripts.js', SCRIPTS, 'GET =')).toEqual(['app.js:5:26']);
  expect(await ask('definition', 'app.js', APP, 'HIT, 1')).toEqual(['hit.lua:1:1']);
  expect(await ask('definition', 'app.js', APP, 'eval(GET')).toEqual(['scripts.js:3:21']);
  expect(await ask('references', 'app.js', APP, 'GET, 1')).toEqual(['scripts.js:3:21', 'app.js:5:26']);
  expect(await ask('definition', 'app.js', APP, 'window);')).toEqual([]);
});

test('the lenses at a call hold its literal values', async () => {
  const { show, at } = await start();
  const lenses = await show('app.js', APP).ask<CodeLens[]>('codeLens');
  expect(lenses.map(({ command }) => command?.title).slice(0, 2)).toEqual(['Run this call', 'Debug this call']);
  expect([lenses[0], lenses[2]].map(({ command }) => command?.arguments?.[0])).toMatchObject([
    { uri: uriOf(at('lua/hit.lua')), call: { keys: [null], args: ['10', null], hasMore: false } },
    { uri: uriOf(at('scripts.js')), offset: SCRIPTS.indexOf('"'), call: { keys: ['user:1'], args: ['é'] } },
  ]);
});

test('an edit of a script checks its calls again, and no other file', async () => {
  const { show, server, at } = await start();
  const app = show('app.js', APP);
  const other = show('other.js', 'redis.get("a");');
  expect([await app.diagnostics(), await other.diagnostics()]).toEqual([[], []]);
  const published: string[] = [];
  server.onPublish((uri) => published.push(uri));
  show('lua/hit.lua', `${HIT}return ARGV[3] + 1`);
  const [found] = await app.diagnostics((all) => all.length > 0);
  expect(found).toMatchObject({ code: 'call-mismatch', message: expect.stringContaining('ARGV[3]') });
  show('scripts.js', SCRIPTS.replace('ARGV[1]', 'ARGV[2]'));
  await app.diagnostics((all) => all.length === 2);
  expect(published).not.toContain(uriOf(at('other.js')));
});

test.each(['\n', '\r'])('a call can be fixed or silenced, also where its file has no script: %j', async (lineEnd) => {
  const { show } = await start();
  const right = APP.replaceAll('\n', lineEnd);
  const wrong = right.replace("1, 'user:' + 1, 'é'", "{ keys: ['a'], arguments: ['b'] }");
  const app = show('app.js', wrong, 'eval(GET');
  const apply = ({ edit }: CodeAction) => TextDocument.applyEdits(app.document, Object.values(edit?.changes ?? {})[0]);
  const [fix, ignore] = await app.ask<CodeAction[]>('codeAction', { context: { diagnostics: [] } });
  const [all] = await app.ask<CodeAction[]>('codeAction', { context: { diagnostics: [], only: ['source.fixAll'] } });
  expect([apply(fix), apply(all)]).toEqual(Array(2).fill(right.replace("'user:' + 1, 'é'", "'a', 'b'")));
  expect(apply(ignore)).toBe(wrong.replace('export const get', `// redis-lua-ignore call-mismatch${lineEnd}$&`));
  expect(await show('app.js', apply(ignore)).diagnostics()).toEqual([]);
});

test.runIf(process.platform === 'linux')('a workspace with no scripts loads no parser', async () => {
  const app = 'const redis = new Redis();\nexport const run = (code) => redis.eval(code, 0);\n';
  const at = writeFiles({ 'app.js': app, 'other.js': 'redis.get("a");' });
  const server = await startLanguageServer(at());
  onTestFinished(server.stop);
  const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${server.pid}/io`, 'utf8'))?.[1]);
  const readFor = async (text: string) => {
    const before = bytesRead();
    const { ask } = server.show(uriOf(at('app.js')), text, 'javascript');
    await Promise.all([ask('codeLens'), ask('inlayHint')]);
    return bytesRead() - before;
  };
  // The grammar alone has 400 KB.
  expect(await readFor(app)).toBeLessThan(300_000);
  expect(await readFor(`${app}redis.eval('return KEYS[1]', 0);`)).toBeGreaterThan(300_000);
});

test('an FCALL leads to its function, and runs it', async () => {
  const library = `#!lua name=tags
redis.register_function('size', function(keys) return redis.call('SCARD', keys[1]) end)
redis.register_function('add', function(keys, args) local tag = args[1] return redis.call('SADD', keys[1], tag) end)
`;
  const text = "import Redis from 'ioredis';\nnew Redis().fcall('add', 1, 'post', 'news');\n";
  const { show, places } = await start({ 'lua/tags.lua': library, 'tags.js': text });
  const call = show('tags.js', text, 'add');
  expect(places(await call.ask<Location[]>('definition'))).toEqual(['tags.lua:3:1']);
  expect((await call.ask<InlayHint[]>('inlayHint')).map(({ label }) => label)).toEqual(['KEYS[1]:', 'tag:']);
  const [run] = await call.ask<CodeLens[]>('codeLens');
  expect(run.command?.arguments?.[0]).toMatchObject({ functionName: 'add', call: { keys: ['post'], args: ['news'] } });
});
