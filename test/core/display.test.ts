import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toBytes } from '../../core/bytes';
import { count, describeKey, showBytes, showDuration, showWord } from '../../core/display';
import { splitWords } from '../../core/quoting';
import { runs } from '../support/runs';

test('UTF-8 stays readable, and other bytes and invisible characters are escaped', () => {
  expect(showBytes(toBytes('é "😀"\n'))).toBe('"é \\"😀\\"\\n"');
  expect(showBytes('\xff\x00')).toBe('"\\xff\\x00"');
  expect(showBytes(toBytes('a\u202e\u00a0'))).toBe('"a\\xe2\\x80\\xae\\xc2\\xa0"');
});

test('a count groups its digits as English does', () => {
  expect([count(1, 'key'), count(0, 'entry'), count(1000, 'key')]).toEqual(['1 key', '0 entries', '1,000 keys']);
  fc.assert(
    fc.property(fc.integer({ min: 2 }), (number) => count(number, 'key') === `${number.toLocaleString('en')} keys`),
    runs(200),
  );
});

test('a long value is cut between characters, and gives its size', () => {
  expect(showBytes(toBytes('😀😀😀'), 7)).toBe('"😀"… (12 bytes)');
});

test('a shown word reads back as the same bytes', () => {
  const bytes = fc.oneof(
    fc.string({ unit: 'binary' }).map(toBytes),
    fc.uint8Array().map((array) => String.fromCharCode(...array)),
  );
  fc.assert(
    fc.property(bytes, (word) => void expect(splitWords(toBytes(showWord(word)))).toEqual([word])),
    runs(300),
  );
});

test.each([
  [0.0412, '0.041 ms'],
  [999, '999 ms'],
  [60_000, '60 s'],
  [7_200_000, '2 h'],
])('%d ms is shown as %s', (ms, text) => expect(showDuration(ms)).toBe(text));

test('a key is described by type, size and expiry', () => {
  expect(describeKey({ type: 'stream', size: 2, ttl: 5000, rows: [], partial: false })).toBe(
    'stream, 2 entries, expires in 5 s',
  );
});
