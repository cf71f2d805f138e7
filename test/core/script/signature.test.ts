import { expect, it } from 'vitest';
import { toBytes } from '../../../core/bytes';
import { scriptFromBytes } from '../../../core/script/load';
import { inferSignature, takesInputs } from '../../../core/script/signature';

const signatureOf = (code) => inferSignature(scriptFromBytes(toBytes(code), 'a.lua'));
const show = ({ names, variadic }) => [...names.map((name) => name ?? '?'), ...(variadic ? ['...'] : [])].join(', ');

it.each([
  [
    "--[[\n  Input:\n    KEYS[1] 'wait'\n    KEYS[2] events stream key\n    ARGV[1]  job id]]",
    'wait, events stream key',
    'job id',
  ],
  ['#!lua\r\n-- KEYS[1] -> größe\r\n-- ARGV[1]: limit, per second\r\nlocal k = KEYS[1]', 'größe', 'limit'],
  ['-- KEYS[1] -> app:{<queue>}:pending\n-- ARGV[1] id: of the task', 'app:{<queue>}:pending', 'id'],
  ['-- KEYS[1] = set, ARGV[1] = member\n-- ARGV[2...]: more', 'set', 'member, more, ...'],
  ['-- Adds ARGV[1] to KEYS[1] if it exists.\nlocal set = KEYS[1]', 'set', '?'],
  [
    'local a, b = KEYS[1], tonumber(ARGV[2])\nlocal c = ARGV[1] .. "x"\nlocal d = tonumber(ARGV[3]) or 1',
    'a',
    '?, b, d',
  ],
  ['return #KEYS + t.ARGV[1] + #"ARGV[2]" -- ARGV[3]', '...', ''],
  ['local k = KEYS[2] if redis.call(', '?, k', ''],
])('reads the inputs of %j', (code, keys, args) => {
  const signature = signatureOf(code);
  expect([show(signature.keys), show(signature.args)]).toEqual([keys, args]);
});

it('knows a script that takes nothing', () => {
  expect(['return 1', 'return unpack(ARGV)'].map((code) => takesInputs(signatureOf(code)))).toEqual([false, true]);
});

it("reads each of a library's functions by itself", () => {
  const { functions } = signatureOf(`#!lua name=lib
    -- KEYS[1]: counter
    local function bump(k, a) if a[1] then local by = a[1] end return k[1] end
    redis.register_function('bump', bump)
    redis.register_function{ callback = function(keys) local function_name = keys[2] end, function_name = 'peek' }
    redis.register_function('made', make(1))
    redis.register_function('x' .. name, bump)`);
  expect(functions.map(({ name, keys, args }) => [name, show(keys), show(args)])).toEqual([
    ['bump', 'counter', 'by'],
    ['peek', '?, function_name', ''],
    ['made', '...', '...'],
  ]);
});
