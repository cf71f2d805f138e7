import { describe, expect, test } from 'vitest';
import { readCases } from '../../support/recordings';
import { expectLabels, linesOf } from './linting';

describe.each(['lint.jsonl', 'reports.jsonl'])('%s', (file) => {
  test.each(readCases(file).filter(({ rule }) => rule))('$id', expectLabels);
});

test.each(readCases('mistakes.jsonl'))('$id', ({ rule, buggy, fixed, also }) => {
  expect(linesOf(rule, buggy)).not.toEqual([]);
  expectLabels({ rule, source: fixed, lines: [], also });
});
