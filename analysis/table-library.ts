import type { Expression } from 'luaparse';
import type { Call } from '../core/lua/syntax-tree';
import { another } from './derivation';
import { partOfUnknown, valueAt } from './expressions';
import { type Flow, isRecording, unknownValues } from './flow';
import { join } from './join';
import { anyItem, append, isInput, markEscaped, noteWrite, readField } from './tables';
import {
  constant,
  isProven,
  listOf,
  NIL,
  NIL_VALUE,
  newFunction,
  newNumber,
  numberConstant,
  type Operand,
  ofKinds,
  restrict,
  STRING,
  type Table,
  UNKNOWN,
  type Value,
  type Values,
  withProofs,
} from './value';

/** A longer list is unpacked as any number of values. */
const MAX_UNPACKED = 64;

function itemOf(flow: Flow, value: Value, node: Expression, keys: 'numbers' | 'all'): Value {
  if (!value.tables) return partOfUnknown(value);
  return restrict(value.tables.map((table) => anyItem(flow, table, node, keys, join)).reduce(join), ~NIL);
}

function keyOf({ tables }: Value): Value {
  const shape = tables?.length === 1 ? tables[0].source?.shape : undefined;
  if (shape) return shape.kind === 'wrapper' ? ofKinds(STRING) : newNumber({ sample: 1 });
  return UNKNOWN;
}

/** `pairs` and `ipairs`. */
export function iterate(flow: Flow, node: Call, args: Values, api: string): Values {
  const value = valueAt(args, 0);
  const next = (): Value[] =>
    api === 'ipairs'
      ? [newNumber({ sample: 1 }), itemOf(flow, value, node, 'numbers')]
      : [keyOf(value), itemOf(flow, value, node, 'all')];
  const iteration = { next, tables: value.tables };
  if (api === 'pairs' && isRecording(flow) && args.list[0]) flow.uses.pairs.push({ node, table: args.list[0] });
  return unknownValues(node, [{ node, value: newFunction({ iteration }) }]);
}

export function nextEntry(flow: Flow, node: Call, args: Values): Values {
  const { tables = [] } = valueAt(args, 0);
  for (const table of tables) flow.ranged.add(table);
  const key = withProofs(UNKNOWN, { ifTrue: tables.map(({ filled }) => filled) });
  return unknownValues(node, [{ node, value: key }]);
}

export function insert(flow: Flow, node: Call, args: Values): Value {
  const target = valueAt(args, 0);
  const item = args.rest ? args.rest.value : valueAt(args, args.list.length - 1);
  if (target.tables?.length !== 1) {
    flow.unknownWrites++;
    markEscaped(flow, target);
    markEscaped(flow, item);
  } else {
    if (args.list.length > 2) reorder(flow, node, args, 'table.insert');
    flow.ranged.add(target.tables[0]);
    append(flow, target.tables[0], item);
  }
  return NIL_VALUE;
}

/** `table.remove` and `table.sort`, after which any item may be at any index. */
export function reorder(flow: Flow, node: Call, args: Values, api: string): Value {
  const target = valueAt(args, 0);
  const item = itemOf(flow, target, node, 'numbers');
  for (const table of target.tables ?? []) {
    noteWrite(flow, table);
    const shape = table.source?.shape;
    const isUniform = shape?.kind === 'list' && shape.items.length === 1 && table.length === undefined;
    if (!isUniform) flow.store.set(table.numbered, table.source ? UNKNOWN : item);
  }
  if (!target.tables) flow.unknownWrites++;
  return api === 'table.remove' ? another(join(item, NIL_VALUE)) : NIL_VALUE;
}

export function unpack(flow: Flow, node: Call, args: Values): Values {
  const value = valueAt(args, 0);
  const table = value.tables?.length === 1 ? value.tables[0] : undefined;
  if (!table) return listOf([], { node, value: partOfUnknown(value) }, { source: 'unpack' });
  const first = args.list.length > 1 ? numberConstant(valueAt(args, 1)) : 1;
  const hasEnd = args.list.length > 2 || args.rest !== undefined;
  const isReply = table.source !== undefined && !isInput(table);
  // `unpack(list, 1, #list)` is the whole list still.
  const isWhole = !hasEnd || (first !== undefined && valueAt(args, 2).proofs.measure?.bounded.includes(table.bounded));
  if (isReply && isWhole && !isProven(table.bounded) && isRecording(flow))
    flow.uses.unboundedUnpack.push({ node, value });

  const last = hasEnd ? numberConstant(valueAt(args, 2)) : knownLength(flow, table);
  const list: Operand[] = [];
  const isListed = first !== undefined && last !== undefined && last - first < MAX_UNPACKED;
  for (let index = first ?? 0; isListed && index <= last; index++) {
    const item = readField(flow, table, { node, value: constant(index) }, node);
    list.push({ node, value: item.cell ? item.value : another(item.value) });
  }
  if (isListed && (hasEnd || table.appended.value.kinds === 0)) return listOf(list, undefined, { source: 'unpack' });
  const rest = isListed ? table.appended.value : restrict(anyItem(flow, table, node, 'numbers'), ~NIL);
  const mayBeEmpty = isReply && isWhole && !isProven(table.filled);
  return listOf(list, { node, value: rest }, { source: 'unpack', mayBeEmpty });
}

/** How many items the table has before those that were appended, if that is known. */
function knownLength(flow: Flow, table: Table): number | undefined {
  const { length, numbered, epoch, fields, source } = table;
  if (length === undefined || numbered.value.kinds !== 0) return undefined;
  if (source) return length;
  const isNil = (index: number): boolean => ((fields.get(index)?.value.kinds ?? NIL) & ~NIL) === 0;
  const isExact = isNil(length + 1) && (length === 0 || !isNil(length));
  return isExact && epoch === flow.store.epoch ? length : undefined;
}
