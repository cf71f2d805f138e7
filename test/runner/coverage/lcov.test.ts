import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatLcov, parseLcov } from '../../../runner/coverage/lcov';
import { runs } from '../../support/runs';

test('what is written is read back, with any line end', () => {
  const line = fc.integer({ min: 1, max: 50 });
  const record = fc.record({
    file: fc.constantFrom('a.lua', 'dir/é b.lua', 'C:\\x\\Lock.java'),
    lines: fc.uniqueArray(fc.record({ line, hits: fc.nat() }), { selector: (entry) => entry.line }),
    branches: fc.uniqueArray(
      fc.record({ line, block: fc.nat(3), branch: fc.nat(1), hits: fc.option(fc.nat(), { nil: undefined }) }),
      {
        selector: (entry) => `${entry.line} ${entry.block} ${entry.branch}`,
      },
    ),
  });
  const records = fc.uniqueArray(record, { minLength: 1, selector: ({ file }) => file });
  fc.assert(
    fc.property(records, fc.constantFrom('\n', '\r\n'), (written, end) => {
      expect(parseLcov(formatLcov(written).replaceAll('\n', end), 'lcov.info')).toEqual(written);
    }),
    runs(50),
  );
});

test("the records of one file are summed, and other tools' fields passed over", () => {
  const text =
    'SF:a.lua\nFN:1,f\nDA:1,2,abc\nBRDA:1,0,0,-\nend_of_record\nSF:a.lua\nDA:1,3\nBRDA:1,0,0,4\nend_of_record';
  expect(parseLcov(text, 'lcov.info')).toEqual([
    { file: 'a.lua', lines: [{ line: 1, hits: 5 }], branches: [{ line: 1, block: 0, branch: 0, hits: 4 }] },
  ]);
});

test('other text is refused by name', () => {
  expect(() => parseLcov('{}', 'x.json')).toThrow('x.json is not an LCOV file');
  expect(() => parseLcov('SF:a\nDA:1', 'x')).toThrow(expect.objectContaining({ location: { file: 'x', line: 2 } }));
});
