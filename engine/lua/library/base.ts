import type { Bytes } from '../../../core/bytes';
import {
  argumentError,
  checkAny,
  checkFunction,
  checkInt,
  checkString,
  checkTable,
  MAX_NATIVE_STACK,
  optionalInt,
  optionalString,
} from '../arguments';
import { compile } from '../compiler/compile';
import { cString, LuaError, libraryError, where } from '../errors';
import { addressOf } from '../hashing';
import { asNumber, asString, formatNumber } from '../numbers';
import { StringBuilder } from '../strings';
import { LuaTable } from '../table';
import {
  isTruthy,
  type LuaValue,
  type NativeFunction,
  nils,
  type Results,
  typeName,
  Userdata,
  withShortcuts,
  withStatus,
} from '../values';
import { call } from '../vm/calls';
import { metamethod, metatableOf } from '../vm/indexing';
import { ipairsStep, next, pairsStep } from '../vm/iteration';
import { catchErrors, type LuaCallResult } from '../vm/protection';
import { charge, currentThread, spend, spendOnBytes } from '../vm/running';
import { collectgarbage, gcinfo } from './collector';

/** `tostring(value)`. A `__tostring` may give any value. */
export function tostring(value: LuaValue): LuaValue {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return formatNumber(value);
  if (value === undefined) return 'nil';
  if (typeof value === 'boolean') return String(value);
  const handler = metamethod(value, '__tostring');
  if (handler !== undefined) return call(handler, [value])[0];
  const address = value instanceof Userdata ? value.address : addressOf(value);
  return `${typeName(value)}: ${address === 0 ? '(nil)' : `0x${address.toString(16)}`}`;
}

function tonumber(args: LuaValue[]): Results {
  const base = optionalInt(args, 1, 10);
  if (base === 10) return asNumber(checkAny(args, 0));
  const text = cString(checkString(args, 0));
  if (base < 2 || base > 36) throw argumentError(1, 'base out of range');
  return parseUnsigned(text, base);
}

/** C's `strtoul`, which wraps a negative number around, and stops at the greatest 64-bit one. */
function parseUnsigned(text: Bytes, base: number): number | undefined {
  spendOnBytes(text.length);
  const [, sign, word] = /^[ \t-\r]*([+-]?)([\da-z]+)[ \t-\r]*$/i.exec(text) ?? [];
  if (word === undefined) return undefined;
  let value = 0n;
  for (const character of base === 16 ? word.replace(/^0x(?=.)/i, '') : word) {
    const digit = Number.parseInt(character, base);
    if (Number.isNaN(digit)) return undefined;
    if (value < 2n ** 64n) value = value * BigInt(base) + BigInt(digit);
    spend(1);
  }
  return value >= 2n ** 64n ? 2 ** 64 : Number(BigInt.asUintN(64, sign === '-' ? -value : value));
}

function error(args: LuaValue[]): never {
  const level = optionalInt(args, 1, 1);
  const message = asString(args[0]);
  throw new LuaError(message !== undefined && level > 0 ? where(level) + message : args[0]);
}

function assert(args: LuaValue[]): Results {
  if (isTruthy(checkAny(args, 0))) return args;
  throw libraryError(cString(optionalString(args, 1, 'assertion failed!')));
}

function statusAndValues(outcome: LuaCallResult): Results {
  return outcome.kind === 'returned' ? withStatus(outcome.values) : [false, outcome.error];
}

function pcall(args: LuaValue[]): Results {
  return statusAndValues(catchErrors(checkAny(args, 0), args.slice(1), 1));
}

function xpcall(args: LuaValue[]): Results {
  return statusAndValues(catchErrors(args[0], [], 1, { value: checkAny(args, 1) }));
}

function getmetatable(args: LuaValue[]): Results {
  const metatable = metatableOf(checkAny(args, 0));
  return metatable?.get('__metatable') ?? metatable;
}

