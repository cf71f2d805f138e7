import { expect, test } from 'vitest';
import { plainText } from '../../client/display';

test('text cannot become a link or an icon', () => {
  expect(plainText('[a](command:x) $(bug)')).not.toMatch(/\]\(|\$\(/);
});
