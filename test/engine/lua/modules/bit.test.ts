import fc from 'fast-check';
import { describe, test } from 'vitest';

import { luaNumber } from '../../../support/lua-values';
import { lacks } from '../../../support/programs';
import { runs } from '../../../support/runs';
import { lines, useSameReplies } from '../../../support/script-comparison';

const NAMES = 'tobit bnot band bor bxor lshift rshift arshift rol ror bswap tohex'.split(' ');

describe.skipIf(lacks('redis'))('bit beside Redis', () => {
  const { sameScript } = useSameReplies();

  test.each(
    lines(`
      return show(bit.tobit(1.5),bit.tobit(2.5),bit.tobit(2^53+2),bit.tobit(1e100),bit.tobit(1/0),bit.tobit(0/0),bit.tobit('0x10'),bit.tohex(255,0),bit.tohex(255,-20),bit.tohex(255,3))
      return bit.band()
      return bit.band(1,'x',{})
      return bit.tohex(1,nil)
      return bit.lshift(1)
      return bit.tohex(65535, -2147483648)
      return show(bit)
    `),
  )('answers as Redis does to: %s', (code) => sameScript(code));

  test('computes alike on any numbers', () =>
    fc.assert(
      fc.asyncProperty(fc.array(luaNumber, { minLength: 1, maxLength: 3 }), (numbers) =>
        sameScript(`return {${NAMES.map((name) => `show(pcall(bit.${name}, ${numbers}))`)}}`),
      ),
      runs(300),
    ));
});
