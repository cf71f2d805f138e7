/** FUZZ_SCALE=50 makes each random search that much longer. */
export const FUZZ_SCALE = Number(process.env.FUZZ_SCALE ?? 1);

/** How often a property runs: `quick` times, unless the search is longer. */
export const runs = (quick: number) => ({ numRuns: quick * FUZZ_SCALE });
