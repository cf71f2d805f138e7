import type { Expression, FunctionDeclaration, Node } from 'luaparse';
import type { Bytes } from '../core/bytes';
import type { LuaReply } from '../core/catalog/lua-reply';
import type { Variable } from './bindings';
import type { Loop } from './blocks';
import type { CommandUse } from './uses';
import {
  type Callee,
  type Failure,
  failureOf,
  NO_CALLEE,
  NO_FAILURE,
  NO_NUMBER,
  NO_PROOFS,
  type NumberFacts,
  numberFacts,
  type Proofs,
  proofsOf,
} from './value-facts';

/** The kinds that a value may be, as bits. Only a value that is not known has OTHER. */
export const NIL = 1;
export const FALSE = 2;
export const TRUE = 4;
export const NUMBER = 8;
export const STRING = 16;
export const TABLE = 32;
export const FUNCTION = 64;
const OTHER = 128;
export const ANY = 255;
export const FALSY = NIL | FALSE;
export const TRUTHY = ANY & ~FALSY;

/** A value proves this many facts at most, so that joining takes constant time. */
const MAX_FACTS = 12;

export type Origin =
  | { kind: 'keys' | 'argv'; node: Node; index?: number }
  /** `part`: from within the reply. `item`: its index, where it is an item of the reply itself. */
  | { kind: 'reply'; node: Node; command: string; use: CommandUse; part: boolean; item?: number }
  /** `isJson`: from JSON that is not written into the script. */
  | { kind: 'decoded'; node: Node; isJson: boolean }
  | { kind: 'literal' | 'computed'; node: Node };

/** A variable, a field or a fact: something whose value depends on the path taken. */
export interface Cell {
  value: Value;
  /** The flow's epoch at the last write. */
  epoch: number;
}

/** A cell that holds YES where something is proven, such as that a reply is not `false`. */
export type Fact = Cell;

export interface Table {
  id: number;
  /** How often the script has changed it so far, on any path. */
  writes: number;
  /** The loop that stores items at its own index, how many of the writes are those, and whether a round may store none. */
  filling?: { loop: Loop; writes: number; isStored: Fact; skips: boolean };
  /** What it held when it was made, unless a constructor made it. */
  source?: { origin: Origin; shape: LuaReply; together?: Fact; present?: (index: number) => boolean };
  /** By constant key, or for a reply by the identity of the index in brackets. */
  fields: Map<Bytes | number, Cell>;
  /** The number of items that it was made with, where that is known. */
  length?: number;
  /** What was added past the end, and what was stored under number and string keys that are not known. */
  appended: Cell;
  numbered: Cell;
  named: Cell;
  filled: Fact;
  bounded: Fact;
  /** On some path it got a string key that is not known. */
  keyed: Cell;
  /** Somewhere, the script stores something in it under a key that may be a string. */
  hasOwnNames: boolean;
  epoch: number;
}

export interface Closure {
  node: FunctionDeclaration;
  captured: Map<Variable, Value>;
  /** The call of the function that made it. */
  maker: { running: boolean };
  /** Whether calling it can change something of the script's own, once that has been worked out. */
  leadsToState?: boolean;
}

/** One run of `redis.pcall`, whose result may be an error table in place of the reply. */
export interface PcallResult {
  node: Node;
  checked: boolean;
}

/** How a value was made from others. */
interface Derivation {
  /**
   * A Lua operator, `negate`, `[]`, the `step` of a `for`, or a function such as `math.floor`. Or else `either`, for one of the operands, or
   * `loop`, for a value that changes with each round of the loop `node`.
   */
  operator: string;
  operands: Value[];
  node?: Node;
  /** For an item or a length, how often its table had been changed. */
  version: number;
  depth: number;
  /** Set once it has been needed. See `identify`. */
  identity?: string;
}

/** What is known of a value. Never changed once made. */
export interface Value {
  kinds: number;
  constant?: Bytes | number;
  /** The same wherever this very value is read. It is 0 for the values that are shared, such as `UNKNOWN`. */
  id: number;
  derivation?: Derivation;
  origin?: Origin;
  tables?: Table[];
  callee: Callee;
  failure: Failure;
  proofs: Proofs;
  number: NumberFacts;
  /** The value that a test narrowed to this one. */
  narrowedFrom?: Value;
}

/** An evaluated expression, with its cell if it names one. */
export interface Operand {
  node: Expression;
  value: Value;
  cell?: Cell;
}

/** What a call or an expression list gives. */
export interface Values {
  list: Operand[];
  /** Any number of further values follow. */
  rest?: Operand;
  /** Some paths give fewer than `list`. */
  mayBeShorter?: boolean;
  source?: 'function' | 'unpack';
  /** `rest` is a reply that may have no items. */
  mayBeEmpty?: boolean;
}

export function copy(from: Value): Value {
  return {
    kinds: from.kinds,
    constant: from.constant,
    id: from.id,
    derivation: from.derivation,
    origin: from.origin,
    tables: from.tables,
    callee: from.callee,
    failure: from.failure,
    proofs: from.proofs,
    number: from.number,
    narrowedFrom: undefined,
  };
}

let lastId = 0;
export const newId = (): number => ++lastId;

const shared = (kinds: number): Value =>
  copy({ kinds, id: 0, callee: NO_CALLEE, failure: NO_FAILURE, proofs: NO_PROOFS, number: NO_NUMBER });

