// The operators of Lua 5.1, for all that is not plain arithmetic on two numbers.

import { type LuaError, runtimeError } from '../errors';
import { asNumber, asString } from '../numbers';
import { joinStrings } from '../strings';
import { LuaTable } from '../table';
import { isTruthy, type LuaValue, typeName } from '../values';
import { modulo, power } from './arithmetic';
import { callWithTwo } from './calls';
import { metamethod } from './metatables';
import { operandError } from './names';
import { spendOnBytes } from './running';
import type { Slot } from './slot';

export const ARITHMETIC = {
  __add: (left: number, right: number): number => left + right,
  __sub: (left: number, right: number): number => left - right,
  __mul: (left: number, right: number): number => left * right,
  __div: (left: number, right: number): number => left / right,
  __mod: modulo,
  __pow: power,
  __unm: (operand: number): number => -operand,
};

export type ArithmeticEvent = keyof typeof ARITHMETIC;

export function arithmetic(event: ArithmeticEvent, left: Slot, right: Slot): LuaValue {
  const first = asNumber(left.value);
  const second = asNumber(right.value);
  if (first !== undefined && second !== undefined) return ARITHMETIC[event](first, second);
  return callBinary(event, left, right, 'perform arithmetic on', first === undefined ? left : right);
}

function callBinary(event: string, left: Slot, right: Slot, action: string, culprit: Slot): LuaValue {
  const handler = metamethod(left.value, event) ?? metamethod(right.value, event);
  if (handler === undefined) throw operandError(action, culprit.value, culprit);
  return callWithTwo(handler, left.value, right.value);
}

/** Joins the slots from `first` to `last`, starting at the right. They are temporaries, and are overwritten. */
export function concatenate(stack: Slot[], first: number, last: number): LuaValue {
  for (let at = last - 1; at >= first; at--) {
    const left = stack[at];
    const right = stack[at + 1];
    const start = asString(left.value);
    const end = asString(right.value);
    left.value =
      start !== undefined && end !== undefined
        ? joinStrings(start, end)
        : callBinary('__concat', left, right, 'concatenate', start === undefined ? left : right);
  }
  return stack[first].value;
}

/** Comparisons use a metamethod only if both operands have the same one. */
function compareByMetamethod(event: string, left: LuaValue, right: LuaValue): boolean | undefined {
  const handler = metamethod(left, event);
  if (handler === undefined || handler !== metamethod(right, event)) return undefined;
  return isTruthy(callWithTwo(handler, left, right));
}

/** `==`, for two different tables. */
export function tablesEqual(left: LuaValue, right: LuaValue): boolean {
  return compareByMetamethod('__eq', left, right) ?? false;
}

export function lessThan(left: LuaValue, right: LuaValue): boolean {
  if (typeof left === 'number' && typeof right === 'number') return left < right;
  if (typeof left === 'string' && typeof right === 'string') {
    spendOnBytes(left.length);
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

/** Turns the three values of a numeric `for` into numbers. */
export function checkLoop(stack: Slot[], first: number): void {
  for (let i = 0; i < LOOP_VALUES.length; i++) {
    const number = asNumber(stack[first + i].value);
    if (number === undefined) throw runtimeError(`'for' ${LOOP_VALUES[i]} must be a number`);
    stack[first + i].value = number;
  }
}
