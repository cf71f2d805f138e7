import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatCommand, splitWords } from '../../core/quoting';
import { anyBytes } from '../support/bytes';
import { runs } from '../support/runs';

test.each([
  ['  SET\tk  v ', ['SET', 'k', 'v']],
  ['SET k ""', ['SET', 'k', '']],
  [String.raw`"a\x41\n\q\"" 'b\n\'c'`, ['aA\nq"', "b\\n'c"]],
  ['pre"fix ed"', ['prefix ed']],
  ['"open', undefined],
  ["'a'b", undefined],
])('splits %j as redis-cli does', (line, words) => {
  expect(splitWords(line)).toEqual(words);
});

test('a formatted command reads back the same', () => {
  fc.assert(
    fc.property(fc.array(anyBytes), (argv) => {
      expect(splitWords(formatCommand(argv))).toEqual(argv);
    }),
    runs(500),
  );
});
