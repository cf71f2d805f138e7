import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import type { Profiler } from '../profile/profiler';

/** One EVAL, EVALSHA or FCALL. */
export interface ScriptRun {
  /** The script, or the whole library of a Function, with its shebang. */
  source: Bytes;
  sha: string;
  functionName?: Bytes;
  keys: Bytes[];
  args: Bytes[];
  /** Whether it has called a write command, after which SCRIPT KILL is refused. */
  wrote: boolean;
  /** Once it has failed or was stopped: where the statement starts at which that happened. */
  errorOffset: number | undefined;
}

/**
 * Follows scripts as they run: for traces, coverage, BUSY and the debugger. Lines are those of `source`, and an offset
 * is where a statement starts in it.
 */
export interface ScriptObserver {
  started?(run: ScriptRun): void;
  /** Before each `redis.call` or `redis.pcall` whose arguments are valid. */
  calling?(argv: Bytes[]): void;
  /** After it, with the reply in the protocol that the script has set. */
  called?(argv: Bytes[], reply: Reply, line: number, offset?: number): void;
  /** `level` is that of `redis.log`, from 0 to 3, or `debug` for `redis.debug`. */
  logged?(level: number | 'debug', message: Bytes, line: number, offset?: number): void;
  /** `redis.breakpoint()` was called. */
  breakpoint?(): void;
  /** Before a script or a library's own code runs: where to count its instructions. See `mapCode`. */
  counts?(source: Bytes, sha: string): Float64Array | undefined;
  /** Counts what each run would cost Redis. */
  profiler?: Profiler;
  ended?(reply: Reply, run: ScriptRun): void;
}
