import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { connectEngine } from '../../../support/engine';
import { anyBytes, luaNumber, luaString, textOf } from '../../../support/lua-values';
import { lacks } from '../../../support/programs';
import { runs } from '../../../support/runs';
import { lines, useSameReplies } from '../../../support/script-comparison';

const format = textOf([...'bBhHlLTiIfdxcs<>>! ', ...'i1 i3 I5 i7 i8 I9 i12 i33 c0 c2 !2 !4 !3 z 7'.split(' ')], 5);

describe.skipIf(lacks('redis'))('struct beside Redis', () => {
  const { sameScript } = useSameReplies();

  test.each(
    lines(String.raw`
      return struct.pack('>i3 b B h l T I16 i9',-2,300,-1,1.9,2^63,2^64,-1,-1)
      return struct.pack('>lll',0/0,1e100,-1e100)
      return struct.pack('i33',1)
      return struct.pack('i0',1)
      return struct.pack('i99999999999',1)
      return struct.pack('!3i',1)
      return struct.pack('!0i',1)
      return struct.pack('!bdbi3bc2xs',1,2,1,3,1,'abc','a\0b')
      return struct.pack('c5','ab')
      return struct.pack('c0 c','ab','cd')
      return struct.pack('i')
      return struct.pack('s')
      return struct.pack('ii',1)
      return struct.pack('=i',1)
      return struct.pack('b\0b',1)
      return show(struct.unpack('b','a',0))
      return show(struct.unpack('b','a',-1))
      return show(struct.unpack('b','a',3))
      return show(struct.unpack('','a',30))
      return show(struct.unpack('c0','a'))
      return show(struct.unpack('bc0','\1ab'))
      return show(struct.unpack('bc0','\255ab'))
      return show(struct.unpack('c1c0','1ab'))
      return show(struct.unpack('c1c0','xab'))
      return show(struct.unpack('s','xab'))
      return show(struct.unpack('i0','xab'))
      return show(struct.unpack('>i9I9i16',('\254'):rep(40)))
      return select('#',struct.unpack(('b'):rep(7996),('a'):rep(9000)))
      return select('#',struct.unpack(('b'):rep(7997),('a'):rep(9000)))
      return select('#',struct.unpack(('b'):rep(7998),('a'):rep(9000)))
      return struct.size('s')
      return struct.size('c0')
      return struct.size('!bz')
      return struct.size('c2147483647c2147483647')
      return show(struct)
    `),
  )('answers as Redis does to: %s', (code) => sameScript(code));

  test('packs alike', () =>
    fc.assert(
      fc.asyncProperty(
        format,
        fc.array(fc.oneof({ weight: 8, arbitrary: luaNumber }, luaString), { minLength: 3, maxLength: 5 }),
        (text, values) => sameScript(`return struct.pack(ARGV[1], ${values})`, text),
      ),
      runs(500),
    ));

  test('unpacks and measures alike', () =>
    fc.assert(
      fc.asyncProperty(
        format,
        anyBytes(12),
        anyBytes(12),
        fc.integer({ min: -1, max: 6 }),
        (text, head, tail, offset) =>
          sameScript(
            'return show(pcall(struct.size, ARGV[1])) .. show(pcall(struct.unpack, unpack(ARGV)))',
            text,
            head + tail + head,
            `${offset}`,
          ),
      ),
      runs(500),
    ));
});

test('any format and data gives values or an error that a script can catch', () => {
  const { send } = connectEngine();
  fc.assert(
    fc.property(fc.oneof(format, anyBytes(6)), anyBytes(30), (text, data) => {
      expect(send('EVAL', 'return type((pcall(struct.unpack, unpack(ARGV))))', '0', text, data)).toBe(
        '$7\r\nboolean\r\n',
      );
    }),
    runs(1000),
  );
});
