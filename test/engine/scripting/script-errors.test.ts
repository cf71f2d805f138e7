import { describe, expect, test } from 'vitest';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { lines, useSameReplies } from '../../support/script-comparison';

describe.skipIf(lacks('redis'))('errors and the sandbox beside Redis', () => {
  const { same, sameScript } = useSameReplies();

  test.each(
    lines(String.raw`
      error()
      error({})
      error({err=5})
      error({err=''})
      error({err='-X b', source='s', line=3})
      error(5.5)
      error(true)
      error('a\0b')
      error('first\nsecond')
      error(redis.status_reply('fine'))
      error(setmetatable({}, {__index=function(_, key) return 'Z ' .. key end}))
      error(redis)
      redis.call('select', 99)
      redis.sha1hex()
      return redis.pcall('select', 99)
      return show(pcall(redis.call, 'incrby', 'a', 'x'))
      return {show(pcall(error, {err=5})), show(pcall(error, {err={}})), show(pcall(error, {})), show(pcall())}
      return show(xpcall(function() redis.call('nope') end, function(e) return e end))
      return show(coroutine.resume(coroutine.create(function() redis.call('nope') end)))
      return coroutine.wrap(function() return redis.call('nope') end)()
      coroutine.yield(1)
      return loadstring('error("x")')()
      return loadstring('error("x")', '=foo')()
      local function f() return redis.call('nope') end return f()
      table.sort({1, 2, 3}, redis.call)
      string.gsub('a', 'a', error)
      return show(__redis__err__handler('x'))
      local function f() return 1 + f() end return f()
      KEYS[1] = 5 ARGV[1] = 3 return {KEYS, ARGV}
      KEYS = 1
      redis.call = nil
      cjson.encode = nil
      rawset(bit, 'band', 1)
      return _G[{}]
      return _G[1]
      getmetatable(_G).__index = 1
      getmetatable('').__index = 1
      setmetatable(_G, {})
      local r = {} for name in pairs(_G) do r[#r + 1] = name end table.sort(r) return r
    `),
  )('answers as Redis does to: %s', (code) => sameScript(code));

  test.each(['redis.call("select", 99)', 'redis.pcall("select", 99)', 'return redis.pcall("get")', 'error("x")'])(
    'INFO counts the errors of %s alike',
    async (code) => {
      await same('CONFIG', 'RESETSTAT');
      await sameScript(code);
      await same('INFO', 'errorstats');
    },
  );
});

test('a line end in a raised error cannot split the reply', () => {
  expect(connectEngine().send('EVAL', String.raw`error('a\r\n+OK')`, '0').split('\r')).toHaveLength(2);
});
