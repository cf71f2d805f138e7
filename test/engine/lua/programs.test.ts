import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { lacks } from '../../support/programs';
import { FUZZ_SCALE } from '../../support/runs';
import { useSameReplies } from '../../support/script-comparison';
import { generateProgram } from './program-generator';

describe.skipIf(lacks('redis'))('whole programs answer as on real Redis', () => {
  const { same } = useSameReplies();

  test.each([
    ['that run a few times', 3, 60],
    ['that get hot on the way', 1000, 2],
  ])('%s', (_, turns, runs) =>
    fc.assert(
      fc.asyncProperty(fc.noBias(fc.noShrink(fc.nat())), async (seed) => {
        const program = generateProgram(seed, turns);
        expect(await same('EVAL', program, '1', 'counter'), program).toMatch(/^\*3/);
      }),
      { numRuns: runs * FUZZ_SCALE },
    ),
  );
});
