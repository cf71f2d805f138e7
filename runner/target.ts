import type { Bytes } from '../core/bytes';
import type { SavedCheck } from '../core/cases/write-case';
import type { ServerKind } from '../core/dialect/releases';
import type { KeyChange } from '../core/key-snapshot';
import type { Profile } from '../core/profile/profile';
import type { Reply } from '../core/reply';
import type { Script } from '../core/script/script';
import type { Location } from '../core/user-error';
import { UserError } from '../core/user-error';
import type { CarriedState } from '../engine/scripting/scripting';
import type { Settings } from '../engine/settings';
import type { StopReason } from '../engine/watchdog';
import type { CopiedKey } from './keys/key-copy';
import type { ServerAddress } from './live/server-address';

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
}

/** What to run. A `script` beside a `sha` is sent where the target does not have it. */
export type Callee =
  | { kind: 'script'; script: Script }
  | { kind: 'sha'; sha: string; script?: Script }
  | { kind: 'function'; name: Bytes; script?: Script };

export interface Call {
  callee: Callee;
  keys: Bytes[];
  args: Bytes[];
  /** The server that the engine acts as. A live server ignores it. */
  serverKind?: ServerKind;
}

/** What a session takes. A `setup` command must succeed, while any reply to a `command` is a result. */
export type Step =
  (SetupCommand & { kind: 'setup' | 'command' }) | (Call & { kind: 'call' }) | { kind: 'advance'; ms: number };

export interface RunRequest extends Call {
  /** A live target refuses these, `before` and `now`. If one fails, those before it are undone. */
  setup?: SetupCommand[];
  /** The steps of a case that come before this call, and after `setup`. */
  before?: Step[];
  /** Fixes the clock, in Unix milliseconds. */
  now?: number;
  /** Fixes the engine's choices in SPOP, RANDOMKEY and the like. */
  seed?: number;
  timeoutMs?: number;
  /** The library may drop functions that a live server's copy has. */
  replace?: boolean;
  /** Asks for `calls` and `changes`, where the target can know them. */
  trace?: boolean;
  /** Asks for `profile`, where the target can know it. */
  profile?: boolean;
  /** How many rows `changes` may hold in all, where the usual few for each key are not enough. */
  maxRows?: number;
  /** With `trace`, also asks for `start`, and lets the run be replayed. */
  saveable?: boolean;
}

/** All that a request does before its own call. */
export function earlierSteps({ setup = [], before = [] }: Pick<RunRequest, 'setup' | 'before'>): Step[] {
  return [...setup.map((command): Step => ({ ...command, kind: 'setup' })), ...before];
}

/** A request's calls, in order. */
export function callsIn(request: RunRequest): Call[] {
  return [...(request.before ?? []).filter((step) => step.kind === 'call'), request];
}

/** A line of a script's bytes, and the offset in them where the running statement starts. */
export interface CodePosition {
  line: number;
  offset?: number;
}

export interface TracedCall extends CodePosition {
  argv: Bytes[];
  reply: Reply;
}

export interface LogLine extends CodePosition {
  level: number | 'debug';
  message: Bytes;
}

export interface StepResult {
  /** As a RESP2 client gets it. A script's failure is an error reply, which names its line. */
  reply: Reply;
  /** What the script would cost Redis. Missing where it never started. */
  profile?: Profile;
  /** Where the statement starts at which the script failed. A live server tells only the line. */
  errorOffset?: number;
  /** Set where the reply is an error of the engine's own, which a server would not give. */
  stopped?: StopReason;
  /** The error for the first thing that the engine does not implement, even where the script caught it. */
  unsupported?: Bytes;
  /** The target did not have the SHA1, so it got the source. */
  sentSource?: boolean;
}

export const SENT_SOURCE = 'No script with this SHA1 was loaded there, so its source was sent with EVAL.';

export interface RunResult extends StepResult {
  elapsedMs: number;
  logs: LogLine[];
  calls?: TracedCall[];
  changes?: KeyChange[];
  /** What the run began with. `setup` rebuilds the keys that it read, and is missing where they are too much. */
  start?: { now: number; db: number; setup?: Bytes[][]; id?: number };
  /** From a dry run: the first thing that the server would refuse in a real run. `notes` says it too. */
  refusal?: { reason: string; location?: Location };
  /** With `start`: what a case must find afterwards. Missing where the run was stopped, or wrote too much. */
  checks?: SavedCheck[];
  /** The results of the calls in `before`. */
  earlier?: RunResult[];
  /** What else the user should know, such as that earlier writes stay, or that a long trace was cut. */
  notes: string[];
}

/** All that it takes to make a run's call again with the same result. */
export interface Replay {
  /** With the run's clock and seed, and no setup: that is in the keys. */
  request: RunRequest;
  keys: CopiedKey[];
  state: { db: number; settings: Settings; scripts: CarriedState };
}

/** Where scripts run. A method throws a `UserError` where it could not do its job; an error reply is a result. */
export interface Target {
  readonly kind: 'embedded' | 'live' | 'dry-run';
  /** For people. It never holds a password. */
  readonly label: string;
  run(request: RunRequest): Promise<RunResult>;
  /** For the last run, if that was saveable and not stopped at the memory limit. A live target cannot do it. */
  replay?(result: RunResult): Promise<Replay>;
  /** SCRIPT LOAD, or FUNCTION LOAD REPLACE for a library. The reply is its SHA1, its name, or an error. */
  load(script: Script, replace?: RunRequest['replace']): Promise<Reply>;
  /** Any one command, such as SCRIPT EXISTS. */
  send(argv: Bytes[]): Promise<Reply>;
  /** SCRIPT KILL or FUNCTION KILL, which reaches the target while a run is under way. */
  kill(): Promise<Reply>;
  close(): Promise<void>;
}

/** A library was not loaded, as that takes functions from a live server. The editor asks; the CLI names its option. */
export class NeedsReplace extends UserError {
  /** `loss` is a whole sentence. */
  constructor(readonly loss: string) {
    super(`${loss} Nothing was loaded. To replace the library all the same, add --replace`);
  }
}

/** Checks a field, as each bundle has its own copy of the class. */
export function needsReplace(error: unknown): error is NeedsReplace {
  return error instanceof Error && 'loss' in error;
}

/** Each kind is a bundle of its own, which is loaded only now. */
export async function connect(kind: 'live' | 'dry-run', address: ServerAddress): Promise<Target> {
  if (kind === 'live') return (await import('./live/live-target')).connectLive(address);
  return (await import('./dry-run/dry-run-target')).connectDryRun(address);
}
