import type { Bytes } from '../core/bytes';
import type { KeyChange } from '../core/key-snapshot';
import type { Reply } from '../core/reply';
import type { Script } from '../core/script/script';
import type { Location } from '../core/user-error';

export const DEFAULT_TIMEOUT_MS = 5000;
/** Node's timers hold no more. It is over 24 days. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** What a run may have read and still be saved as a case, which people read and keep in version control. */
export const MAX_SAVED_KEYS = 1000;
export const MAX_SAVED_BYTES = 256 * 1024;

/** A command to run before a script, and where the user wrote it. */
export interface SetupCommand {
  argv: Bytes[];
  location?: Location;
  /** The clock while it runs, where that is not the request's. */
  now?: number;
  /** An error reply does not end the run. */
  mayFail?: boolean;
}

/** What to run. A `script` beside a `sha` is sent where the target does not have it. */
export type Callee =
  | { kind: 'script'; script: Script }
  | { kind: 'sha'; sha: string; script?: Script }
  | { kind: 'function'; name: Bytes; script?: Script };

export interface RunRequest {
  callee: Callee;
  keys: Bytes[];
  args: Bytes[];
  /** A live target refuses these, and `now`. */
  setup?: SetupCommand[];
  /** Fixes the clock, in Unix milliseconds. */
  now?: number;
  /** Fixes the engine's choices in SPOP, RANDOMKEY and the like. */
  seed?: number;
  /** An earlier request loaded this Function library, whose variables must stay. */
  keepLibrary?: boolean;
  timeoutMs?: number;
  /** Asks for `calls` and `changes`, where the target can know them. */
  trace?: boolean;
  /** With `trace`, also asks for `start`. */
  saveable?: boolean;
  /** The server that the project writes for. Only the engine heeds it. */
  flavor?: 'redis' | 'valkey';
}

/** `line` is a line of the script's bytes. */
export interface TracedCall {
  argv: Bytes[];
  reply: Reply;
  line: number;
}

export interface LogLine {
  level: number | 'debug';
  message: Bytes;
  line: number;
}

export interface RunResult {
  /** As a RESP2 client gets it. A script's failure is an error reply, which names its line. */
  reply: Reply;
  elapsedMs: number;
  logs: LogLine[];
  calls?: TracedCall[];
  changes?: KeyChange[];
  /** What the run began with. `setup` rebuilds the keys that it read, and is missing where they are too much. */
  start?: { now: number; db: number; setup?: Bytes[][] };
  /** What else the user should know, such as that earlier writes stay, or that a long trace was cut. */
  notes: string[];
}

/** Where scripts run. A method throws a `UserError` where it could not do its job; an error reply is a result. */
export interface Target {
  readonly kind: 'embedded' | 'live' | 'dry-run';
  /** For people. It never holds a password. */
  readonly label: string;
  run(request: RunRequest): Promise<RunResult>;
  /** SCRIPT LOAD, or FUNCTION LOAD REPLACE for a library. The reply is its SHA1, its name, or an error. */
  load(script: Script): Promise<Reply>;
  /** Any one command, such as SCRIPT EXISTS. */
  send(argv: Bytes[]): Promise<Reply>;
  /** SCRIPT KILL or FUNCTION KILL, which reaches the target while a run is under way. */
  kill(): Promise<Reply>;
  close(): Promise<void>;
}
