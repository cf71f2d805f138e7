// What passes between a `Thread` and the `Channel` in its worker.
import type { MessagePort } from 'node:worker_threads';
import type { Location } from '../../core/user-error';

/** Keys and Lua values together. With garbage and a growing table's copy, the process stays under 1.5 GB. */
export const MEMORY_LIMIT_MB = 640;

export type Request = [id: number, method: string, args: unknown[]];
export type Answer = { id: number; value: unknown } | { id: number; refusal: string; location?: Location };

export type ArgumentsOf<Method> = Method extends (...args: infer Args) => unknown ? Args : never;
export type ResultOf<Method> = Method extends (...args: never) => infer Result ? Awaited<Result> : never;

export interface ThreadSetup {
  /** Memory that both threads share, with one number for each `SharedIndex`. */
  shared: Int32Array;
  /** For the worker's blocking calls, whose answers must not wait behind requests. */
  calls: MessagePort;
}

export const SharedIndex = {
  /** How many requests have been sent. A paused worker waits for this to change. */
  requests: 0,
  /** 1 once a blocking call has its answer. */
  answered: 1,
  /** 1 while the running script is to stop. */
  stop: 2,
  /** How far the worker has come with a job. It can still be read after a crash. */
  progress: 3,
};
