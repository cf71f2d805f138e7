import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isUserError } from '../../core/user-error';
import { parseSetup, readSetupFile } from '../../runner/setup';
import { anyBytes } from '../support/bytes';
import { runs } from '../support/runs';

test.each(['\n', '\r\n', '\r'])('skips a BOM, comments and blank lines, with %j as the line end', (end) => {
  expect(parseSetup(['\xef\xbb\xbf# note', '', '  # more', 'SET k "a b" #1', ''].join(end), 'f')).toEqual([
    { argv: ['SET', 'k', 'a b', '#1'], location: { file: 'f', line: 4 } },
  ]);
});

test('names the cause and the line of what it cannot read', () => {
  expect(() => parseSetup('PING\nSET k "a', 'f')).toThrow(
    expect.objectContaining({ location: { file: 'f', line: 2 } }),
  );
  expect(() => parseSetup('\xff\xfeS\0', 'f')).toThrow('UTF-16');
  expect(() => readSetupFile('no-such.setup')).toThrow('no-such.setup');
});

test('any bytes give commands or a message', () => {
  const piece = fc.oneof(fc.constantFrom('"', "'", '\\', ' ', '\n', '#', '\\x'), anyBytes);
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        return parseSetup(pieces.join(''), 'f').every(({ argv }) => argv.length > 0);
      } catch (error) {
        return isUserError(error);
      }
    }),
    runs(1000),
  );
});
