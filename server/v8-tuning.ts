import { statSync } from 'node:fs';

/** A smaller lint ends before V8's optimizer starts, so tuning that gains nothing. */
const MANY_FILES = 30;
const MANY_BYTES = 50_000;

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
const FLAGS_BY_VERSION: Record<number, string[] | undefined> = {
  11: [...FLAGS, '--interrupt-budget=200000'],
  12: FLAGS,
};

/** Bundles that are loaded afterwards cannot use their code caches. Electron's V8 is left as it is set up. */
export async function tuneV8(): Promise<void> {
  const flags = FLAGS_BY_VERSION[Number.parseInt(process.versions.v8, 10)];
  if (!flags || process.versions.electron) return;
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of flags) setFlagsFromString(flag);
}

/** Whether checking these files once takes long enough to gain by `tuneV8`. */
export function isWorthTuning(files: string[]): boolean {
  const addSize = (sum: number, file: string): number => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
  return files.length > MANY_FILES || files.reduce(addSize, 0) > MANY_BYTES;
}
