import { readdirSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { toBytes, toText } from '../../../core/bytes';
import { parseLua } from '../../../core/lua/parse';
import { loadRunnable, loadScript, scriptFromBytes } from '../../../core/script/load';
import { locateError, locateLine, toFileRange, toScriptOffset } from '../../../core/script/locations';
import { writeFiles } from '../../support/folders';
import { runs } from '../../support/runs';

describe('a plain file', () => {
  it('is sent as its bytes, without a BOM', () => {
    const bytes = '-- \xe9\xff\r\nreturn "\xf0\x9f\x98\x80"\r';
    const at = writeFiles({ 'a.lua': Buffer.from(`\xef\xbb\xbf${bytes}`, 'latin1') });
    expect(loadScript(at('a.lua'))).toMatchObject({ bytes, byteOrderMarks: [at('a.lua')] });
    expect(loadScript(at('a.lua'), () => toText(bytes)).bytes).toBe(bytes);
    expect(loadScript(at('a.lua'), () => 'return "é"').bytes).toBe(toBytes('return "é"'));
  });

  it.each([
    ['missing.lua', /cannot read .*missing.lua: no such file/],
    ['', /it is a folder/],
    ['wide.lua', /saved as UTF-16/],
    ['huge.lua', /limit is 8 MB/],
  ])('is refused with the cause: %s', (name, message) => {
    const at = writeFiles({
      'wide.lua': Buffer.from('\ufeffreturn 1', 'utf16le'),
      'huge.lua': Buffer.alloc(2 ** 23 + 1),
    });
    expect(() => loadScript(at(name))).toThrow(message);
  });

  it('maps each ASCII byte to its character and back, whatever stands before it', () => {
    const run = fc.constantFrom('a', '\r\n', '\r', toBytes('é'), toBytes('😀'), '\xff', '\xf0\x9f', '\x80');
    fc.assert(
      fc.property(fc.array(run), (parts) => {
        const script = scriptFromBytes(`${parts.join('')}x`, 'a.lua');
        const [{ text }] = script.sources;
        const last = script.bytes.length - 1;
        expect(toFileRange(script, last, last + 1)).toEqual({
          file: 'a.lua',
          start: text.length - 1,
          end: text.length,
        });
        expect(toScriptOffset(script, 'a.lua', text.length - 1)).toBe(last);
      }),
      runs(300),
    );
  });

  it('counts LF then CR as one line for Lua, and as two for the editor', () => {
    const script = scriptFromBytes('a()\n\rb()\rc()', 'a.lua');
    expect([1, 2, 3].map((line) => locateLine(script, line).line)).toEqual([1, 3, 4]);
  });
});

describe('includes and preludes', () => {
  const files = {
    '.redis-lua.json': '{ "prelude": ["lib/first"] }',
    'lib/first.lua': 'local first = 1 -- no line end',
    'lib/a.lua': "\ufeff--- @include 'b.lua'\r\nlocal a = b\r\n",
    'lib/b.lua': 'local b = first',
    'main.lua': '#!lua\n  --- @include "lib/a"\n--- @include "lib\\b"\n--[[\n--- @include "none"\n]]\nreturn a',
  };

  it('keep the shebang first, and put each fragment in once', () => {
    expect(loadRunnable(writeFiles(files)('main.lua')).bytes).toBe(
      '#!lua\nlocal first = 1 -- no line end\n  local b = first\r\nlocal a = b\r\n\n\n--[[\n--- @include "none"\n]]\nreturn a',
    );
  });

  it('map lines both ways', () => {
    const at = writeFiles(files);
    const script = loadScript(at('main.lua'));
    expect(locateLine(script, 3)).toEqual({ file: at('lib/b.lua'), line: 1 });
    expect(locateError(script, 'ERR user_script:10: boom')).toEqual({ file: at('main.lua'), line: 7 });
  });

  it('do not put a prelude before itself', () => {
    expect(loadRunnable(writeFiles(files)('lib/first.lua')).bytes).toBe(files['lib/first.lua']);
  });

  it.each([
    ['--- @include "b"', /include cycle: a.lua -> b.lua -> a.lua/, 'b.lua'],
    ['--- @include "none"', /missing include: .*none.lua: no such file/, 'a.lua'],
    ['--- @include b', /needs a path in quotes/, 'a.lua'],
  ])('name the line of a problem: %s', (line, message, file) => {
    const at = writeFiles({ 'a.lua': `\n${line}`, 'b.lua': '\n--- @include "a"' });
    expect(() => loadRunnable(at('a.lua'))).toThrow(
      expect.objectContaining({
        message: expect.stringMatching(message),
        location: { file: at(file), line: 2, column: 1 },
      }),
    );
  });

  it("make valid Lua of each of bullmq's scripts", () => {
    const folder = path.join(__dirname, '../../../node_modules/bullmq/dist/esm/commands');
    const scripts = readdirSync(folder)
      .filter((name) => name.endsWith('.lua'))
      .map((name) => loadRunnable(path.join(folder, name)));
    expect(Math.max(...scripts.map(({ sources }) => sources.length))).toBeGreaterThan(15);
    expect(scripts.filter(({ bytes }) => 'problem' in parseLua(bytes) || bytes.includes('@include'))).toEqual([]);
  });
});
