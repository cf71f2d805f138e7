import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { connectEngine } from '../../../support/engine';
import { anyBytes, luaValue, textOf } from '../../../support/lua-values';
import { lacks } from '../../../support/programs';
import { runs } from '../../../support/runs';
import { lines, useSameReplies } from '../../../support/script-comparison';

const TAGS = Array.from({ length: 32 }, (_, at) => String.fromCharCode(0xc0 + at));
const packed = fc.oneof(
  anyBytes(20),
  textOf([...TAGS, ...'\0\0\0\0\x01\x01\x02\x80\x81\x82\x90\x91\x93\xa0\xa1\xff'], 12),
  textOf([...'\x01\x02\x03\x81\x82\x91\x93\xc0\xc3'], 12),
);

describe.skipIf(lacks('redis'))('cmsgpack beside Redis', () => {
  const { sameScript } = useSameReplies();

  test.each(
    lines(String.raw`
      return cmsgpack.pack()
      return cmsgpack.pack(nil,2^63,-2^63,2^64,1/0,0/0,1.5,-1/(1/0),2^53,function() end,{},{[2]=1},{[0]=1})
      return show(cmsgpack.unpack('\207\255\255\255\255\255\255\255\255'))
      return tostring(cmsgpack.unpack('\207\255\255\255\255\255\255\255\255'))
      return show(cmsgpack.unpack('\196\1a'))
      return show(cmsgpack.unpack('\129\192\1'))
      return show(cmsgpack.unpack('\129\203\255\248\0\0\0\0\0\0\1'))
      return show(cmsgpack.unpack('\129\192'))
      return show(cmsgpack.unpack('\146\1'))
      return show(cmsgpack.unpack('\146\193'))
      return show(cmsgpack.unpack('\221\255\255\255\255\1'))
      return show(cmsgpack.unpack(''))
      return show(cmsgpack.unpack_one(''))
      return show(cmsgpack.unpack_one('\1\2',2))
      return show(cmsgpack.unpack_one('\1\2',3))
      return show(cmsgpack.unpack_one('\1\2',-3))
      return show(cmsgpack.unpack_limit('\1\2',0))
      return show(cmsgpack.unpack_limit('\1\2',0,1))
      return show(cmsgpack.unpack_limit('\1\2',-1,1))
      return show(cmsgpack.unpack_limit('\1\2'))
      return show(cmsgpack.unpack_limit('\1\2',1))
      return show(cmsgpack.unpack_limit())
      return show(cmsgpack.unpack_one())
      return show(cmsgpack.unpack(12,5))
      return select('#',cmsgpack.unpack(('\1'):rep(7999)))
      return select('#',cmsgpack.unpack(('\1'):rep(8000)))
      local a={} for i=1,4000 do a[i]=1 end return #cmsgpack.pack(unpack(a))
      local a={} for i=1,4001 do a[i]=1 end return #cmsgpack.pack(unpack(a))
      return cmsgpack.pack(setmetatable({1,2},{__index=function() return 5 end}))
      local a = {y=5} a.x = {x=a} return cmsgpack.pack(a)
      local r = {} for i, n in ipairs{31, 32, 255, 256, 65535, 65536} do local s = ('x'):rep(n) local p = cmsgpack.pack(s) r[i] = show(p:sub(1, 6), cmsgpack.unpack(p) == s) end return r
      local r = {} for i, n in ipairs{15, 16, 65535, 65536} do local a, m = {}, {} for k = 1, n do a[k], m[-k] = k, k end local p = cmsgpack.pack(a, m) r[i] = redis.sha1hex(p .. cmsgpack.pack(cmsgpack.unpack(p))) end return r
      return show(cmsgpack)
    `),
  )('answers as Redis does to: %s', (code) => sameScript(code));

  test('packs any values alike, and unpacks them again', () =>
    fc.assert(
      fc.asyncProperty(luaValue(), luaValue(), (a, b) =>
        sameScript(`local p = cmsgpack.pack(${a}, ${b}) return show(p, cmsgpack.unpack(p))`),
      ),
      runs(300),
    ));

  test('unpacks any bytes alike', () =>
    fc.assert(
      fc.asyncProperty(packed, fc.nat(3), fc.nat(5), (bytes, limit, offset) =>
        sameScript(
          'return show(pcall(cmsgpack.unpack, ARGV[1])) .. show(pcall(cmsgpack.unpack_limit, unpack(ARGV)))',
          bytes,
          `${limit}`,
          `${offset}`,
        ),
      ),
      runs(600),
    ));
});

test('any input gives values or an error that a script can catch', () => {
  const { send } = connectEngine();
  fc.assert(
    fc.property(packed, (bytes) => {
      expect(send('EVAL', 'return type((pcall(cmsgpack.unpack, unpack(ARGV))))', '0', bytes)).toBe('$7\r\nboolean\r\n');
    }),
    runs(1000),
  );
});
