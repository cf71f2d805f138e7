import type { Expression, FunctionDeclaration, Node } from 'luaparse';
import type { Bytes } from '../core/bytes';
import type { LuaReply } from '../core/catalog/lua-reply';
import type { Variable } from './bindings';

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
const MAX_FACTS = 8;

export type Origin =
  | { kind: 'keys' | 'argv'; node: Node; index?: number }
  /** `part`: from within the reply. `key` identifies the command's first key. */
  | { kind: 'reply'; node: Node; command: string; key?: string; part?: boolean }
  | { kind: 'literal' | 'computed' | 'decoded'; node: Node };

/** A variable, a field or a fact: something whose value depends on the path taken. */
export interface Cell {
  value: Value;
  /** The flow's epoch at the last write. */
  epoch: number;
}

/** A cell that holds YES where something is proven, such as that a reply is not `false`. */
export type Fact = Cell;

export interface Table {
  /** What it held when it was made, unless a constructor made it. */
  source?: { origin: Origin; shape: LuaReply; together?: Fact; present?: (index: number) => boolean };
  /** By constant key, or for a reply by the text of the index in brackets. */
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
export interface Attempt {
  node: Node;
  checked: boolean;
}

/** What is known of a value. Never changed once made. */
export interface Value {
  kinds: number;
  constant?: Bytes | number;
  origin?: Origin;
  /** The origin of the string that `tonumber` made it from. */
  convertedFrom?: Origin;
  tables?: Table[];
  closure?: Closure;
  /** The sandbox's function or library that this is, such as `redis.call`. */
  api?: string;
  /** It is `false` or nil when the command finds nothing, unless `present` is proven. */
  missing?: { command: string; present: Fact };
  attempt?: Attempt;
  /** It is really `value`, where `fact` is proven: the result of a `pcall`. */
  pending?: { fact: Fact; value: Value };
  /** What its being true, or false or nil, proves. */
  ifTrue?: Fact[];
  ifFalse?: Fact[];
  /** It measures something: any value but `empty` proves `filled`, and an upper limit proves `bounded`. */
  measure?: { empty: number | Bytes; filled: Fact[]; bounded: Fact[] };
  /** It is an iterator: the values of a round, and what there being a round proves. */
  iteration?: { next(): Value[]; proves?: Fact[] };
  /** It is `type()` of this. */
  typeOf?: Operand;
  /** A string that spells a number. The fields below describe that number too. */
  numeric?: boolean;
  /** `score`: as a score it can have one, but scores in sums are mostly times. */
  fraction?: boolean | 'score';
  /** The number's usual size, and its finest step if that is below 1. */
  magnitude?: number;
  step?: number;
  /** Where it is a number, that is a literal standing in for a missing string: `reply or 0`. */
  defaulted?: boolean;
  /** The length of a list of pairs or other groups. */
  grouped?: boolean;
  /** A value that this counter takes in its loop. */
  reaches?: number;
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
  ragged?: boolean;
  source?: 'function' | 'unpack';
  /** `rest` is a reply that may have no items. */
  mayBeEmpty?: boolean;
}

/** Every value has every field, in one order: V8 reads and copies objects of one shape several times faster. */
export function copy(from: Value): Value {
  return {
    kinds: from.kinds,
    constant: from.constant,
    origin: from.origin,
    convertedFrom: from.convertedFrom,
    tables: from.tables,
    closure: from.closure,
    api: from.api,
    missing: from.missing,
    attempt: from.attempt,
    pending: from.pending,
    ifTrue: from.ifTrue,
    ifFalse: from.ifFalse,
    measure: from.measure,
    iteration: from.iteration,
    typeOf: from.typeOf,
    numeric: from.numeric,
    fraction: from.fraction,
    magnitude: from.magnitude,
    step: from.step,
    defaulted: from.defaulted,
    grouped: from.grouped,
    reaches: from.reaches,
    narrowedFrom: undefined,
  };
}

const BLANK = copy({ kinds: 0 });

/** A value to fill in, where `newValue` would be too slow. */
export function ofKinds(kinds: number, origin?: Origin): Value {
  const value = copy(BLANK);
  value.kinds = kinds;
  value.origin = origin;
  return value;
}

/** Values of one shape. `tail` is the call that gave the last of them. */
export function listOf(list: Operand[], rest?: Operand, tail?: Omit<Values, 'list'>): Values {
  return { list, rest, ragged: tail?.ragged, source: tail?.source, mayBeEmpty: tail?.mayBeEmpty };
}

export function newValue(known: Value): Value {
  return Object.assign(copy(BLANK), known);
}

export function vary(value: Value, changes: Partial<Value>): Value {
  return Object.assign(copy(value), changes);
}

export const UNKNOWN: Value = newValue({ kinds: ANY });
/** No value: on a path that cannot be taken, or in a cell that nothing has written. */
export const NEVER: Value = newValue({ kinds: 0 });
export const NIL_VALUE: Value = newValue({ kinds: NIL });
export const BOOLEAN: Value = newValue({ kinds: TRUE | FALSE });
export const YES: Value = newValue({ kinds: TRUE });
export const NO: Value = newValue({ kinds: FALSE });
export const SOME_NUMBER: Value = newValue({ kinds: NUMBER });

export const newCell = (value: Value, epoch = 0): Cell => ({ value, epoch });
export const newFact = (proven = false): Fact => newCell(proven ? YES : NO);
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
  return value.kinds === STRING || value.kinds === NUMBER ? value.constant : undefined;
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
  result.numeric = isText;
  result.fraction = size % 1 > 0;
  if (Number.isFinite(size)) result.magnitude = size;
  return result;
}