function setmetatable(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const metatable = args[1];
  if (args.length < 2 || !(metatable === undefined || metatable instanceof LuaTable)) {
    throw argumentError(1, 'nil or table expected');
  }
  if (metamethod(table, '__metatable') !== undefined) throw libraryError('cannot change a protected metatable');
  table.checkWritable();
  table.metatable = metatable;
  return table;
}

function rawequal(args: LuaValue[]): Results {
  if (typeof args[0] === 'string') spendOnBytes(args[0].length);
  return checkAny(args, 0) === checkAny(args, 1);
}

function rawset(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const key = checkAny(args, 1);
  const value = checkAny(args, 2);
  table.checkWritable();
  table.set(key, value);
  return table;
}

function select(args: LuaValue[]): Results {
  if (typeof args[0] === 'string' && args[0].startsWith('#')) return args.length - 1;
  const index = checkInt(args, 0);
  const first = index < 0 ? args.length + index : index;
  if (first < 1) throw argumentError(0, 'index out of range');
  return first === args.length - 1 ? args[first] : args.slice(first);
}

function unpack(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const first = optionalInt(args, 1, 1);
  const count = (args[2] === undefined ? table.length() : checkInt(args, 2)) - first + 1;
  if (count <= 0) return [];
  if (args.length + count > MAX_NATIVE_STACK) throw libraryError('too many results to unpack');
  charge('tableRead', count);
  const values = nils(count);
  for (let i = 0; i < count; i++) values[i] = table.get(first + i);
  return values;
}

/** Redis loads no bytecode: it reads that as text too. */
function loadChunk(source: Bytes, name: Bytes): Results {
  charge('compiledByte', source.length);
  try {
    return compile(source, cString(name), currentThread().state.globals);
  } catch (thrown) {
    if (thrown instanceof LuaError) return [undefined, thrown.value];
    throw thrown;
  }
}

function loadstring(args: LuaValue[]): Results {
  const source = checkString(args, 0);
  return loadChunk(source, optionalString(args, 1, source));
}

function load(args: LuaValue[]): Results {
  const name = optionalString(args, 1, '=(load)');
  const reader = checkFunction(args, 0);
  const source = new StringBuilder();
  for (;;) {
    const outcome = catchErrors(reader, [], 1);
    if (outcome.kind === 'failed') return [undefined, outcome.error];
    const piece = outcome.values[0] === undefined ? '' : asString(outcome.values[0]);
    if (piece === undefined) return [undefined, libraryError('reader function must return a string').value];
    if (piece === '') return loadChunk(source.build(), name);
    source.add(piece);
  }
}

function iterator(step: NativeFunction, start: LuaValue): NativeFunction {
  return withShortcuts((args) => [step, checkTable(args, 0), start], {
    with1: (table) => (table instanceof LuaTable ? [step, table, start] : undefined),
  });
}

export const BASE_FUNCTIONS: Record<string, NativeFunction> = {
  assert,
  collectgarbage,
  error,
  gcinfo,
  getmetatable,
  load,
  loadstring,
  next,
  pcall,
  rawequal,
  rawget: (args) => checkTable(args, 0).get(checkAny(args, 1)),
  rawset,
  select,
  setmetatable: withShortcuts(setmetatable, {
    with2(table, metatable) {
      if (!(table instanceof LuaTable && metatable instanceof LuaTable) || table.metatable || table.readonly)
        return undefined;
      table.metatable = metatable;
      return table;
    },
  }),
  tonumber: withShortcuts(tonumber, { with1: asNumber }),
  tostring: withShortcuts((args) => tostring(checkAny(args, 0)), { with1: asString }),
  type: withShortcuts((args) => typeName(checkAny(args, 0)), { with1: typeName }),
  unpack,
  xpcall,
  ipairs: iterator(ipairsStep, 0),
  pairs: iterator(pairsStep, undefined),
};
