import type { Expression, FunctionDeclaration, Node } from 'luaparse';
import type { Bytes } from '../core/bytes';
import type { Call } from '../core/lua/syntax-tree';
import type { Bindings, FunctionNode, Variable } from './bindings';
import { join } from './join';
import type { KeyFacts } from './key-facts';
import type { Changes, Store } from './store';
import type { Phase, Uses } from './uses';
import {
  type Cell,
  type Closure,
  listOf,
  type Operand,
  settle,
  type Table,
  UNKNOWN,
  type Value,
  type Values,
} from './value';

/** One call of a function, or the run of the script itself. */
export interface Frame {
  node: FunctionNode;
  running: boolean;
  caller?: Frame;
  call?: Call;
  depth: number;
  varargs: Values;
  /** Whether what it returns goes to Redis. */
  replies: boolean;
  mark: number;
  /** Its returns so far, if a caller waits for them. */
  exits?: { values: Values; changes: Changes }[];
  loop?: { mark: number; exits: Changes[] };
}

/** The state of the analysis as it runs through a script. */
export interface Flow {
  readonly bytes: Bytes;
  readonly bindings: Bindings;
  readonly calls: Call[];
  readonly store: Store;
  readonly uses: Uses;
  readonly isHole: (node: Node) => boolean;
  /** What each expression and declaration may be, over all the times that it is reached. */
  readonly values?: Map<Node, Value>;
  readonly inputs: { KEYS: Table; ARGV: Table };
  readonly inputValues: { KEYS: Value; ARGV: Value };
  /** The tables of inputs that are used other than by constant index. */
  readonly ranged: Set<Table>;
  /** The value of each name that follows a dot. */
  readonly fieldNames: Map<string, Value>;
  readonly keyFacts: Map<string, KeyFacts>;
  /** The literal words of each HSET in the script. */
  hashWrites?: Map<Bytes, Set<Bytes>[]>;
  readonly protocol: Cell;
  readonly functions: Map<FunctionDeclaration, { closure: Closure; runs: number; checked: boolean }>;
  /** The bytes of function bodies that may still be followed, past each function's own share. */
  callBudget: number;
  frame: Frame;
  phase: Phase;
  readOnly: boolean;
  /** Code that is not reachable is still walked, but with no value known. */
  reachable: boolean;
  /** On the first pass over a loop, which only finds out what the loop changes. */
  rehearsing: boolean;
}

/** Like values, all frames have one shape. */
export function newFrame(
  node: FunctionNode,
  caller: Frame | undefined,
  varargs: Values,
  mark: number,
  { call, exits, replies }: Pick<Frame, 'call' | 'exits' | 'replies'>,
): Frame {
  const depth = caller ? caller.depth + 1 : 0;
  return { node, running: true, caller, call, depth, varargs, replies, mark, exits, loop: undefined };
}

export function textOf({ bytes }: { bytes: Bytes }, { range }: Node): Bytes {
  return bytes.slice(range[0], range[1]);
}

export function isRecording(flow: Flow): boolean {
  return flow.reachable && !flow.rehearsing;
}

export function note(flow: Flow, node: Node, value: Value): void {
  if (!flow.values || !isRecording(flow)) return;
  const earlier = flow.values.get(node);
  flow.values.set(node, earlier ? join(earlier, value) : value);
}

/** A declaration is not logged: no path outside the variable's scope can see it. */
export function declare(flow: Flow, variable: Variable, value: Value): void {
  const { cell } = variable;
  cell.value = value;
  cell.epoch = flow.store.epoch;
  if (variable.declaration) note(flow, variable.declaration, value);
}

/** `shared`: a call that was not followed may have written it. Functions are taken to stay put. */
export function readCell(flow: Flow, { value, epoch }: Cell, shared: boolean): Value {
  if (value.closure || value.api) return value;
  const isStale = !flow.reachable || flow.store.exhausted || (shared && epoch !== flow.store.epoch);
  return isStale ? UNKNOWN : settle(value);
}

/** Records that an operation needs this value. Had the value been missing, the script would have ended there. */
export function operate(flow: Flow, { node, value }: Operand, operation: string, failsIfMissing = true): void {
  if (isRecording(flow)) {
    flow.uses.operation.push({ node, value: settle(value), operation, unchecked: value.attempt?.checked === false });
  }
  if (failsIfMissing && value.missing) flow.store.proveOne(value.missing.present);
}

export function single(node: Expression, value: Value): Values {
  const operand = { node, value };
  return listOf([operand]);
}

/** Any number of values, after those that are `known`. */
export function unknownValues(node: Expression, known: Operand[] = []): Values {
  return listOf(known, { node, value: UNKNOWN });
}
