import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { profileFunctions, profileLines } from '../../../core/profile/report';
import { Profiler } from '../../../engine/profile/profiler';
import { ScriptCounters } from '../../../runner/coverage/counters';
import { connectEngine } from '../../support/engine';
import { profileOnEngine } from '../../support/redis-time';
import { generateProgram } from './program-generator';

const linesOf = (script: string, setup?: string) => profileLines(profileOnEngine({ script, setup }).nodes, undefined);
const fill = (count: number, command: string) => `for i = 1, ${count} do redis.call(${command}) end `;

describe('a profile', () => {
  test('counts the runs, commands and elements of each line', () => {
    const lines = linesOf(`for i = 1, 3000 do
        redis.call('RPUSH', 'list', i)
        if i % 1000 == 0 then
          local all = redis.call('LRANGE', 'list', 0, -1)
        end
      end`);
    const rows = lines.map(({ location, runs, commands, elements }) => [location.line, runs, commands, elements]);
    expect(rows.sort()).toEqual([
      [1, 3001, 0, 0],
      [2, 3000, 3000, 3000],
      [3, 3000, 0, 0],
      [4, 3, 3, 6000],
    ]);
  });

  test('counts the calls of each function, and gives it the work of those that it calls', () => {
    const profile = profileOnEngine({
      script: `local function ping() redis.call('PING') end
        local function down(n) if n > 0 then ping() down(n - 1) end end
        local function spin(n) while n > 0 do n = n - 1 end end
        local function relay() return down(2) end
        down(500) spin(9000) spin(1) coroutine.wrap(ping)() pcall(relay)`,
    });
    const functions = profileFunctions(profile, undefined).map(({ name, calls, commands }) => [name, calls, commands]);
    expect(functions.sort()).toEqual([
      ['down', 504, 502],
      ['ping', 503, 503],
      ['relay', 1, 0],
      ['spin', 2, 0],
    ]);
    expect(profile.commands).toBe(503);
  });

  test('puts the work of code from loadstring on the line that calls it', () => {
    const [costliest] = linesOf(
      `local f = loadstring("\\n\\n\\n\\nfor i = 1, 5000 do redis.call('PING') end")\nf()\nreturn 1`,
    );
    expect(costliest).toMatchObject({ location: { line: 2 }, commands: 5000 });
  });

  const LIST = fill(5000, "'RPUSH', 'k', 'item' .. i");
  const SET = fill(5000, "'SADD', 'k', 'item' .. i");
  const SORTED = fill(5000, "'ZADD', 'k', i, 'item' .. i");
  const ARRAY = fill(5000, "'ARSET', 'k', i, i");
  const PENDING = `${fill(400, "'XADD', 'k', i, 'a', 1")} redis.call('XGROUP', 'CREATE', 'k', 'g', 0)
    redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'k', '>')`;
  const DOCUMENT =
    "local t = {} for i = 1, 500 do t[i] = {a = i, b = 1} end redis.call('JSON.SET', 'k', '$', cjson.encode(t))";

  test.each([
    ["'LREM', 'k', 1, 'item300'", 300, LIST],
    ["'LREM', 'k', -1, 'item300'", 4701, LIST],
    ["'LPOS', 'k', 'missing', 'MAXLEN', 70", 70, LIST],
    ["'LTRIM', 'k', 0, 999", 4000, LIST],
    ["'SORT', 'k', 'ALPHA', 'LIMIT', 0, 1", 5000, LIST],
    ["'LLEN', 'k'", 1, LIST],
    ["'DEL', 'k'", 5000, SET],
    ["'UNLINK', 'k'", 1, SET],
    ["'SET', 'k', 1", 5000, SET],
    ["'RENAME', 'k', 'other'", 2, SET],
    ["'SUNIONSTORE', 'other', 'k', 'k'", 10000, SET],
    ["'SINTER', 'k', 'missing'", 2, SET],
    ["'ZREMRANGEBYSCORE', 'k', 0, 1200", 1200, SORTED],
    ["'ZREMRANGEBYSCORE', 'k', 0, '+inf'", 5000, SORTED],
    ["'SDIFF', 'few', 'k'", 7, SET + fill(7, "'SADD', 'few', i")],
    ["'ZDIFF', 2, 'few', 'k'", 7, SORTED + fill(7, "'ZADD', 'few', i, i")],
    ["'SINTERCARD', 2, 'k', 'k', 'LIMIT', 9", 9, SET],
    ["'XPENDING', 'k', 'g', 'IDLE', 60000, '-', '+', 1", 400, PENDING],
    ["'GEOSEARCH', 'k', 'FROMLONLAT', 1, 1, 'BYRADIUS', 9, 'km', 'COUNT', 1", 300, fill(300, "'GEOADD', 'k', 1, 1, i")],
    ["'AROP', 'k', 100, 349, 'SUM'", 250, ARRAY],
    ["'ARGREP', 'k', '-', '+', 'EXACT', 70, 'LIMIT', 1", 70, ARRAY],
    ["'ARDELRANGE', 'k', 1, 600", 600, ARRAY],
    ["'JSON.GET', 'k', '$[*].missing'", 1000, DOCUMENT],
    ["'DEL', 'k'", 1000, DOCUMENT],
    ["'KEYS', 'none*'", 800, fill(800, "'SET', i, 1")],
  ])('knows that %s walks %i elements', (command, elements, setup) => {
    expect(profileOnEngine({ setup, script: `return redis.call(${command})` })).toMatchObject({
      commands: 1,
      elements,
    });
  });

  test.each([
    "local s = '' for i = 1, 3000 do s = s .. 'some more text' end",
    "string.find(string.rep('a', 3000), 'a*b')",
    'local t = {} for i = 1, 3000 do table.insert(t, 1, i) end',
  ])('sees that Redis needs quadratic time for %s', (script) => {
    const ns = (size: number) => profileOnEngine({ script: script.replace('3000', `${size}`) }).ns;
    expect(ns(3000) / ns(1000)).toBeGreaterThan(7);
  });

  test.each([
    "redis.call('RPUSH', 'k', ARGV[1])",
    "redis.call('HSET', 'k', 'field', ARGV[1])",
    "redis.call('JSON.SET', 'k', '$', ARGV[1])",
    'cjson.decode(ARGV[1])',
  ])('prices the bytes that %s copies', (script) => {
    const ns = (size: number) => {
      const { ns, startNs } = profileOnEngine({ script, args: [`"${'x'.repeat(size)}"`] });
      return ns - startNs;
    };
    expect(ns(1e6) / ns(1e5)).toBeGreaterThan(9);
  });

  test('is the same whether the code is interpreted or compiled, and leaves coverage and the reply as they are', () => {
    const run = (source: string, options: { profiles: boolean; covers: boolean }) => {
      const { engine, send } = connectEngine();
      const [profiler, counters] = [new Profiler(), new ScriptCounters()];
      engine.observer = {
        profiler: options.profiles ? profiler : undefined,
        counts: options.covers ? counters.counts : undefined,
      };
      return {
        reply: send('EVAL', source, '1', 'counter'),
        profile: profiler.take()[0],
        counts: counters.take()[0]?.counts,
      };
    };
    fc.assert(
      fc.property(fc.noShrink(fc.nat()), (seed) => {
        const source = generateProgram(seed, 8);
        // With both, it is all interpreted.
        const both = run(source, { profiles: true, covers: true });
        expect(run(source, { profiles: true, covers: false })).toEqual({ ...both, counts: undefined });
        expect(run(source, { profiles: false, covers: true })).toEqual({ ...both, profile: undefined });
      }),
      { numRuns: 10 },
    );
  });

  test('adds up the runs of a script, and of the functions of a library', () => {
    const { engine, send } = connectEngine();
    const profiler = new Profiler();
    engine.observer = { profiler };
    send(
      'FUNCTION',
      'LOAD',
      "#!lua name=lib\nredis.register_function('a', function() return redis.call('PING') end)\nredis.register_function('b', function() end)",
    );
    for (const name of ['a', 'b', 'a']) send('FCALL', name, '0');
    for (let turn = 0; turn < 2; turn++) send('EVAL', "return redis.call('PING') + 1", '0');
    expect(profiler.take().map(({ profile }) => [profile.runs, profile.commands])).toEqual([
      [3, 2],
      [2, 2],
    ]);
    expect(profiler.take()).toEqual([]);
  });
});
