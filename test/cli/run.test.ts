import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { bundlePath } from '../../core/bundle-path';
import { sha1 } from '../../core/bytes';
import { folderWith } from '../support/cli';

const LIBRARY = "#!lua name=lib\nredis.register_function('echo', function(keys, args) return args[1] end)\n";

test('passes keys and arguments, and prints only the reply', async () => {
  const { cli } = folderWith({ 'a.lua': 'return {KEYS, ARGV}' });
  expect(await cli('run', 'a.lua', 'ké', ',', '-inf', '', ',', '--json')).toEqual({
    code: 0,
    stdout: '[["ké"],["-inf","",","]]\n',
    stderr: '',
  });
});

test('keeps 64 bits, bytes and errors in JSON', async () => {
  const { cli } = folderWith({ 'a.lua': "return {2^62, '\\255', {err='E no'}, {ok='OK'}, false}" });
  const { stdout } = await cli('run', 'a.lua', '--json');
  expect(stdout).toBe('[4611686018427387904,{"base64":"/w=="},{"error":"E no"},"OK",null]\n');
});

test('traces commands and changes after setup, on a fixed clock', async () => {
  const { cli } = folderWith({
    'a.setup': '\ufeff# data\r\nHSET user name "Ann B" age 3\r\n\r\nRPUSH queue a b\r\nSET old 1\r\n',
    'a.lua': `redis.call('HSET', KEYS[1], 'age', 4)
      redis.call('LPUSH', 'queue', 'b')
      redis.call('DEL', 'old')
      redis.call('SET', 'new', 'x y', 'EX', 5)
      redis.log(redis.LOG_WARNING, 'done')
      return redis.call('TIME')[1]`,
  });
  const { code, stdout, stderr } = await cli('run', 'a.lua', 'user', '--setup', 'a.setup', '--trace', '--now', '7000');
  expect([code, stdout]).toEqual([0, '"7"\n']);
  expect(stderr.split('\n')).toEqual([
    'a.lua:5: log warning: done',
    'a.lua:1: HSET user age 4 -> (integer) 0',
    'a.lua:2: LPUSH queue b -> (integer) 3',
    'a.lua:3: DEL old -> (integer) 1',
    'a.lua:4: SET new "x y" EX 5 -> OK',
    'a.lua:6: TIME -> ["7", "0"]',
    'changed user (hash)',
    '  - age: "3"',
    '  + age: "4"',
    'changed queue (list)',
    '  + "b"',
    'deleted old (string)',
    '  - "1"',
    'created new (string, TTL 5000 ms)',
    '  + "x y"',
    '',
  ]);
});

test.each([
  ['a syntax error', 'local a\nreturn (', /^a\.lua:2: .*compiling/],
  ['a failing script', "\n\nredis.call('NOPE')", /^a\.lua:3: .*Unknown Redis command/],
  ['an error in an include', '--- @include "lib/b"\nreturn f()', /^lib.b\.lua:2: .*broken/],
  ['an endless script', '\nwhile true do end', /^a\.lua:2: .*time limit of 1000 ms/],
])('gives the place of %s, and exits 1', async (_, source, message) => {
  const { cli } = folderWith({ 'a.lua': source, 'lib/b.lua': "local function f()\n  error('broken')\nend" });
  expect(await cli('run', 'a.lua', '--timeout', '1000')).toEqual({
    code: 1,
    stdout: expect.stringMatching(/^\(error\) ERR /),
    stderr: expect.stringMatching(message),
  });
});

test.each([
  ['run', /missing required argument/],
  ['rnu a.lua', /unknown command/],
  ['run missing.lua', /missing\.lua/],
  ['run .', /folder|directory/],
  ['run include.lua', /^include\.lua:1: .*nowhere/],
  ['run a.lua --setup missing', /setup file/],
  ['run a.lua --setup bad.setup', /^bad\.setup:2: .*wrong number/],
  ['run a.lua --dry-run', /needs --url/],
  ['run a.lua --cacert ca.crt', /rediss:/],
  ['run a.lua --function f', /needs a Function library/],
  ['run a.lua k\ufffd', /not UTF-8/],
  ['run lib.lua', /^lib\.lua:1: .*--function.*: echo/],
  ['evalsha abc', /40 hexadecimal/],
  [`evalsha ${'0'.repeat(40)}`, /no script under/],
  ['kill', /needs --url/],
])('refuses `%s` with one message, and exits 2', async (line, message) => {
  const { cli } = folderWith({
    'a.lua': 'return 1',
    'lib.lua': LIBRARY,
    'include.lua': '--- @include "nowhere"',
    'bad.setup': 'PING\nGET',
  });
  const { code, stdout, stderr } = await cli(...line.split(' '));
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('calls a function of a library', async () => {
  const { cli } = folderWith({ 'lib.lua': LIBRARY });
  expect((await cli('run', 'lib.lua', '--function', 'echo', ',', 'hi')).stdout).toBe('"hi"\n');
});

test('prints the SHA1 of the bytes sent, and runs the script that has it', async () => {
  const source = 'return ARGV[1]\r\n';
  const { cli } = folderWith({ 'deep/a.lua': `\ufeff${source}`, 'lib.lua': LIBRARY, 'bad.lua': '\n(' });
  expect(await cli('load', 'deep/a.lua', 'lib.lua')).toEqual({ code: 0, stdout: `${sha1(source)}\nlib\n`, stderr: '' });
  expect(await cli('load', 'bad.lua')).toMatchObject({ code: 1, stderr: expect.stringMatching(/^bad\.lua:2: /) });
  expect((await cli('evalsha', sha1(source).toUpperCase(), ',', '-1')).stdout).toBe('"-1"\n');
});

test('prints help, and exits 0', async () => {
  const { code, stdout } = await folderWith({}).cli('run', 'a.lua', ',', '--help');
  expect([code, stdout]).toEqual([0, expect.stringContaining('FILE [KEY...] [, ARG...]')]);
});

test('is quiet where its reader has gone', async () => {
  const { folder } = folderWith({ 'a.lua': "return string.rep('x', 1e6)" });
  const child = spawn(process.execPath, [bundlePath('cli'), 'run', 'a.lua'], { cwd: folder });
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
});
