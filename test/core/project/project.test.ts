import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { sha1 } from '../../../core/bytes';
import { isRedisLua } from '../../../core/project/detect';
import { findScriptBySha, findScripts } from '../../../core/project/find-scripts';
import { findProject } from '../../../core/project/project';
import { writeFiles } from '../../support/folders';

describe('the project file', () => {
  it('is found above a folder, and read as people save it', () => {
    const text =
      '\ufeff// ours\r\n{ "Target": "Valkey-9", "rules": { "nil-reply": "OFF", }, "scripts": ["lua\\\\*.lua"] }';
    const at = writeFiles({ '.redis-lua.json': text, 'a/b/c.lua': '' });
    expect(findProject(at('a/b'))).toMatchObject({
      root: at(),
      target: 'valkey-9',

      rules: { 'nil-reply': 'off' },
      scripts: ['lua/*.lua'],
    });
  });

  it.each([
    ['{\n"target" "redis-7" }', 'not valid JSON: colon expected'],
    ['\n[]', 'must be a JSON object'],
    ['{\n"targte": 1 }', 'unknown setting "targte": did you mean "target"?'],
    ['{\n"target": 7.2 }', 'unknown target "7.2". The known targets are redis-6.2, '],
    ['{ "rules": {\n"nil-replies": "off" } }', 'did you mean "nil-reply"?'],
    ['{ "rules": { "nil-reply":\n"disabled" } }', 'use one of error, warning, hint, off'],
    ['{ "rules": {},\n"rules": {} }', '"rules" is given twice'],
    ['{ "scripts":\n"*.lua" }', '"scripts" must be a list of paths'],
    ['{ "prelude": [\n"none"] }', 'the prelude "none" is missing'],
  ])('is refused with its line and the cause: %j', (text, message) => {
    const at = writeFiles({ '.redis-lua.json': text });
    const location = expect.objectContaining({ file: at('.redis-lua.json'), line: 2 });
    expect(() => findProject(at())).toThrow(
      expect.objectContaining({ message: expect.stringContaining(message), location }),
    );
  });
});

it.each([
  ['return KEYS[1]', true],
  ['#!lua name=x', true],
  ["return server.call('PING')", true],
  ["local redis = redis\nreturn redis.call('PING')", true],
  ['local function f(KEYS) return KEYS end return KEYS[1]', true],
  ["local redis = require 'resty.redis'\nredis.call('PING')", false],
  ['KEYS = { up = 1 }\nprint(KEYS.up)', false],
  ['function f(ARGV) return ARGV[1] end', false],
  ['server.listen(80) -- KEYS[1]\nprint("ARGV", input.KEYS, { KEYS = 1 })', false],
  ["server.log('started')", false],
  ['if isDown(KEYS.LEFT) then move() end', false],
  ["local redis, cjson = redis, cjson return redis.call('PING')", true],
  ["local r = redis return r.call('PING')", true],
  ["local r = redis.connect() return r.call('PING')", false],
  ["return redis['call']('PING')", true],
  ["server.log(2, 'started')", true],
  ['local function isDown(action) return pressed[KEYS[action]] end return isDown', false],
  ['for action, key in pairs(KEYS) do bind(action, key) end', false],
  ["require 'keys'\nfor _, key in ipairs(KEYS) do bind(key) end", false],
  ['function love.update() return #KEYS end', false],
  ['local function first() return KEYS[1] end\nKEYS = { "w" }', false],
  ['_G.KEYS = { "w" }\nprint(KEYS[1])', false],
  ['for _, key in pairs(KEYS) do redis.call("DEL", key) end', true],
  ['local all = {} for i = 1, #KEYS do all[i] = KEYS[i] end return all', true],
  ['function helper() end return KEYS[1]', true],
  ['return ARGV', true],
])('tells whether %j is a Redis script', (code, expected) => {
  expect(isRedisLua(code)).toBe(expected);
});

describe('a search of a folder', () => {
  const SCRIPT = 'return KEYS[1]';
  const files = {
    '.git/hook.lua': SCRIPT,
    '.gitignore': 'build/\r\n*.gen.lua\r\n',
    '.redis-lua.json': '{ "scripts": ["listed/*.lua"], "prelude": ["prelude.lua"] }',
    'prelude.lua': 'local rcall = redis.call\n',
    'node_modules/x/a.lua': SCRIPT,
    'build/a.lua': SCRIPT,
    'src/.gitignore': '!kept.gen.lua',
    'src/a.gen.lua': SCRIPT,
    'src/kept.gen.lua': SCRIPT,
    'src/game.lua': 'print(1)',
    'src/app.py': `A = "${SCRIPT}"`,
    'src/uses.lua': '--- @include "fragment"\nreturn key',
    'src/fragment.lua': 'local key = KEYS[1]',
    'listed/plain.lua': 'return 1',
  };
  const namesIn = (at, folder) =>
    findScripts([at(folder)]).map(({ file }) => path.relative(at(), file).replaceAll(path.sep, '/'));

  it('gives scripts, but no fragment, other Lua or ignored file', () => {
    expect(namesIn(writeFiles(files), '')).toEqual([
      'listed/plain.lua',
      'src/app.py',
      'src/kept.gen.lua',
      'src/uses.lua',
    ]);
  });

  it('heeds a .gitignore above the folder, unless that ignores the folder itself', () => {
    const at = writeFiles(files);
    expect(namesIn(at, 'src')).not.toContain('src/a.gen.lua');
    expect(namesIn(at, 'build')).toEqual(['build/a.lua']);
  });

  it('finds a script by the SHA1 of its assembled bytes', () => {
    const at = writeFiles(files);
    expect(findScriptBySha(at(), sha1('local rcall = redis.call\nreturn 1').toUpperCase())?.file).toBe(
      at('listed/plain.lua'),
    );
    expect(findScriptBySha(at(), sha1(SCRIPT))?.file).toBe(at('src/app.py'));
  });
});
