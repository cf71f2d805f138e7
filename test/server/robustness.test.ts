import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { parseLua } from '../../core/lua/parse';
import { scriptFromBytes } from '../../core/script/load';
import { makeParsable } from '../../server/editing/parsable';
import { writeFiles } from '../support/folders';
import { startLanguageServer, uriOf } from '../support/language-client';
import { runs } from '../support/runs';

const SCRIPT = `-- KEYS[1]: list
--- @include "lib"
local rcall, t = redis.call, { size = tonumber(ARGV[1]), [[x]] }
local function take(key, ...)
  for i, v in ipairs(rcall('LRANGE', key, 0, -1)) do
    if rcall('TYPE', v) == 'set' then return v elseif not t.size then break else t[i] = v:upper() end
  end
  repeat local n = redis.pcall('SET', key, 1, 'EX', 10) until n.err
end
return take(KEYS[1]), helper(function(x) return #x end)
`;

it('parses a script that is cut off anywhere, or that lacks the rest of any line', () => {
  const broken = [...SCRIPT].flatMap((_, at) => [
    SCRIPT.slice(0, at),
    SCRIPT.slice(0, at) + SCRIPT.slice(SCRIPT.indexOf('\n', at)),
  ]);
  expect(broken.filter((text) => 'problem' in parseLua(makeParsable(scriptFromBytes(text, 'a.lua')).bytes))).toEqual(
    [],
  );
});

const REQUESTS = {
  completion: {},
  hover: {},
  signatureHelp: {},
  definition: {},
  references: { context: { includeDeclaration: true } },
  prepareRename: {},
  documentSymbol: {},
  inlayHint: {},
  codeLens: {},
  codeAction: { context: { diagnostics: [], only: ['quickfix', 'source'] } },
};

it('answers every request after any sequence of edits', async () => {
  const at = writeFiles({ 'lib.lua': 'local function helper(f) return f(KEYS[2]) end', 'a.lua': '' });
  const server = await startLanguageServer(at());
  onTestFinished(server.stop);
  const documents = fc.constantFrom(
    ['a.lua', 'lua', SCRIPT],
    ['a.lua', 'lua', `#!lua name=x\r\nredis.register_function('f', function(keys) return keys[1] end)`],
    ['lib.lua', 'lua', '--- @include "a"\nlocal function helper() end'],
    ['a.ts', 'typescript', `const lua = \`${SCRIPT}\` + rest`],
    ['a.py', 'python', `LUA = f"""${SCRIPT}"""`],
  );
  const typed = fc.oneof(
    fc.constantFrom(
      ...'()[]{}.,:\'"\\\r\n=😀é\0\ud800',
      '--[[',
      ' end ',
      ' function ',
      'constructor',
      'redis.call(',
      '',
    ),
    fc.string({ unit: 'binary', maxLength: 5 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), typed), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(documents, edits, async ([name, language, original], steps) => {
      let text = original;
      for (const [place, cut, insert] of steps) {
        const start = place % (text.length + 1);
        const marked = `${text.slice(0, start)}${insert}‸${text.slice(start + cut)}`;
        text = marked.replace('‸', '');
        const shown = server.show(uriOf(at(name)), marked, language);
        await Promise.all(Object.entries(REQUESTS).map(([method, extra]) => shown.ask(method, extra)));
        expect(server.errors).toEqual([]);
        await shown.diagnostics();
      }
    }),
    runs(60),
  );
});

it.each([
  ['past 8 MB', `return KEYS[1] --${'x'.repeat(2 ** 23)}`, /8 MB/],
  ['nested too deep', `return ${'('.repeat(20_000)}KEYS[1]${')'.repeat(20_000)}`, /nested/],
])('refuses a script %s, and goes on', async (_, text, message) => {
  const at = writeFiles({});
  const server = await startLanguageServer(at());
  onTestFinished(server.stop);
  const shown = server.show(uriOf(at('a.lua')), text);
  expect((await shown.diagnostics())[0].message).toMatch(message);
  expect(await shown.ask('documentSymbol')).toEqual([]);
});
