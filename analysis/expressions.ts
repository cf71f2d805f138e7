import type {
  BinaryExpression,
  Expression,
  Identifier,
  IndexExpression,
  MemberExpression,
  TableConstructorExpression,
} from 'luaparse';
import { cached } from '../core/cached';
import { isCall, leftChain } from '../core/lua/syntax-tree';
import { readApi } from './api-values';
import { evaluateCall, makeClosure } from './calls';
import { isTest, test } from './conditions';
import { another, derive } from './derivation';
import { type Flow, isRecording, noteOperation, noteValue, readCell } from './flow';
import { join } from './join';
import { arithmetic, concatenate, length, negative } from './operators';
import { isInput, newTable, readField, tableValue, writeField } from './tables';
import type { IndexUse, Uses } from './uses';
import {
  ANY,
  constant,
  constantOf,
  copy,
  FALSE,
  isUsually,
  listOf,
  NIL_VALUE,
  newCell,
  numberConstant,
  type Operand,
  ofKinds,
  STRING,
  type Table,
  TRUE,
  UNKNOWN,
  type Value,
  type Values,
  withProofs,
} from './value';

declare module 'luaparse' {
  interface Base<TType extends string> {
    /** On a literal: its value, once that has been needed. */
    known?: Value;
  }
}

export function evaluate(flow: Flow, node: Expression): Operand {
  const isName = node.type === 'Identifier';
  if (!isName && isTest(node)) return test(flow, node, node, false).operand;
  const operand = isName ? readName(flow, node) : evaluatePlain(flow, node);
  if (flow.values) noteValue(flow, node, operand.value);
  return operand;
}

function evaluatePlain(flow: Flow, node: Exclude<Expression, Identifier>): Operand {
  switch (node.type) {
    case 'StringLiteral':
    case 'NumericLiteral':
      node.known ??=
        node.type === 'StringLiteral' && flow.isHole(node)
          ? ofKinds(STRING)
          : constant(node.value, { kind: 'literal', node });
      return { node, value: node.known };
    case 'BinaryExpression':
      return calculate(flow, node);
    case 'MemberExpression':
    case 'IndexExpression':
      return readIndex(flow, node, evaluate(flow, node.base));
    case 'BooleanLiteral':
      return { node, value: ofKinds(node.value ? TRUE : FALSE) };
    case 'NilLiteral':
      return { node, value: NIL_VALUE };
    case 'FunctionDeclaration':
      return { node, value: makeClosure(flow, node) };
    case 'TableConstructorExpression':
      return { node, value: construct(flow, node) };
    case 'UnaryExpression':
      return { node, value: (node.operator === '#' ? length : negative)(flow, evaluate(flow, node.argument)) };
    default:
      return { node, value: valueAt(evaluateMany(flow, node), 0) };
  }
}

function calculate(flow: Flow, last: BinaryExpression): Operand {
  const links = leftChain(last);
  let left = evaluate(flow, links[0].left);
  for (let at = 0; at < links.length; at++) {
    const node = links[at];
    const value = (node.operator === '..' ? concatenate : arithmetic)(flow, node, left, evaluate(flow, node.right));
    if (node !== last) noteValue(flow, node, value);
    left = { node, value };
  }
  return left;
}

export function valueAt({ list, rest }: Values, index: number): Value {
  if (index >= 0 && index < list.length) return list[index].value;
  return rest ? another(join(rest.value, NIL_VALUE)) : NIL_VALUE;
}

/** All the values of a call or of `...`. */
function evaluateMany(flow: Flow, node: Expression): Values {
  return isCall(node) ? evaluateCall(flow, node) : flow.frame.varargs;
}

/** Evaluates a list, in which only the last expression gives more than one value. */
export function evaluateList(flow: Flow, nodes: Expression[], wantsAll = true): Values {
  const list: Operand[] = [];
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at];
    const { type } = node;
    if (type === 'Identifier' || (type !== 'VarargLiteral' && !isCall(node))) {
      list.push(evaluate(flow, node));
      continue;
    }
    const values = evaluateMany(flow, node);
    const first = valueAt(values, 0);
    noteValue(flow, node, first);
    const isLast = list.length === nodes.length - 1;
    if (isLast && !node.truncated)
      return list.length === 0 ? values : listOf(list.concat(values.list), values.rest, values);
    const losesValues = values.source === 'unpack' && (values.rest !== undefined || values.list.length > 1);
    if (losesValues && !isLast && wantsAll && flow.bytes[node.range[1]] !== ')' && isRecording(flow)) {
      flow.uses.truncatedUnpack.push(node);
    }
    list.push({ node, value: first });
  }
  return listOf(list);
}

function readName(flow: Flow, node: Identifier): Operand {
  const variable = node.binding;
  if (variable) {
    const { cell } = variable;
    return { node, value: readCell(flow, cell, variable.shared), cell };
  }
  if (node.name === 'KEYS' || node.name === 'ARGV') return { node, value: flow.inputValues[node.name] };
  const value = readApi(flow, node, '', node.name);
  // A name that code out of our sight declares most likely keeps its value.
  return { node, value: value === UNKNOWN ? derive(copy(value), `global ${node.name}`, []) : value };
}

