/** How often a property runs: `quick` times, or FUZZ_SCALE times that for a long search. */
export const runs = (quick: number) => ({ numRuns: quick * Number(process.env.FUZZ_SCALE ?? 1) });
