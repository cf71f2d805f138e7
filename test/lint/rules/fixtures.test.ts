import { expect, test } from 'vitest';
import { FIXTURES } from './fixtures';
import { linesOf } from './linting';

test.each(FIXTURES)('$rule: $name', ({ rule, source, lines }) => {
  expect(linesOf(rule, source)).toEqual(lines);
});
