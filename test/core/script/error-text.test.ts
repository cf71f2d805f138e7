import { expect, test } from 'vitest';
import { readMention, whyNoMention } from '../../../core/script/error-text';

const SHA = 'e0e1f9fabfc9d4800c877a703b823ac0578ff8db';

test.each([
  SHA.toUpperCase(),
  `ReplyError: ERR boom script: ${SHA}, on @user_script:3.`,
  `ERR Error running script (call to f_${SHA}): @user_script:3: boom`,
  `trace=${'a'.repeat(64)} evalsha ${SHA} ${SHA}`,
])('finds the SHA in %s', (text) => expect(readMention(text)?.shas).toEqual([SHA]));

test("finds a function's name, and nothing in other text", () => {
  expect(readMention('ERR boom script: take_one, on @user_function:7.')?.functionName).toBe('take_one');
  expect(readMention('ERR unknown command')).toBeUndefined();
});

test('explains an error of Valkey 9.1, which holds no SHA', () => {
  const error = 'ERR Unknown command called from script script: on @user_script:1.';
  expect(readMention(error)).toBeUndefined();
  expect(whyNoMention(error)).toMatch(/^Valkey 9.1 leaves the SHA1/);
  expect(whyNoMention('ERR unknown command')).toMatch(/holds no SHA1/);
});