function fieldName({ fieldNames }: Flow, name: string): Value {
  return cached(fieldNames, name, () => constant(name));
}

export function evaluateKey(flow: Flow, node: MemberExpression | IndexExpression): Operand {
  if (node.type === 'MemberExpression') {
    const { identifier } = node;
    return { node: identifier, value: flow.isHole(identifier) ? UNKNOWN : fieldName(flow, identifier.name) };
  }
  const key = evaluate(flow, node.index);
  if (key.value.tables) noteOperation(flow, key, 'key', false);
  return key;
}

export function readIndex(flow: Flow, node: MemberExpression | IndexExpression, base: Operand): Operand {
  const key = evaluateKey(flow, node);
  const name = constantOf(key.value);
  const { tables, origin } = base.value;
  const { api } = base.value.callee;
  const { pcallResult } = base.value.failure;
  if (api) return { node, value: typeof name === 'string' && api !== '_G' ? readApi(flow, node, api, name) : UNKNOWN };
  if (pcallResult && (name === 'err' || name === 'ok')) pcallResult.checked = true;
  const isMethod = node.type === 'MemberExpression' && node.indexer === ':';
  noteOperation(flow, base, isMethod ? 'method' : 'indexing');
  if (pcallResult && name === 'err') return { node, value: UNKNOWN };
  if (isMethod && isUsually(base.value, STRING) && name !== undefined)
    return { node, value: readApi(flow, node, 'string', `${name}`) };
  if (!tables) return { node, value: asItem(flow, node, base.value, key.value, partOfUnknown(base.value)) };
  if (isRecording(flow)) recordIndex(flow.uses, { node, base, key, block: flow.block }, tables[0]);
  if (tables.length === 1) {
    const field = readField(flow, tables[0], key, node);
    return field.cell && field.value.id !== 0
      ? field
      : { node, value: asItem(flow, node, base.value, key.value, field.value), cell: field.cell };
  }
  const value = asItem(
    flow,
    node,
    base.value,
    key.value,
    tables.map((table) => readField(flow, table, key, node).value).reduce(join),
  );
  return {
    node,
    value: origin?.kind === 'reply' ? withProofs(value, { ifTrue: tables.map(({ filled }) => filled) }) : value,
  };
}

/** In `local a, b = unpack(ARGV)`, each name reads the input at its position. */
export function unpackedInputs(flow: Flow, [node, other]: Expression[], count: number): Values | undefined {
  const [argument, start] = !other && node.type === 'CallExpression' ? node.arguments : [];
  const base = !start && argument?.type === 'Identifier' ? readName(flow, argument) : undefined;
  const [table, second] = base?.value.tables ?? [];
  if (!base || !table || second || !isInput(table) || table.writes > 0) return undefined;
  const list = Array.from({ length: count }, (_, at) => {
    const key = { node, value: constant(at + 1) };
    if (isRecording(flow)) recordIndex(flow.uses, { node, base, key, block: flow.block }, table);
    return readField(flow, table, key, node);
  });
  return listOf(list);
}

/** The same key gives the same item, until the script may have changed the table. */
function asItem(flow: Flow, node: Expression, base: Value, key: Value, item: Value): Value {
  const mayChange = typeof key.constant !== 'string' || flow.bindings.assignedFields.has(key.constant);
  const version = base.tables ? base.tables[0].writes : mayChange ? flow.unknownWrites : 0;
  return derive(copy(item), '[]', [base, key], node, version);
}

function recordIndex({ index: indexUses, inputs }: Uses, use: IndexUse, table: Table): void {
  indexUses.push(use);
  const index = numberConstant(use.key.value) ?? 0;
  if (!(index >= 1) || !isInput(table)) return;
  const indices = inputs.get(table) ?? new Map();
  inputs.set(table, indices.has(index) ? indices : indices.set(index, use));
}

/** Whatever is inside decoded data, or a reply of unknown shape, did not come from KEYS either. */
export function partOfUnknown({ origin }: Value): Value {
  return origin?.kind === 'decoded' || origin?.kind === 'reply' ? ofKinds(ANY, origin) : UNKNOWN;
}

function construct(flow: Flow, { fields }: TableConstructorExpression): Value {
  const table = newTable(flow.store.epoch);
  const items: Expression[] = [];
  for (const field of fields) {
    if (field.type === 'TableValue') {
      items.push(field.value);
      continue;
    }
    const key =
      field.type === 'TableKey' ? evaluate(flow, field.key) : { node: field.key, value: constant(field.key.name) };
    const { value } = evaluate(flow, field.value);
    const name = constantOf(key.value);
    if (name === undefined) writeField(flow, table, key, value);
    else table.fields.set(name, newCell(value, flow.store.epoch));
  }
  const { list, rest, mayBeShorter } = evaluateList(flow, items);
  for (let at = 0; at < list.length; at++) table.fields.set(at + 1, newCell(list[at].value, flow.store.epoch));
  table.length = list.length;
  if (rest || mayBeShorter) table.appended.value = rest?.value ?? UNKNOWN;
  table.epoch = flow.store.epoch;
  return tableValue(table);
}