/** The value where it is known to be of these kinds. */
export function restrict(value: Value, allowed: number): Value {
  const kinds = value.kinds & allowed;
  if (kinds === value.kinds) return value;
  if (kinds === 0) return NEVER;
  const narrowed = copy(kinds & TRUTHY ? value : BLANK);
  narrowed.kinds = kinds;
  narrowed.origin = value.origin;
  narrowed.missing = kinds & FALSY ? value.missing : undefined;
  narrowed.ifFalse = value.ifFalse;
  narrowed.narrowedFrom = value.narrowedFrom ?? value;
  return narrowed;
}

/** The value in the light of what is proven. */
export function settle(value: Value, proven: (fact: Fact) => boolean = isProven): Value {
  if (value.pending && proven(value.pending.fact)) return settle(value.pending.value, proven);
  if (!value.missing || !proven(value.missing.present)) return value;
  const present = copy(value);
  present.missing = undefined;
  return present;
}

export function factsIfTrue({ ifTrue, missing }: Value): Fact[] {
  if (!missing) return ifTrue ?? [];
  return ifTrue ? ifTrue.concat(missing.present) : [missing.present];
}

/** The value as given by a path on which these facts were proven. */
export function proving(value: Value, facts: Fact[]): Value {
  if (facts.length === 0 || value.kinds === 0) return value;
  const last = (all: Fact[]): Fact[] => (all.length > MAX_FACTS ? all.slice(-MAX_FACTS) : all);
  const added = last(facts);
  const result = copy(value);
  result.ifTrue = value.ifTrue ? last(value.ifTrue.concat(added)) : added;
  result.ifFalse = value.ifFalse ? last(value.ifFalse.concat(added)) : added;
  return result;
}

/** The reply that this value is, if it is a table from a command whenever it is not nil or false. */
export function replyShape(value: Value): LuaReply | undefined {
  if (value.tables?.[0].source?.origin.kind !== 'reply') return undefined;
  const { shape } = value.tables[0].source;
  const isAlike = ({ source }: Table): boolean => source?.origin.kind === 'reply' && source.shape.kind === shape.kind;
  return isUsually(value, TABLE) && value.tables.every(isAlike) ? shape : undefined;
}

export function isStatus(value: Value): boolean {
  const shape = replyShape(value);
  return shape?.kind === 'wrapper' && shape.field === 'ok';
}

/** The command that a value comes from, for messages. */
export function commandOf({ origin, missing }: Value): string {
  return missing?.command ?? (origin?.kind === 'reply' ? origin.command : 'The command');
}
