/** One job, done by us and by its peers in the same run. */
export interface Comparison {
  job: string;
  /** `ms` unless given. Less is always better. */
  unit?: string;
  ours: number;
  peers: Record<string, number>;
}

export function median(samples: number[]): number {
  return samples.toSorted((a, b) => a - b)[samples.length >> 1];
}

/** The median time of each job in milliseconds. The jobs take turns, so that noise falls on all alike. */
export async function timeInTurns<Name extends string>(
  jobs: Record<Name, () => unknown>,
  rounds: number,
): Promise<Record<Name, number>> {
  const names = Object.keys(jobs) as Name[];
  const samples = names.map((): number[] => []);
  // Round 0 warms up.
  for (let round = 0; round <= rounds; round++) {
    for (const [at, name] of names.entries()) {
      const start = performance.now();
      await jobs[name]();
      if (round > 0) samples[at].push(performance.now() - start);
    }
  }
  return Object.fromEntries(names.map((name, at) => [name, median(samples[at])])) as Record<Name, number>;
}
