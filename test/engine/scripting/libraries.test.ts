import { beforeEach, describe, expect, test } from 'vitest';
import { splitWords } from '../../../core/quoting';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { lines, SHOW, useSameReplies } from '../../support/script-comparison';

const library = (code: string, name = 'lib') => `#!lua name=${name}\nlocal register = redis.register_function ${code}`;
const ONE = `register('f', function() return 1 end)`;

describe.skipIf(lacks('redis'))('Functions beside Redis', () => {
  const { same, useProtocol } = useSameReplies();
  beforeEach(async () => {
    await same('FUNCTION', 'FLUSH');
  });

  test.each(
    lines(String.raw`
      return 1
      x x
      while true do end
      a = 1
      redis.a = 1
      local x; x()
      local a = _G
      local a = math
      local a = redis.call
      local a = redis.REPL_ALL
      register()
      register('f')
      register('f', 'x')
      register(nil, register)
      register('f', register, {})
      register('', register)
      register('a\0b', register)
      register('f', register) register('f', register)
      register(1, register)
      register{1}
      register{[true]=1}
      register{function_name={}}
      register{function_name='f'}
      register{callback=register}
      register{callback=1}
      register{description={}}
      register{flags=1}
      register{flags={1}}
      register{flags={{}}}
      register{FUNCTION_NAME='f', callback=function() return 1 end, flags={'allow-oom', 'NO-WRITES', nil, 'x'}, description=5}
      register{function_name='f', callback=function() return redis.call('del', 'k') end, flags={'no-writes'}}
      register(('f'):rep(1), function(keys, args) keys[2] = redis.REDIS_VERSION return {keys, args} end)
      register('f', redis.log)
      register('F', function() error({err='X y'}) end)
      register('f', function() redis.register_function('g', register) end)
      register('f', function() register('g', register) end)
      register('f', function() return KEYS end)
      register('f', function() a = 1 end)
      register('f', function() return loadstring('return type(redis.call)')() end)
      local early = redis register('f', function() early.math = math end)
      local count = 0 register('f', function() count = count + 1 return count end)
    `),
  )('loads, lists and calls alike: %s', async (code) => {
    await same('FUNCTION', 'LOAD', library(code));
    for (const protocol of [3, 2] as const) {
      await useProtocol(protocol);
      await same('FUNCTION', 'LIST', 'WITHCODE');
      await same('FUNCTION', 'STATS');
      await same('FCALL', 'f', '1', 'key', 'arg');
      await same('FCALL_RO', 'F', '0');
    }
  });

  test.each(
    lines(`
      fcall f x
      fcall f 1
      fcall f -1
      fcall g x
      function list x
      function list libraryname
      function list libraryname L*
      function list libraryname x*
      function list withcode withcode
      function list libraryname a libraryname b
      function flush a
      function FLUSH a b
      function load a b
      function load replace
      function load replace replace x
      function delete LIB
      function delete lib
    `),
  )('answers as Redis does to: %s', async (line) => {
    await same('FUNCTION', 'LOAD', library(ONE));
    await same(...splitWords(line));
    await same('FCALL', 'f', '0');
  });

  test('a load that fails leaves the libraries as they were', async () => {
    await same('FUNCTION', 'LOAD', library(ONE));
    await same('FUNCTION', 'LOAD', library(`register('g', function() return 2 end)`, 'LIB'));
    await same('FUNCTION', 'LOAD', library(ONE));
    for (const code of [`register('G', register)`, `register('f', register) register()`, `register('h', register)`]) {
      await same('FUNCTION', 'LOAD', 'REPLACE', library(code));
      for (const name of 'fgh') await same('FCALL', name, '0');
    }
  });

  test('functions have globals and cjson settings of their own, and share the random numbers', async () => {
    const code = `${SHOW} register('f', function() return show(redis, cjson.encode_max_depth(), math.random()) end)`;
    await same('FUNCTION', 'LOAD', library(code));
    await same('EVAL', 'cjson.encode_max_depth(7) math.randomseed(3)', '0');
    await same('FCALL', 'f', '0');
  });
});

test('two names that differ only in letter case are refused', () => {
  const reply = connectEngine().send('FUNCTION', 'LOAD', library(`${ONE} register('F', register)`));
  expect(reply).toContain('Function already exists in the library');
});
