// What passes between the adapter and the runtime's thread. The runtime knows scripts by SHA1, and places by their bytes.
import type { Bytes } from '../core/bytes';
import type { ServerReads } from '../runner/embedded/server-loader';
import type { Channel } from '../runner/thread/channel';

/** `offset` is where a statement starts. With a `line` too, the script is within that statement, on that line. */
export interface Place {
  sha: string;
  line?: number;
  offset?: number;
}

export interface HitCondition {
  operator: '==' | '>' | '>=' | '<' | '<=' | '%';
  count: number;
}

/** What a breakpoint of any kind does when it is reached. */
export interface Trigger {
  id: number;
  condition?: string;
  hitCondition?: HitCondition;
  /** Printed in place of a stop. Each `{expression}` in it is evaluated. */
  logMessage?: string;
}

export type TriggersBy<Key> = Map<Key, Trigger[]>;

/** The breakpoints that hold for every script. */
export interface GlobalBreakpoints {
  /** By the catalog's name of a command. */
  commands: TriggersBy<string>;
  keys: TriggersBy<Bytes>;
  uncaught: boolean;
  caught: boolean;
}

export type Movement = 'continue' | 'stepOver' | 'stepIn' | 'stepOut' | 'stepBack' | 'reverseContinue';

export interface Stop {
  reason: 'entry' | 'step' | 'pause' | 'breakpoint' | 'function breakpoint' | 'data breakpoint' | 'exception';
  description?: string;
  breakpointIds?: number[];
  error?: { text: string; caught: boolean };
}

export interface Output {
  /** `trace` is the debugger's own account, and `result` what the script logs or returns. */
  stream: 'trace' | 'result' | 'error';
  text: string;
  place?: Place;
  /** The adapter puts the script's name before the text. */
  isHeading?: boolean;
}

export type RuntimeEvent =
  /** A script is new to the runtime. It waits for `setLines` before it runs. */
  | { kind: 'script'; sha: string; source: Bytes }
  | { kind: 'stopped'; stop: Stop }
  | { kind: 'output'; output: Output }
  | { kind: 'finished'; failed: boolean }
  /** The session cannot go on. */
  | { kind: 'failed'; message: string };

export interface FrameSummary extends Place {
  name: string;
}

/** Something whose children can be listed. The counts are given where they should be asked for in pages. */
export interface Expandable {
  /** 0 where there are no children. It is valid until the script goes on. */
  reference: number;
  namedCount?: number;
  indexedCount?: number;
}

export interface ScopeSummary extends Expandable {
  name: 'Locals' | 'Upvalues' | 'Inputs' | 'Keyspace';
  /** Where the frame's function starts. */
  start?: Place;
}

export interface ShownValue extends Expandable {
  value: string;
  type: string;
}

export interface ShownVariable extends ShownValue {
  name: string;
  /** Lua that gives the value. */
  expression?: string;
  readOnly: boolean;
}

export interface PageRequest {
  filter?: 'named' | 'indexed';
  start?: number;
  count?: number;
}

/** Only the `console` may change anything. A `copy` is not cut short. */
export type Purpose = 'console' | 'watch' | 'hover' | 'copy';

export interface Completion {
  label: string;
  kind: 'variable' | 'field' | 'function' | 'module' | 'keyword' | 'value';
}

export type RuntimeChannel = Channel<RuntimeEvent, ServerReads>;
