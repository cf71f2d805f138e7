import { describe, expect, test } from 'vitest';
import { readCases } from '../../support/recordings';
import { linesOf } from './linting';

describe.each(['lint.jsonl', 'reports.jsonl'])('%s', (file) => {
  test.each(readCases(file).filter(({ rule }) => rule))('$id', ({ rule, source, lines }) => {
    expect(linesOf(rule, source)).toEqual(lines);
  });
});
