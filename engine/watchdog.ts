/** Why the engine ended a script or command that a server would have let go on. */
export type StopReason = 'time-limit' | 'memory-limit' | 'too-large' | 'killed' | 'server-data';

/** Ends the running script or command. Nothing in Lua can catch it; the keys stay as they are. */
export class Abort {
  /** `text` is the error reply, starting with its code. A script adds its name and line. */
  constructor(
    readonly text: string,
    readonly reason: StopReason = 'too-large',
  ) {}
}

export const NOT_BUSY = 'NOTBUSY No scripts in execution right now.';
export const ENGINE_IS_FULL = 'OOM the keys have filled the memory limit of the embedded engine';
export const SCRIPT_KILLED = 'ERR Script killed by user with SCRIPT KILL...';

/** The engine's only link to limits and to other threads. Both methods may throw an `Abort`. */
export interface Watchdog {
  /** Called about every few thousand steps of any work that may be long. */
  poll(): void;
  /** Called before an allocation that may be large. It is cheap for small sizes. */
  reserve(bytes: number): void;
  /** Whether memory is used up, so that a client's command that may add to the keys is refused. */
  isFull?(keyspace: { readonly size: number }): boolean;
}

export const NO_LIMITS: Watchdog = { poll() {}, reserve() {} };
