// The operators of Lua 5.1, for all that is not plain arithmetic on two numbers.

import { type LuaError, runtimeError } from '../errors';
import { asNumber, asString } from '../numbers';
import { joinStrings } from '../strings';
import { LuaTable } from '../table';
import { isTruthy, type LuaValue, typeName } from '../values';
import { modulo, negate, power } from './arithmetic';
import { type Instruction, Op } from './bytecode';
import { callWithTwo } from './calls';
import { metamethod } from './indexing';
import { currentInstruction, operandError } from './names';
import { charge, chargeString, running, spendOnBytes } from './running';

export const ARITHMETIC = {
  __add: (left: number, right: number): number => left + right,
  __sub: (left: number, right: number): number => left - right,
  __mul: (left: number, right: number): number => left * right,
  __div: (left: number, right: number): number => left / right,
  __mod: modulo,
  __pow: power,
  __unm: negate,
};

type ArithmeticEvent = keyof typeof ARITHMETIC;

export const EVENTS_BY_OPCODE: Record<number, ArithmeticEvent> = {
  [Op.add]: '__add',
  [Op.subtract]: '__sub',
  [Op.multiply]: '__mul',
  [Op.modulo]: '__mod',
  [Op.divide]: '__div',
  [Op.negate]: '__unm',
  [Op.power]: '__pow',
};

export function arithmetic(event: ArithmeticEvent, left: LuaValue, right: LuaValue): LuaValue {
  const first = asNumber(left);
  const second = asNumber(right);
  if (first !== undefined && second !== undefined) return ARITHMETIC[event](first, second);
  const handler = metamethod(left, event) ?? metamethod(right, event);
  if (handler !== undefined) return callWithTwo(handler, left, right);
  const { B, C } = currentInstruction() as Instruction;
  throw operandError('perform arithmetic on', first === undefined ? left : right, first === undefined ? B : C);
}

/** One step of `..`, which goes from right to left. The operands are those of `register` and the next. */
export function concatenate(left: LuaValue, right: LuaValue, register: number): LuaValue {
  const start = asString(left);
  const end = asString(right);
  if (start !== undefined && end !== undefined) {
    // Lua joins all the operands at once.
    if (running.profiler !== undefined && register === currentInstruction()?.B) chargeString(start.length + end.length);
    return joinStrings(start, end);
  }
  const handler = metamethod(left, '__concat') ?? metamethod(right, '__concat');
  if (handler !== undefined) return callWithTwo(handler, left, right);
  throw operandError('concatenate', start === undefined ? left : right, start === undefined ? register : register + 1);
}

/** The `#` operator. */
export function lengthOf(value: LuaValue): number {
  if (value instanceof LuaTable) return value.length();
  if (typeof value === 'string') return value.length;
  throw operandError('get length of', value, currentInstruction()?.B);
}

/** Comparisons use a metamethod only if both operands have the same one. */
function compareByMetamethod(event: string, left: LuaValue, right: LuaValue): boolean | undefined {
  const handler = metamethod(left, event);
  if (handler === undefined || handler !== metamethod(right, event)) return undefined;
  return isTruthy(callWithTwo(handler, left, right));
}

export function equal(left: LuaValue, right: LuaValue): boolean {
  if (typeof left === 'string') {
    if (typeof right !== 'string' || left.length !== right.length) return false;
    spendOnBytes(left.length);
    return left === right;
  }
  if (left === right) return true;
  const mayHaveHandler = left instanceof LuaTable && left.metatable !== undefined && right instanceof LuaTable;
  return mayHaveHandler && compareByMetamethod('__eq', left, right) === true;
}

export function lessThan(left: LuaValue, right: LuaValue): boolean {
  if (typeof left === 'number' && typeof right === 'number') return left < right;
  if (typeof left === 'string' && typeof right === 'string') {
    spendOnBytes(left.length);
    charge('compareStrings');
    return left < right;
  }
  const result = areTables(left, right) ? compareByMetamethod('__lt', left, right) : undefined;
  if (result === undefined) throw orderError(left, right);
  return result;
}

/** `<=`, for what is not two numbers. */
export function lessOrEqual(left: LuaValue, right: LuaValue): boolean {
  if (typeof left === 'string' && typeof right === 'string') return !lessThan(right, left);
  if (areTables(left, right)) {
    const result = compareByMetamethod('__le', left, right);
    if (result !== undefined) return result;
    const opposite = compareByMetamethod('__lt', right, left);
    if (opposite !== undefined) return !opposite;
  }
  throw orderError(left, right);
}

function areTables(left: LuaValue, right: LuaValue): boolean {
  return left instanceof LuaTable && right instanceof LuaTable;
}

function orderError(left: LuaValue, right: LuaValue): LuaError {
  const [first, second] = [typeName(left), typeName(right)];
  // Lua tells the names apart by their third letter, which `string` and `thread` share.
  const alike = first[2] === second[2];
  return runtimeError(alike ? `attempt to compare two ${first} values` : `attempt to compare ${first} with ${second}`);
}

const LOOP_VALUES = ['initial value', 'limit', 'step'];

/** Turns one of the three values of a numeric `for` into a number. */
export function loopNumber(value: LuaValue, which: number): number {
  const number = asNumber(value);
  if (number === undefined) throw runtimeError(`'for' ${LOOP_VALUES[which]} must be a number`);
  return number;
}
