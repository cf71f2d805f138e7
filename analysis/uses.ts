import type { BinaryExpression, Expression, Node, ReturnStatement } from 'luaparse';
import type { Bytes } from '../core/bytes';
import type { Command } from '../core/catalog/catalog';
import type { KeyRoles } from '../core/catalog/key-roles';
import type { LuaReply } from '../core/catalog/lua-reply';
import type { ArgumentMatch } from '../core/catalog/match-arguments';
import type { Call } from '../core/lua/syntax-tree';
import type { Protocol } from '../core/reply';
import type { Variable } from './bindings';
import type { Block, Loop, Place } from './blocks';
import type { Fact, Operand, PcallResult, Table, Value, Values } from './value';

/** An argument of `redis.call`, with the bytes that Redis gets where they are known. */
export interface Word extends Operand {
  text?: Bytes;
}

export interface CommandUse extends Place {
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
  roles?: KeyRoles;
  /** The identity of each of `roles.keys`. */
  keys: string[];
  reply: LuaReply;
  /** Its reply as a value. */
  value: Value;
  /** Proven where its reply shows that it found nothing, or changed nothing. */
  nothing: Fact;
  /** The earlier command whose reply shows that its first key was missing then. */
  foundMissingBy?: CommandUse;
  /** Its first key is known to exist. */
  keyExists: boolean;
  isReachable: boolean;
  /** Differs between two uses where a call that was not followed may have run other commands. */
  epoch: number;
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
  block: Block;
}

/** A value given to an operator or to one of the sandbox's functions. */
interface OperationUse extends Operand {
  /** `arithmetic`, `..`, `#`, `ordering`, `indexing`, `method`, `key`, `argument`, or a name such as `cjson.decode`. */
  operation: string;
  /** It is the result of a `redis.pcall` that nothing has checked yet. */
  unchecked: boolean;
}

export interface IndexUse {
  node: Expression;
  base: Operand;
  key: Operand;
  block: Block;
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
  /** The loop that fills it at its own index, but not in every round. */
  skippedBy?: Loop;
}

/** A `return` that ends the script, or a registered function. */
export interface ResultUse {
  node: ReturnStatement;
  values: Values;
  /** One for each table that the first value may be. */
  contents: Contents[];
}

/** A call of one of the sandbox's functions, other than `redis.call` and `redis.pcall`. */
export interface ApiCall extends Place {
  node: Call;
  api: string;
  /** With the string itself first, where it is called as a method. */
  args: Values;
}

/** An error that the script raises or returns. */
export interface ErrorUse extends Place {
  node: Node;
  /** The writes just before it whose replies show that they changed nothing. */
  idleWrites: CommandUse[];
}

export type Phase = 'script' | 'load' | 'callback' | 'uncalled';

interface ApiUse {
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
  lostPcall: { node: Node; pcallResult: PcallResult; how: 'dropped' | 'paired' }[];
  api: ApiUse[];
  apiCall: ApiCall[];
  error: ErrorUse[];
  /** Each value that a variable is given. */
  naming: { variable: Variable; value: Value }[];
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
    lostPcall: [],
    api: [],
    apiCall: [],
    error: [],
    naming: [],
    libraryWrite: [],
    registration: [],
  };
}
