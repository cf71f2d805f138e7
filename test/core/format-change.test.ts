import { expect, test } from 'vitest';
import { formatChange } from '../../core/format-change';
import type { KeySnapshot } from '../../core/key-snapshot';

function holding(type: KeySnapshot['type'], values: string[], more = {}): KeySnapshot {
  return {
    type,
    size: values.length,
    rows: values.map((value) => ({ value, differs: true })),
    partial: false,
    ...more,
  };
}

const change = (before: KeySnapshot, after: KeySnapshot, db = 0) => formatChange({ db, key: 'k', before, after });

test('shows a change of type, or of the TTL alone', () => {
  expect(change(holding('set', ['a']), holding('string', ['b']), 2)).toEqual([
    'changed k in database 2 (set -> string)',
    '  - "a"',
    '  + "b"',
  ]);
  expect(change(holding('set', [], { ttl: 5 }), holding('set', []))).toEqual(['changed k (set, TTL 5 ms -> none)']);
});

test('shows only the rows that differ', () => {
  const before = holding('list', [], { rows: [{ value: 'a' }, { value: 'b', differs: true }] });
  expect(change(before, holding('list', [], { rows: [{ value: 'a' }] }))).toEqual(['changed k (list)', '  - "b"']);
});

test('shows long strings from where they differ', () => {
  const [start, context] = ['x'.repeat(1000), 'x'.repeat(20)];
  expect(change(holding('string', [`${start}a`]), holding('string', [`${start}b`]))).toEqual([
    'changed k (string, shown from byte 980)',
    `  - "${context}a"`,
    `  + "${context}b"`,
  ]);
});
