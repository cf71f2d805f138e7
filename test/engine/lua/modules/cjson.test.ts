import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { connectEngine } from '../../../support/engine';
import { anyBytes, luaValue, textOf } from '../../../support/lua-values';
import { lacks } from '../../../support/programs';
import { runs } from '../../../support/runs';
import { lines, useSameReplies } from '../../../support/script-comparison';

const PIECES = [
  ...'{}[]:,""\\ \n\0-+.eEx0019/\xff',
  ...String.raw`true false null nul inf Infinity NaN nan( ) 0x1F p-2 "a" "a": \u00e9 \ud83d \ude00 \u12 \U0041 \n 1e999 123456789012345678`.split(
    ' ',
  ),
];

const validJson = fc.json({ maxDepth: 3, stringUnit: 'binary' }).map((text) => Buffer.from(text).toString('latin1'));
const damagedJson = fc
  .tuple(validJson, fc.nat(), fc.nat(2), textOf(PIECES, 2))
  .map(
    ([text, place, cut, added]) => text.slice(0, place % text.length) + added + text.slice((place % text.length) + cut),
  );
const json = fc.oneof(
  validJson,
  damagedJson,
  textOf(PIECES, 6),
  textOf([...'0123456789.-'], 19),
  textOf(PIECES, 4).map((text) => `"${text}"`),
);

/** Lua that makes `c`, a module with some settings changed. */
const configured = fc
  .subarray(
    [
      'encode_sparse_array(true)',
      'encode_sparse_array(nil, 1, 3)',
      'encode_max_depth(2)',
      'decode_max_depth(2)',
      'encode_number_precision(4)',
      'encode_invalid_numbers(true)',
      'encode_invalid_numbers("null")',
      'decode_invalid_numbers(false)',
      'decode_array_with_array_mt(true)',
    ],
    { maxLength: 3 },
  )
  .map((calls) => `local c = cjson.new() ${calls.map((call) => `c.${call}`).join(' ')}`);

describe.skipIf(lacks('redis'))('cjson beside Redis', () => {
  const { sameScript } = useSameReplies();

  test.each(
    lines(String.raw`
      return show(cjson.encode_sparse_array())
      return show(tostring(cjson.encode_keep_buffer()),tostring(cjson.encode_invalid_numbers()),tostring(cjson.decode_invalid_numbers()),tostring(cjson.decode_array_with_array_mt()),cjson.encode_number_precision())
      local c=cjson.new() return show(c.encode_invalid_numbers('null'),c.encode({0/0,1/0}),c.encode_invalid_numbers('on'),c.encode({0/0,-(0/0),1/0,-1/0}),c.encode_invalid_numbers(false))
      local c=cjson.new() return c.encode_invalid_numbers('x')
      local c=cjson.new() return c.encode_invalid_numbers(1)
      local c=cjson.new() return c.encode_invalid_numbers({})
      local c=cjson.new() return c.encode_keep_buffer(1,2)
      local c=cjson.new() return c.encode_number_precision(15)
      local c=cjson.new() return c.encode_sparse_array(true,-1)
      local c=cjson.new() return c.encode_sparse_array(true,1,-1)
      local c=cjson.new() return c.encode_max_depth(2^32+5)
      local c=cjson.new() return show(c.decode_array_with_array_mt('on'),c.decode_array_with_array_mt('off'))
      local c=cjson.new() c.x=1 return 1
      local c=cjson.new() c.decode_array_with_array_mt(true) local a,b=c.decode('[]'),c.decode('[1]') return show(getmetatable(a)==getmetatable(b),c.encode(a),tostring(getmetatable(b).__is_cjson_array),pcall(function() getmetatable(a).x=1 end))
      return cjson.encode(setmetatable({1,2,a=1},{__is_cjson_array=true}))
      return cjson.encode(setmetatable({[100]=1},{__is_cjson_array=true}))
      return cjson.encode(setmetatable({},{__is_cjson_array=1}))
      return cjson.encode(setmetatable({},{__is_cjson_array=false}))
      return cjson.encode(setmetatable({},setmetatable({},{__index=function() return true end})))
      return cjson.encode({[2^31]=1})
      return cjson.encode({[2^31-1]=1})
      return cjson.encode({[2^31]=1,[1]=2})
      return cjson.encode({[1/0]=1})
      return cjson.encode({[1.5]=1,[1e100]=2})
      return cjson.encode({1e15,123456789012345678,-1/(1/0),'/\127\128'})
      return cjson.encode()
      return cjson.encode(nil)
      return cjson.decode(5)
      return cjson.decode('')
      return cjson.decode('1\0')
      return cjson.decode('12\0x')
      return tostring(cjson.decode('-inf'))..tostring(cjson.decode('nan'))..tostring(cjson.decode('-nan'))..tostring(cjson.decode('+0x1p4'))..tostring(cjson.decode('NaN(1)'))..tostring(cjson.decode('Infinity'))..cjson.decode('01.')..cjson.decode('-.5')..tostring(cjson.decode('-0'))
      return cjson.decode('"\\u0000\\ud800"')
      return show(cjson)
    `),
  )('answers as Redis does to: %s', (code) => sameScript(code));

  test('encodes any value alike', () =>
    fc.assert(
      fc.asyncProperty(configured, luaValue(), (setup, value) => sameScript(`${setup} return c.encode(${value})`)),
      runs(300),
    ));

  test('decodes any text alike, and encodes that again', () =>
    fc.assert(
      fc.asyncProperty(configured, json, (setup, text) =>
        sameScript(`${setup} local v = c.decode(ARGV[1]) return show(v, pcall(c.encode, v))`, text),
      ),
      runs(600),
    ));
});

test('any text gives values or an error that a script can catch', () => {
  const { send } = connectEngine();
  fc.assert(
    fc.property(fc.oneof(json, anyBytes(30)), (text) => {
      expect(send('EVAL', 'return type((pcall(cjson.decode, unpack(ARGV))))', '0', text)).toBe('$7\r\nboolean\r\n');
    }),
    runs(1000),
  );
});
