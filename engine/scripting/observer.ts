import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';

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
}

/** Follows scripts as they run: for traces, coverage, BUSY and the debugger. Lines are those of `source`. */
export interface ScriptObserver {
  started?(run: ScriptRun): void;
  /** Before a library's own code runs, in FUNCTION LOAD. If this is set, `line` follows that code too. */
  loading?(source: Bytes): void;
  /** Before each `redis.call` or `redis.pcall` whose arguments are valid. */
  calling?(argv: Bytes[]): void;
  /** After it, with the reply in the protocol that the script has set. */
  called?(argv: Bytes[], reply: Reply, line: number): void;
  /** `level` is that of `redis.log`, from 0 to 3, or `debug` for `redis.debug`. */
  logged?(level: number | 'debug', message: Bytes, line: number): void;
  /** `redis.breakpoint()` was called. */
  breakpoint?(): void;
  /** Before each line that runs. Scripts run slower while this is set. */
  line?(line: number): void;
  /** Before a script or a library's own code runs: where to count its instructions. See `mapCode`. */
  counts?(source: Bytes, sha: string): Float64Array | undefined;
  ended?(reply: Reply): void;
}
