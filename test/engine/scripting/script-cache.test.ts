import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sha1 } from '../../../core/bytes';
import { splitWords } from '../../../core/quoting';
import { connectEngine } from '../../support/engine';
import { textOf } from '../../support/lua-values';
import { lacks } from '../../support/programs';
import { runs } from '../../support/runs';
import { lines, useSameReplies } from '../../support/script-comparison';

describe.skipIf(lacks('redis'))('the script cache beside Redis', () => {
  const { same, sameScript } = useSameReplies();

  test.each(
    lines(String.raw`
      eval "return 1" 1
      eval "return 1" -1
      eval "return 1 1" x
      eval "return 1 1" 0
      eval "return {KEYS, ARGV}" 2 a b c
      eval "" 0
      evalsha abc x
      evalsha aaaaaaaaaabbbbbbbbbbaaaaaaaaaabbbbbbbbbb x
      evalsha_ro aaaaaaaaaabbbbbbbbbbaaaaaaaaaabbbbbbbbbb 0
      eval_ro "#!lua\nreturn 1" 0
      eval "#!lua\r\nerror('second line')" 0
      script load "x x"
      script load "#!lua flags=x\nreturn 1"
      script flush x
      script flush sync x
      script flush ASYNC
      script debug x
      script debug no
    `),
  )('answers as Redis does to: %s', async (line) => {
    await same(...splitWords(line));
  });

  test('any shebang is read alike', () => {
    const pieces = [
      ...' \t,"\r\n\0',
      ...'lua LUA flags= no-writes allow-oom x name=a NAME= name=a-b'.split(' '),
      ' flags=',
      ' name=l',
    ];
    return fc.assert(
      fc.asyncProperty(fc.constantFrom('#!', '#!lua', '#!lua '), textOf(pieces, 4), async (start, rest) => {
        // Redis would echo a quoted carriage return, where we send a space.
        fc.pre(!/".*\r/s.test(rest));
        await same('EVAL_RO', `${start}${rest}\nreturn 1`, '0');
        await same('FUNCTION', 'LOAD', `${start}${rest}\nreturn 1`);
      }),
      runs(300),
    );
  });

  test('the least recently used of 500 EVAL scripts goes, and loaded ones stay', async () => {
    const source = (n: number) => `return ${n}`;
    await same('SCRIPT', 'FLUSH');
    await same('SCRIPT', 'LOAD', source(0));
    for (let n = 0; n <= 500; n++) await same('EVAL', source(n), '0');
    await same('EVAL', source(1), '0');
    await same('EVALSHA', sha1(source(2)).toUpperCase(), '0');
    await same('SCRIPT', 'LOAD', source(3));
    await same('EVAL', source(501), '0');
    const found = await same('SCRIPT', 'EXISTS', ...[0, 1, 2, 3, 4].map((n) => sha1(source(n)).toUpperCase()));
    expect(found).toBe('*5\r\n:1\r\n:1\r\n:1\r\n:0\r\n:1\r\n');
  });

  test("a flush resets cjson's settings, but not the random numbers", async () => {
    const read = 'return show(cjson.encode_max_depth(), math.random())';
    await sameScript('cjson.encode_max_depth(7)');
    await sameScript(read);
    await same('SCRIPT', 'FLUSH');
    await sameScript(read);
  });
});

test('a script is compiled once, however long it is', () => {
  const { scripts } = connectEngine().engine.scripting;
  expect(scripts.sandbox).toBeUndefined();
  for (const source of ['return 1', `return 1 --${'x'.repeat(20_000)}`]) {
    expect(scripts.add(source, 'eval')).toBe(scripts.add(source, 'load'));
  }
});
