import type { BinaryExpression, Expression, Node, ReturnStatement } from 'luaparse';
import type { Bytes } from '../core/bytes';
import type { Command } from '../core/catalog/catalog';
import type { LuaReply } from '../core/catalog/lua-reply';
import type { ArgumentMatch } from '../core/catalog/match-arguments';
import type { Protocol } from '../core/reply';
import type { Attempt, Operand, Table, Value, Values } from './value';

/** An argument of `redis.call`, with the bytes that Redis gets where they are known. */
export interface Word extends Operand {
  text?: Bytes;
}

export interface CommandUse {
  /** The `redis.call`, or the call of a wrapper that was given the command's name. */
  node: Expression;
  /** The `redis.call` itself. */
  call: Expression;
  words: Word[];
  /** Any number of further words. */
  rest?: Operand;
  restMayBeEmpty: boolean;
  command?: Command;
  match?: ArgumentMatch;
  /** Where its keys are among `words`, with `rest` as one more. */
  keyPositions?: number[];
  /** Identifies its first key, as a reply's origin does. */
  key?: string;
  reply: LuaReply;
  protocol?: Protocol;
  /** It runs under `no-writes`. */
  readOnly: boolean;
}

export interface ConditionUse extends Operand {
  /** The outermost `and`, `or` or `not` around it. */
  whole: Expression;
  /** In `value or fallback`, outside any condition. */
  fallback?: Expression;
}

export interface ComparisonUse {
  node: BinaryExpression;
  left: Operand;
  right: Operand;
  whole: Expression;
}

/** A value given to an operator or to one of the sandbox's functions. */
export interface OperationUse extends Operand {
  /** `arithmetic`, `..`, `#`, `ordering`, `indexing`, `method`, `key`, `argument`, or a name such as `cjson.decode`. */
  operation: string;
  /** It is the result of a `redis.pcall` that nothing has checked yet. */
  unchecked: boolean;
}

export interface IndexUse {
  node: Expression;
  base: Operand;
  key: Operand;
}

/** What a value holds at one moment. */
export interface Contents {
  value: Value;
  /** Under constant keys, and then, with no key, whatever else was stored. */
  entries: { key?: Bytes | number; contents: Contents }[];
  /** It has string keys that are not known. */
  keyed: boolean;
  /** All of its number keys are in `entries`. */
  closed: boolean;
}

/** A `return` that ends the script, or a registered function. */
export interface ResultUse {
  node: ReturnStatement;
  values: Values;
  /** One for each table that the first value may be. */
  contents: Contents[];
}

export type Phase = 'script' | 'load' | 'callback' | 'uncalled';

export interface ApiUse {
  node: Expression;
  /** As written, so perhaps one that the sandbox lacks. */
  name: string;
  phase: Phase;
}

export interface Registration {
  node: Expression;
  name: Operand;
  callback: Value;
  flags: Value[];
  /** The tables that the callback is given. */
  keys?: Table;
  args?: Table;
}

/**
 * Each place where a value is used, in the order of evaluation. A place in a local function is listed once for each
 * call of that function.
 */
export interface Uses {
  command: CommandUse[];
  condition: ConditionUse[];
  comparison: ComparisonUse[];
  operation: OperationUse[];
  index: IndexUse[];
  /** The first read of each constant, positive index of KEYS or ARGV, or of a function's keys or arguments. */
  inputs: Map<Table, Map<number, IndexUse>>;
  result: ResultUse[];
  /** What `cjson.encode` and `table.concat` turn into text. */
  encoded: { node: Expression; api: string; contents: Contents[] }[];
  pairs: { node: Expression; table: Operand }[];
  unboundedUnpack: Operand[];
  truncatedUnpack: Expression[];
  /** A `redis.pcall` whose result is thrown away, or spread over two names. */
  lostAttempt: { node: Node; attempt: Attempt; how: 'dropped' | 'paired' }[];
  api: ApiUse[];
  libraryWrite: { node: Node; library: string }[];
  registration: Registration[];
}

export function indicesRead({ uses }: { uses: Uses }, table: Table): Map<number, IndexUse> {
  return uses.inputs.get(table) ?? new Map();
}

export function noUses(): Uses {
  return {
    command: [],
    condition: [],
    comparison: [],
    operation: [],
    index: [],
    inputs: new Map(),
    result: [],
    encoded: [],
    pairs: [],
    unboundedUnpack: [],
    truncatedUnpack: [],
    lostAttempt: [],
    api: [],
    libraryWrite: [],
    registration: [],
  };
}
