import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RankedTree } from '../../../engine/values/ranked-tree';

const ascending = (a: number, b: number) => a - b;

test('agrees with a sorted array as runs of items come and go', () => {
  const run = fc.record({
    add: fc.boolean(),
    from: fc.nat(9000),
    count: fc.nat(6000),
    step: fc.constantFrom(1, -1, 7),
  });
  fc.assert(
    fc.property(fc.array(run), fc.nat(9000), (runs, probe) => {
      const tree = new RankedTree(ascending);
      const model = new Set(Array.from({ length: probe }, (_, at) => 2 * at));
      tree.load([...model]);
      for (const { add, from, count, step } of runs) {
        for (let at = 0, item = from; at < count; at++, item += step) {
          if (add && !model.has(item)) tree.insert(item);
          if (!add && model.has(item)) tree.delete(item);
          model[add ? 'add' : 'delete'](item);
        }
      }
      const items = [...model].sort(ascending);
      expect([...tree.from(0)].join()).toBe(items.join());
      expect(tree.slice(probe, probe + 100)).toEqual(items.slice(probe, probe + 100));
      expect(tree.countWhile((item) => item < probe)).toBe(items.filter((item) => item < probe).length);
    }),
    { numRuns: 40 },
  );
});

test('makes a logarithmic number of comparisons', () => {
  let comparisons = 0;
  const tree = new RankedTree<number>((a, b) => {
    comparisons++;
    return a - b;
  });
  for (let item = 0; item < 100_000; item++) tree.insert(item);
  comparisons = 0;
  tree.delete(54_321);
  tree.insert(54_321);
  expect(comparisons).toBeLessThan(50);
});

test('a clone does not follow the original', () => {
  const tree = new RankedTree(ascending);
  for (let item = 0; item < 200; item++) tree.insert(item);
  const copy = tree.clone();
  tree.delete(0);
  expect([copy.size, copy.at(0), tree.at(0)]).toEqual([200, 0, 1]);
});
