import { expect, test } from 'vitest';
import { mayWrite } from '../../../runner/live/may-write';
import { script } from './requests';

test.each([
  'return 1',
  "return redis.call('GET', KEYS[1])",
  "local rcall = redis.call\nreturn {rcall('ttl', KEYS[1]), redis.pcall('TIME'), redis.error_reply('SET')}",
  "return server.call('OBJECT', 'ENCODING', KEYS[1]) -- redis.call('DEL', KEYS[1])",
  "local t = {redis = 1}; redis.log(redis.LOG_NOTICE, t.redis); return redis.call('MGET', unpack(KEYS))",
  '#!lua flags=no-writes\nreturn redis.call(unpack(ARGV))',
  "#!lua name=lib\nredis.register_function('f', function(keys) return redis.call('GET', keys[1]) end)",
])('knows that this cannot write: %s', (source) => {
  expect(mayWrite(script(source))).toBe(false);
});

test.each([
  "redis.call('SET', KEYS[1], 1)",
  "redis.pcall('GETDEL', KEYS[1])",
  "redis.call('PUBLISH', 'a', 'b')",
  "redis.call('SORT', KEYS[1], unpack(ARGV))",
  "redis.call('JSON.SET', KEYS[1])",
  "redis.call('XGROUP', ARGV[1])",
  'redis.call(ARGV[1], KEYS[1])',
  "redis.call('GET' .. 'DEL', KEYS[1])",
  "redis.call'FLUSHALL'",
  "redis:call('GET')",
  "redis['call']('DEL', 'a')",
  "pcall(redis.call, 'DEL', 'a')",
  "local r = redis; r.call('DEL', 'a')",
  "local c = redis.call; c('DEL', 'a')",
  "local c = redis.call; local d = c; d('DEL', 'a')",
  "local c = redis.call; local t = {c = c}; t.c('DEL', 'a')",
  "local c; c = redis.call; c('DEL', 'a')",
  "for _, f in pairs(redis) do pcall(f, 'DEL', 'a') end",
  "_G['re' .. 'dis'].call('DEL', 'a')",
  'loadstring(ARGV[1])()',
  "-- comment\rredis.call('DEL', 'a')",
  "#!lua flags=allow-oom\nredis.call('DEL', 'a')",
  'this does not parse',
])('allows that this may write: %s', (source) => {
  expect(mayWrite(script(source))).toBe(true);
});
