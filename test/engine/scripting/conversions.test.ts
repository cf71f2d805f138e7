import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { errorReply } from '../../../core/reply';
import { connectEngine } from '../../support/engine';
import { luaValue } from '../../support/lua-values';
import { lacks } from '../../support/programs';
import { runs } from '../../support/runs';
import { lines, useSameReplies } from '../../support/script-comparison';

const FIELDS = ['err', 'ok', 'double', 'big_number', 'verbatim_string', 'format', 'string', 'map', 'set'];

const COMMANDS = lines(`
  ping
  get none
  mget s none s none none s
  hgetall h
  hmget h none f
  smembers set
  zscore z m
  zrange z 0 -1 withscores
  zrank z none withscore
  lpop none 2
  incrby big 9007199254740993
  xrange x - +
  xread streams x 0
  lcs s s idx
`);

describe.skipIf(lacks('redis')).each([2, 3] as const)('conversions for a RESP%d client, beside Redis', (protocol) => {
  const { same, sameScript, useProtocol } = useSameReplies();
  beforeAll(async () => {
    await useProtocol(protocol);
    for (const line of ['set s ab', 'hset h f 1 g 2', 'sadd set a b', 'zadd z 1.5 m inf n', 'xadd x 1-1 f v']) {
      await same(...line.split(' '));
    }
  });

  test.each(
    lines(String.raw`
      return {1e100, -1e100, 0/0, 2^63, 2^62, -3.7, type, cjson.null, coroutine.create(function() end)}
      return {{err='a\r\nb\0c\n'}, {err='\r\nb\n'}, {err=''}, {err='-a'}, {ok='a\r\nb\0c'}, {err=1, ok=2, 3}}
      return {{double=1.5}, {double='1'}, {double=0/0}, {double=1e300}, {big_number='1\r\n2\0003'}, {map={a=1}}, {set={a=1}}}
      local r = {} for i, f in ipairs{'txt', 't', 'abcde', 'a\0b', 1} do r[i] = {verbatim_string={format=f, string='a\0b'}} end return r
      return setmetatable({}, {__index=function() return 'x' end})
      return 1, 2
    `),
  )('answers as Redis does to: %s', (code) => sameScript(code));

  test('any value becomes the same reply', () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom(2, 3), luaValue(FIELDS), (resp, value) =>
        sameScript(`redis.setresp(${resp}) return ${value}`),
      ),
      runs(400),
    ));

  test.each(COMMANDS)('the reply to %s becomes the same value', async (command) => {
    for (const resp of [2, 3]) {
      const code = `redis.setresp(${resp}) local reply = redis.call(unpack(ARGV)) return {show(reply), reply}`;
      await sameScript(code, ...command.split(' '));
    }
  });
});

test.each([
  ['a[1] = a', 7995],
  ['a.map = {x = a}', 2665],
  ['a.set = {[a] = 1}', 2665],
])('a table with %s nests as deep as in Redis, and ends in an error', (cycle, expected) => {
  const { engine, connection } = connectEngine();
  let reply = engine.execute(connection, ['EVAL', `local a = {} ${cycle} return a`, '0']);
  let depth = 0;
  for (; reply.kind !== 'error'; depth++) reply = (reply.items ?? reply).at(-1);
  expect({ depth, reply }).toEqual({ depth: expected, reply: errorReply('ERR reached lua stack limit') });
});
