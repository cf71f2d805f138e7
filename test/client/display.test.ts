import { expect, test } from 'vitest';
import { literal } from '../../client/display';

test('text cannot become a link or an icon', () => {
  expect(literal('[a](command:x) $(bug)')).not.toMatch(/\]\(|\$\(/);
});
