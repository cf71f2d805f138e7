import type { Expression, FunctionDeclaration, Node } from 'luaparse';
import type { Bytes } from '../core/bytes';
import type { Call } from '../core/lua/syntax-tree';
import type { Bindings, FunctionNode, Variable } from './bindings';
import type { Block, Place } from './blocks';
import { another } from './derivation';
import { join } from './join';
import type { KeyFacts } from './key-facts';
import type { Changes, Store } from './store';
import type { Phase, Uses } from './uses';
import {
  type Cell,
  type Closure,
  isProven,
  listOf,
  NUMBER,
  type Operand,
  refine,
  STRING,
  type Table,
  UNKNOWN,
  type Value,
  type Values,
} from './value';
import { NO_CALLEE, NO_FAILURE } from './value-facts';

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
  block: Block;
  mark: number;
  /** Its returns so far, if a caller waits for them. */
  exits?: { values: Values; changes: Changes }[];
  loop?: { mark: number; exits: Changes[]; block: Block };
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
  block: Block;
  /** How many scans, and how many writes to tables that are not known, have been met. */
  scans: number;
  unknownWrites: number;
  phase: Phase;
  readOnly: boolean;
  /** Code that is not reachable is still walked, but with no value known. */
  reachable: boolean;
  /** On the first pass over a loop, which only finds out what the loop changes. */
  isFirstPass: boolean;
}

/** Like values, all frames have one shape. */
export function newFrame(
  node: FunctionNode,
  caller: Frame | undefined,
  varargs: Values,
  mark: number,
  block: Block,
  { call, exits, replies }: Pick<Frame, 'call' | 'exits' | 'replies'>,
): Frame {
  const depth = caller ? caller.depth + 1 : 0;
  return { node, running: true, caller, call, depth, varargs, replies, block, mark, exits, loop: undefined };
}

export function isRecording(flow: Flow): boolean {
  return flow.reachable && !flow.isFirstPass;
}

export function noteValue(flow: Flow, node: Node, value: Value): void {
  if (!flow.values || !isRecording(flow)) return;
  const earlier = flow.values.get(node);
  flow.values.set(node, earlier ? join(earlier, value) : value);
}

/** The value as a variable holds it: from then on, it is the same wherever the variable is read. */
export function named(flow: Flow, variable: Variable, value: Value): Value {
  if (!(value.kinds & (NUMBER | STRING))) return value;
  const held = value.id === 0 ? another(value) : value;
  if (isRecording(flow)) flow.uses.naming.push({ variable, value: held });
  return held;
}

export function placeOf({ block, uses }: Flow): Place {
  return { block, order: uses.command.length };
}

/** Goes back to the block around the present one. */
export function closeBlock(flow: Flow): void {
  const { block } = flow;
  if (flow.reachable) block.resumesAt = block.depth - 1;
  flow.block = block.parent ?? block;
}

/** How many of the commands before an error are looked at. */
const MAX_RECENT_COMMANDS = 32;

export function noteError(flow: Flow, node: Node): void {
  if (!isRecording(flow)) return;
  const idleWrites = flow.uses.command.slice(-MAX_RECENT_COMMANDS).filter(({ nothing }) => isProven(nothing));
  flow.uses.error.push({ node, idleWrites, ...placeOf(flow) });
}

/** A declaration needs no entry in the undo log, as no code outside the variable's scope can read it. */
export function declare(flow: Flow, variable: Variable, value: Value): void {
  const { cell } = variable;
  cell.value = named(flow, variable, value);
  cell.epoch = flow.store.epoch;
  if (variable.declaration) noteValue(flow, variable.declaration, value);
}

/** `shared`: a call that was not followed may have written it. A variable that holds a function is assumed to keep it. */
export function readCell(flow: Flow, { value, epoch }: Cell, shared: boolean): Value {
  if (value.callee !== NO_CALLEE) return value;
  const isStale = !flow.reachable || flow.store.exhausted || (shared && epoch !== flow.store.epoch);
  if (isStale) return UNKNOWN;
  return value.failure === NO_FAILURE ? value : refine(value);
}

/** Most operands are such that no operation can go wrong with them: the script's own tables, texts and small numbers. */
function isPlain({ failure, tables, origin, number, kinds, derivation }: Value, operation: string): boolean {
  if (failure !== NO_FAILURE || (number.magnitude ?? 0) >= 1e6) return false;
  if (tables) return origin?.kind !== 'reply';
  if (operation === '..') return true;
  if (derivation?.operator === 'either') return false;
  return kinds & STRING
    ? origin?.kind !== 'keys' && origin?.kind !== 'argv' && origin?.kind !== 'reply' && derivation?.operator !== '..'
    : true;
}

/** Records that an operation needs this value. After it, the value cannot be missing, or the script would have failed. */
export function noteOperation(flow: Flow, { node, value }: Operand, operation: string, failsIfMissing = true): void {
  if (isRecording(flow) && !isPlain(value, operation)) {
    flow.uses.operation.push({
      node,
      value: refine(value),
      operation,
      unchecked: value.failure.pcallResult?.checked === false,
    });
  }
  const { missing } = value.failure;
  if (failsIfMissing && missing) flow.store.proveOne(missing.present);
}

export function single(node: Expression, value: Value): Values {
  const operand = { node, value };
  return listOf([operand]);
}

/** Any number of values, after those that are `known`. */
export function unknownValues(node: Expression, known: Operand[] = []): Values {
  return listOf(known, { node, value: UNKNOWN });
}
