import { type TransferListItem, Worker } from 'node:worker_threads';
import { bundlePath } from '../../core/bundle-path';

/** Keys and Lua values together. With garbage and a growing table's copy, the process stays under 1.5 GB. */
export const MEMORY_LIMIT_MB = 640;

/** The last resort, for growth that no poll sees. V8 then ends the worker, and not the process. */
const HEAP_LIMIT_MB = 1200;

/** How long past its limit a worker may stay silent. A collection of a full heap takes seconds on a busy machine. */
export const GRACE_MS = 20_000;

/** Starts a bundle that runs an engine. */
export function spawnEngineThread(bundle: string, workerData: unknown, transferList: TransferListItem[] = []): Worker {
  return new Worker(bundlePath('thread'), {
    argv: [bundle],
    workerData,
    transferList,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB },
  });
}

/** Why an engine's thread died, for its user. */
export function describeCrash(error: Error): string {
  const outOfMemory = (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY';
  const cause = outOfMemory ? `ran past its memory limit of ${MEMORY_LIMIT_MB} MB` : `failed (${error.message})`;
  return `the embedded engine ${cause}, and its keys were lost`;
}