export const UNKNOWN: Value = shared(ANY);
/** No value: on a path that cannot be taken, or in a cell that nothing has written. */
export const NEVER: Value = shared(0);
export const NIL_VALUE: Value = shared(NIL);
export const YES: Value = shared(TRUE);
export const NO: Value = shared(FALSE);

/** A new value, to fill in. */
export function ofKinds(kinds: number, origin?: Origin): Value {
  const value = copy(NEVER);
  value.kinds = kinds;
  value.id = newId();
  value.origin = origin;
  return value;
}

export function newNumber(facts: NumberFacts): Value {
  const value = ofKinds(NUMBER);
  value.number = numberFacts(facts);
  return value;
}

export function newFunction({ closure, api, iteration }: Callee, kinds = FUNCTION): Value {
  const value = ofKinds(kinds);
  value.callee = { closure, api, iteration };
  return value;
}

export function withProofs(value: Value, { ifTrue, ifFalse, measure, typeOf }: Proofs): Value {
  const old = value.proofs;
  const result = copy(value);
  result.proofs = proofsOf(ifTrue ?? old.ifTrue, ifFalse ?? old.ifFalse, measure ?? old.measure, typeOf ?? old.typeOf);
  return result;
}

export function withFailure(value: Value, failure: Failure): Value {
  const result = copy(value);
  result.failure = failure;
  return result;
}

export function withNumber(value: Value, facts: NumberFacts): Value {
  const result = copy(value);
  result.number = Object.assign(numberFacts(value.number), facts);
  return result;
}

/** Values of one shape. `tail` is the call that gave the last of them. */
export function listOf(list: Operand[], rest?: Operand, tail?: Omit<Values, 'list'>): Values {
  return { list, rest, mayBeShorter: tail?.mayBeShorter, source: tail?.source, mayBeEmpty: tail?.mayBeEmpty };
}

export const newCell = (value: Value, epoch = 0): Cell => ({ value, epoch });
export const newFact = (proven = false): Fact => ({ value: proven ? YES : NO, epoch: 0 });
export const isProven = (fact: Fact): boolean => fact.value === YES;

/** Whether the value is known, and of no kind but these. */
export function isOnly({ kinds }: Value, allowed: number): boolean {
  return kinds !== 0 && (kinds & ~allowed) === 0;
}

/** Whether it is of this kind whenever it is not nil or false. */
export function isUsually({ kinds }: Value, kind: number): boolean {
  return (kinds & TRUTHY) === kind;
}

export function isKnown({ kinds }: Value): boolean {
  return kinds !== 0 && (kinds & OTHER) === 0;
}

export function constantOf(value: Value): Bytes | number | undefined {
  const { kinds } = value;
  return kinds === STRING || kinds === NUMBER ? value.constant : undefined;
}

export function numberConstant(value: Value): number | undefined {
  return value.kinds === NUMBER ? (value.constant as number | undefined) : undefined;
}

const DECIMAL = /^-?\d+(\.\d+)?$/;

export function constant(value: Bytes | number, origin?: Origin): Value {
  const isText = typeof value === 'string';
  const result = ofKinds(isText ? STRING : NUMBER, origin);
  result.constant = value;
  if (isText && !DECIMAL.test(value)) return result;
  const size = Math.abs(Number(value));
  result.number = numberFacts({
    numeric: isText,
    fraction: size % 1 > 0,
    magnitude: Number.isFinite(size) ? size : undefined,
  });
  return result;
}

/** The value where it is known to be of these kinds. */
export function restrict(value: Value, allowed: number): Value {
  const kinds = value.kinds & allowed;
  if (kinds === value.kinds) return value;
  if (kinds === 0) return NEVER;
  const narrowed = copy(kinds & TRUTHY ? value : NEVER);
  const { missing } = value.failure;
  narrowed.kinds = kinds;
  narrowed.origin = value.origin;
  if (missing)
    narrowed.failure = failureOf(
      kinds & FALSY ? missing : undefined,
      narrowed.failure.pcallResult,
      narrowed.failure.pending,
    );
  if (!(kinds & TRUTHY) && value.proofs.ifFalse) narrowed.proofs = proofsOf(undefined, value.proofs.ifFalse);
  narrowed.narrowedFrom = value.narrowedFrom ?? value;
  return narrowed;
}

/** The value, without the failures that are proven not to happen. */
export function refine(value: Value, proven: (fact: Fact) => boolean = isProven): Value {
  const { pending, missing, pcallResult } = value.failure;
  if (pending && proven(pending.fact)) return refine(pending.value, proven);
  return missing && proven(missing.present) ? withFailure(value, failureOf(undefined, pcallResult, pending)) : value;
}

export function factsIfTrue({ proofs: { ifTrue }, failure: { missing } }: Value): Fact[] {
  if (!missing) return ifTrue ?? [];
  return ifTrue ? [...ifTrue, missing.present] : [missing.present];
}

/** The value as given by a path on which these facts were proven. */
export function proving(value: Value, facts: Fact[]): Value {
  if (facts.length === 0 || value.kinds === 0) return value;
  const { ifTrue, ifFalse, measure, typeOf } = value.proofs;
  const result = copy(value);
  result.proofs = proofsOf(latestFacts(ifTrue, facts), latestFacts(ifFalse, facts), measure, typeOf);
  return result;
}

function latestFacts(known: Fact[] | undefined, added: Fact[]): Fact[] {
  const all = known?.length ? [...known, ...added] : added;
  return all.length > MAX_FACTS ? all.slice(-MAX_FACTS) : all;
}
