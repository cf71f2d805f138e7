import { availableParallelism } from 'node:os';

/** By default the optimizer takes more CPU than the lint that it speeds up. These turn off its slowest passes. */
const FLAGS = [
  '--max-inlined-bytecode-size-cumulative=100',
  '--no-turbo-loop-peeling',
  '--no-turbo-escape',
  '--no-turbo-load-elimination',
  '--no-turbo-inline-array-builtins',
  '--semi-space-growth-factor=16',
  // Otherwise, what survives the first few scripts makes V8 put every later analysis in its old heap.
  '--no-allocation-site-pretenuring',
  // Otherwise, a full collection runs between the last line of output and the exit.
  '--no-incremental-marking-task',
];

/** By V8's major version, as in Node 20 and 22. V8 prints an error for a flag that it does not know. */
type FlagsByVersion = Record<number, string[] | undefined>;

const FOR_LONG_RUNS: FlagsByVersion = {
  11: [...FLAGS, '--interrupt-budget=200000'],
  12: [...FLAGS, '--concurrent-turbofan-max-threads=1'],
};

/** With fewer cores, V8's own threads take their time from two busy ones, unless they are held back. */
const ENOUGH_CORES = 4;
const FOR_FEW_CORES: FlagsByVersion = {
  11: ['--interrupt-budget=1000000', '--no-parallel-scavenge', '--no-incremental-marking'],
};

const version = Number.parseInt(process.versions.v8, 10);

/** Bundles that are loaded afterwards cannot use their code caches. Electron's V8 is left as it is set up. */
function setFlags(flags: string[] | undefined): void {
  if (!flags || process.versions.electron || process.env.REDIS_LUA_WRITE_CODE_CACHE) return;
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  for (const flag of flags) setFlagsFromString(flag);
}

export function tuneV8(): void {
  setFlags(FOR_LONG_RUNS[version]);
}

export function gainsBySecondThread(): boolean {
  return availableParallelism() >= (FOR_FEW_CORES[version] ? 2 : ENOUGH_CORES);
}

export function tuneV8ForTwoThreads(): void {
  tuneV8();
  if (availableParallelism() < ENOUGH_CORES) setFlags(FOR_FEW_CORES[version]);
}
