import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bundlePath } from '../../core/bundle-path';
import { sha1, toBytes } from '../../core/bytes';
import { parseAddress, writeValues } from '../../core/script/address';
import { folderWith } from '../support/cli';
import { runs } from '../support/runs';

const GET = "return redis.call('GET', KEYS[1])";
const FAIL = `\nlocal t = KEYS[1] -- ${'long '.repeat(30)}\nreturn t.a.b\n`;
const FILES = {
  'rdb.go': [
    'package rdb',
    `var getCmd = redis.NewScript("${GET}")`,
    `var failCmd = redis.NewScript(\`${FAIL}\`)`,
    'const helpers = "local function first() return KEYS[1] end "',
    'func One(n int) { script := helpers + fmt.Sprintf("return {first(), %d}", n); r.Eval(script) }',
    'func Two() { script := "return ARGV[1]"; r.Eval(script) }',
  ].join('\n'),
  'one.py': 'r.eval("return KEYS[1]")',
  'lib.lua': "#!lua name=lib\nlocal n = 1\nredis.register_function('hit', function() return n end)",
  'resty.lua':
    'local redis = require "resty.redis"\nlocal incr = [[return redis.call("INCR", KEYS[1])]]\nreturn redis:new():eval(incr, 1, "a")',
};

describe('an address picks a string', () => {
  it.each([
    ['bundle rdb.go#getCmd', GET],
    ['bundle rdb.go:4', FAIL],
    ['load rdb.go:2', `${sha1(GET)}\n`],
    ['run one.py k', '"k"\n'],
    ['run resty.lua k', '(integer) 1\n'],
    ['run rdb.go#Two , a', '"a"\n'],
    ['run rdb.go#One?n=7 k', '1) "k"\n2) (integer) 7\n'],
  ])('%s', async (command, stdout) => {
    expect(await folderWith(FILES).cli(...command.split(' '))).toEqual({ code: 0, stdout, stderr: '' });
  });

  it.each([
    ['rdb.go', /has 4 scripts\. Choose one of:\n {2}rdb.go#getCmd\n {2}rdb.go#failCmd\n {2}rdb.go#One \(script\)\n/],
    ['rdb.go#script', /2 scripts named script\. Choose one of:\n {2}rdb.go#One \(script\)\n {2}rdb.go#Two/],
    ['rdb.go#nope', /no script named nope.*\n {2}rdb.go#getCmd/],
    ['rdb.go:1', /no script on line 1/],
    ['rdb.go#One', /^rdb.go:8: the program fills in n when it runs.*'rdb.go#One\?n=VALUE'/],
    ['rdb.go#One?m=1', /no value named m\. It takes n/],
    ['gone.go#a', /cannot read gone.go: no such file/],
  ])('%s is refused', async (address, message) => {
    expect(await folderWith(FILES).cli('run', address)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  it('in a case file, and in a case', async () => {
    const { cli } = folderWith({
      ...FILES,
      'rdb.test.yaml': `script: rdb.go#getCmd
cases:
  - { name: gets, setup: [SET k v], keys: [k], reply: v }
  - name: fills
    script: rdb.go#One?n=7
    keys: [k]
    reply: [k, 7]`,
      'one.py.test.yaml': 'cases:\n  - { name: alone, keys: [k], reply: k }',
    });
    expect(await cli('test')).toMatchObject({ code: 0, stdout: expect.stringContaining('3 passed') });
    expect((await cli('test', 'rdb.go')).stdout).toContain('2 passed');
    expect((await cli('run', 'rdb.go:2', '--case', 'gets')).stdout).toBe('"v"\n');
    expect((await cli('run', 'rdb.go#Two', '--case', 'gets')).stderr).toContain('this case calls');
  });

  it('keeps any values', () => {
    const text = fc.string({ unit: fc.constantFrom(...'a%263D&=?#:./\\é \n') });
    fc.assert(
      fc.property(
        fc.array(
          fc.tuple(
            text.map((name) => `n${name}`),
            text.map(toBytes),
          ),
          { minLength: 1 },
        ),
        (pairs) => {
          const values = new Map(pairs);
          expect(parseAddress(`a.rb#locked?${writeValues(values)}`)).toEqual({ file: 'a.rb', name: 'locked?', values });
        },
      ),
      runs(300),
    );
  });
});

it('list gives each whole script', async () => {
  expect(JSON.parse((await folderWith(FILES).cli('list', '--json')).stdout)).toEqual([
    { file: 'lib.lua', line: 1, name: 'lib', sha: sha1(FILES['lib.lua']) },
    { file: 'one.py', line: 1, name: null, sha: sha1('return KEYS[1]') },
    { file: 'rdb.go', line: 2, name: 'getCmd', sha: sha1(GET) },
    { file: 'rdb.go', line: 3, name: 'failCmd', sha: sha1(FAIL) },
    { file: 'rdb.go', line: 8, name: 'script', sha: null },
    { file: 'rdb.go', line: 9, name: 'script', sha: sha1('return ARGV[1]') },
    { file: 'resty.lua', line: 2, name: 'incr', sha: sha1('return redis.call("INCR", KEYS[1])') },
  ]);
});

it.each([
  [sha1(GET).slice(0, 7).toUpperCase(), 'rdb.go:2'],
  [`-ERR user_script:3: attempt to index field 'a' script: ${sha1(FAIL)}, on @user_script:3.`, 'rdb.go:5'],
  [`4) 1) "EVALSHA"\n   2) "${sha1(FAIL)}"`, 'rdb.go:3'],
  [`1700000000.1 [0 127.0.0.1:1] "eval" "${GET}" "1" "k"`, 'rdb.go:2'],
  [`EVAL ${GET} 1 k`, 'rdb.go:2'],
  [`1) "EVAL"\n2) ${JSON.stringify(`${FAIL.slice(0, 128)}... (${FAIL.length - 128} more bytes)`)}`, 'rdb.go:3'],
  ['FCALL hit 0', 'lib.lua:3'],
  ['ERR x script: hit, on @user_function:2.', 'lib.lua:2'],
  ['0'.repeat(40), undefined],
  [sha1(GET).slice(0, 6), undefined],
])('locate %j', async (text, place) => {
  const { code, stdout } = await folderWith(FILES).cli('locate', text);
  expect({ code, stdout }).toEqual(place ? { code: 0, stdout: `${place}\n` } : { code: 1, stdout: '' });
});

it('loads a grammar only for a file that may hold a script', async () => {
  const { exec } = folderWith({
    'spy.cjs': `const fs = require('fs'), read = fs.readFileSync;
      fs.readFileSync = (file, ...rest) => (/\\.wasm$/.test(file) && console.log(require('path').basename(file)), read(file, ...rest));`,
    'plain/a.js': 'const API_KEYS = [], KEYS = {}; redis.get(API_KEYS[1])',
    'plain/b.rb': 'puts ARGV[1]',
    'plain/c.lua': 'return 1',
    'one.py': FILES['one.py'],
  });
  const loaded = async (folder) =>
    (await exec(process.execPath, '-r', './spy.cjs', bundlePath('cli'), 'lint', folder)).stdout.match(/\S+\.wasm/g);
  expect(await loaded('plain')).toBeNull();
  expect(await loaded('.')).toEqual(['web-tree-sitter.wasm', 'tree-sitter-python.wasm']);
});

it('a string with bytes that are not UTF-8 has no SHA1, and runs only if they are in comments', async () => {
  const source = `CODE = """\nreturn ARGV[1] .. 'é'"""\nNOTE = "return ARGV[1] -- é"\nESCAPE = "return ARGV[1] .. '\\ufffd'"\n`;
  const { cli } = folderWith({ 'app.py': Buffer.from(source, 'latin1') });
  const listed = JSON.parse((await cli('list', '--json')).stdout);
  expect(listed.map(({ sha }) => sha)).toEqual([null, null, expect.any(String)]);
  expect(await cli('run', 'app.py#CODE', ',', 'a')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^app\.py:2: .*save the file as UTF-8/),
  });
  expect(await cli('run', 'app.py#NOTE', ',', 'a')).toMatchObject({ code: 0, stdout: '"a"\n' });
});
