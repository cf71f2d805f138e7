import { expect, test } from 'vitest';
import { sha1 } from '../../../core/bytes';
import { mapCode } from '../../../engine/lua/code-map';
import { call } from '../../../engine/lua/runtime';
import { Abort } from '../../../engine/watchdog';
import { connectEngine } from '../../support/engine';

/** An engine that allows a run 50 polls, and no allocation above a megabyte. */
function limitedEngine() {
  let polls = 0;
  const watchdog = {
    poll() {
      if (++polls % 50 === 0) throw new Abort('ERR stopped');
    },
    reserve(bytes: number) {
      if (bytes > 2 ** 20) throw new Abort('ERR stopped');
    },
  };
  return connectEngine({ watchdog });
}

const WIDE_TABLE = 'local t = {} for i = 1, 15 do t = {t, t, t, t, t, t, t, t} end';

test.each([
  'while true do end',
  `while true do pcall(function() while true do redis.call('ping') end end) end`,
  `coroutine.wrap(function() while true do end end)()`,
  `${WIDE_TABLE} pcall(cjson.encode, t)`,
  `${WIDE_TABLE} pcall(cmsgpack.pack, t)`,
  `local s = ('x'):rep(400000) struct.pack('sss', s, s, s)`,
  `local c = cjson.new() c.encode_sparse_array(false, 0) c.encode({[2^30] = 1})`,
])('a limit ends this at its line, and the next run works: %s', (code) => {
  const { send } = limitedEngine();
  const script = `redis.call('set', 'kept', 1)\n${code}`;
  expect(send('EVAL', script, '0')).toBe(`-ERR stopped script: ${sha1(script)}, on @user_script:2.\r\n`);
  expect(send('EVAL', `return redis.call('get', 'kept')`, '0')).toBe('$1\r\n1\r\n');
});

test.each([`${WIDE_TABLE} return t`, `local s = ('x'):rep(400000) return {s, {ok = s}, s}`])(
  'a limit ends a reply that explodes: %s',
  (script) => {
    expect(limitedEngine().send('EVAL', script, '0')).toBe(
      `-ERR stopped, in the reply of script: ${sha1(script)}.\r\n`,
    );
  },
);

test('the observer gets the events of a run, in order', () => {
  const { engine, send } = connectEngine();
  const events: unknown[][] = [];
  const note =
    (name: string) =>
    (...args: unknown[]) =>
      void events.push([name, ...args]);
  engine.observer = {
    started: ({ keys, args, wrote }) => note('started')(keys, args, wrote),
    calling: note('calling'),
    called: (argv, reply, line) => note('called')(argv[0], reply, line, engine.scripting.running?.wrote),
    logged: (level, message, line, offset) => note('logged')(level, message, line, script.slice(offset).split('(')[0]),
    breakpoint: note('breakpoint'),
    ended: (reply) => note('ended')(reply),
  };
  const script = `#!lua
    pcall(redis.call, 'incrby', KEYS[1], 2)
    redis.log(redis.LOG_NOTICE, 'a', {}, 1.5) redis.debug('s', {1, x = {true}}, nil)
    return redis.breakpoint()`;
  send('EVAL', script, '1', 'k', 'a');
  expect(events).toEqual([
    ['started', ['k'], ['a'], false],
    ['calling', ['incrby', 'k', '2']],
    ['called', 'incrby', 2, 2, true],
    ['logged', 2, 'a 1.5', 3, 'redis.log'],
    ['logged', 'debug', '"s", {1; ["x"]={true}}, nil', 3, 'redis.debug'],
    ['breakpoint'],
    ['ended', 1],
  ]);
  expect(engine.scripting.running).toBeUndefined();
});

test("the observer can count what a library's own code runs", () => {
  const { engine, send } = connectEngine();
  const library = `#!lua name=l\nlocal f = redis.log\nredis.register_function('f', f)`;
  const { statements, counterCount } = mapCode(library);
  const counts = new Float64Array(counterCount);
  engine.observer = { counts: (source) => (source === library ? counts : undefined) };
  send('FUNCTION', 'LOAD', library);
  expect(statements.map(({ counter }) => counts[counter])).toEqual([1, 1]);
});

test('a run that is replayed from a saved state gives the same reply', () => {
  const { engine, send } = connectEngine();
  const library = `#!lua name=l
    local count, seen = 0, {}
    redis.register_function('f', function()
      count = count + 1
      seen['call' .. count] = math.random(1e6)
      local depth = cjson.encode_max_depth(cjson.encode_max_depth() + 1)
      return {cjson.encode(seen), depth, tostring({}), redis.call('srandmember', 'letters', -5)}
    end)`;
  send('FUNCTION', 'LOAD', library);
  send('SADD', 'letters', ...'abcdefghij');
  send('FCALL', 'f', '0');
  const restore = engine.scripting.saveState();
  const first = send('FCALL', 'f', '0');
  expect(first).toContain('call2');
  for (let replay = 0; replay < 2; replay++) {
    expect(send('FCALL', 'f', '0')).not.toBe(first);
    restore();
    expect(send('FCALL', 'f', '0')).toBe(first);
  }
});

test('an evaluation in a paused run cannot write, and leaves no trace on the run', () => {
  const script = `redis.breakpoint() return {redis.call('incr', 'n'), type(redis.call('get', 'none')), math.random(1e6)}`;
  const { engine, send } = connectEngine();
  const calls: string[] = [];
  let outcome: unknown;
  engine.observer = {
    calling: ([name]) => calls.push(name),
    breakpoint() {
      const { lua } = engine.scripting.running;
      const code = `math.random() redis.setresp(3) redis.call('select', 1) return redis.pcall('set', 'n', 5).err`;
      outcome = engine.scripting.withoutWrites(() => call(lua.compile(code, '=watch'), []));
    },
  };
  expect(send('EVAL', script, '0')).toBe(connectEngine().send('EVAL', script, '0'));
  expect(outcome).toEqual(['ERR Write commands are not allowed from read-only scripts.']);
  expect(calls).toEqual(['incr', 'get']);
  expect(send('GET', 'n')).toBe('$1\r\n1\r\n');
});

test('what a script logs is bounded, however large its values are', () => {
  const { engine, send } = limitedEngine();
  const sizes: number[] = [];
  engine.observer = { logged: (_, message) => sizes.push(message.length) };
  const script = `local s, t = ('x'):rep(400000), {} t[1] = t redis.debug(s, t) redis.log(1, s, s, s)`;
  expect(send('EVAL', script, '0')).toContain('ERR stopped');
  expect(sizes).toHaveLength(1);
  expect(sizes[0]).toBeLessThan(2000);
});
