import { statSync } from 'node:fs';

/** Fewer files, and fewer bytes, are done before V8's optimizer starts. */
const MANY_FILES = 30;
const MANY_BYTES = 50_000;

/** By default the optimizer takes more CPU than the lint that it speeds up. These leave out its dearest passes. */
const FLAGS = [
  '--max-inlined-bytecode-size-cumulative=100',
  '--no-turbo-loop-peeling',
  '--no-turbo-escape',
  '--no-turbo-load-elimination',
  '--no-turbo-inline-array-builtins',
  '--semi-space-growth-factor=16',
];

/** V8 prints an error for a flag that it does not know, so only the versions that were measured are tuned. */
const FLAGS_BY_NODE: Record<string, string[] | undefined> = {
  20: [...FLAGS, '--interrupt-budget=200000'],
  22: FLAGS,
};

/** Tunes V8 for checking these files once. Bundles that are loaded afterwards cannot use their code caches. */
export async function tuneV8For(files: string[]): Promise<void> {
  const flags = FLAGS_BY_NODE[Number.parseInt(process.versions.node, 10)];
  const addSize = (sum: number, file: string): number => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
  if (!flags || (files.length <= MANY_FILES && files.reduce(addSize, 0) <= MANY_BYTES)) return;
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of flags) setFlagsFromString(flag);
}
