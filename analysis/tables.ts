import type { Node } from 'luaparse';
import type { Bytes } from '../core/bytes';
import { cached } from '../core/cached';
import type { LuaReply } from '../core/catalog/lua-reply';
import { derive, identify, operandsOf, sourcesOf } from './derivation';
import { type Flow, isRecording, readCell } from './flow';
import { join } from './join';
import type { Contents } from './uses';
import {
  ANY,
  type Cell,
  constant,
  constantOf,
  copy,
  FALSE,
  type Fact,
  isKnown,
  isOnly,
  isUsually,
  NEVER,
  NIL,
  NIL_VALUE,
  NUMBER,
  newCell,
  newFact,
  newId,
  numberConstant,
  type Operand,
  type Origin,
  ofKinds,
  refine,
  restrict,
  STRING,
  TABLE,
  type Table,
  TRUE,
  UNKNOWN,
  type Value,
  withNumber,
  withProofs,
} from './value';
import { failureOf, numberFacts } from './value-facts';

/** A table with more fields than this is not searched for what an unknown key may give. */
const MAX_FIELDS = 64;
/** How many values of a returned or encoded table are looked at. */
const MAX_CONTENTS = 256;

export function newTable(epoch: number, source?: Table['source']): Table {
  const shape = source?.shape;
  return {
    id: newId(),
    writes: 0,
    filling: undefined,
    source,
    fields: new Map(),
    length: shape?.kind === 'tuple' ? shape.items.length : undefined,
    appended: newCell(NEVER),
    numbered: newCell(NEVER),
    named: newCell(NEVER),
    filled: newFact(shape?.kind !== 'list' || shape.filled),
    bounded: newFact(shape?.kind !== 'list' || !shape.unbounded),
    keyed: newCell(NEVER),
    hasOwnNames: false,
    epoch,
  };
}

export function tableValue(table: Table): Value {
  const value = ofKinds(TABLE, table.source?.origin);
  value.tables = [table];
  return value;
}

export function inputTable(kind: 'keys' | 'argv', node: Node): Table {
  return newTable(0, { origin: { kind, node }, shape: { kind: 'list', items: [{ kind: 'string' }] } });
}

export function isInput({ source }: Table): boolean {
  return source?.origin.kind === 'keys' || source?.origin.kind === 'argv';
}

/** The value for a reply, or a part of one. */
export function shapedValue(flow: Flow, shape: LuaReply, origin: Origin, present: Fact = newFact()): Value {
  const value = presentValue(flow, shape, origin);
  if (!shape.missing || origin.kind !== 'reply') return value;
  value.kinds |= shape.missing === 'false' ? FALSE : NIL;
  value.failure = failureOf({ command: origin.command, present });
  return value;
}

function presentValue(flow: Flow, shape: LuaReply, origin: Origin): Value {
  if (shape.kind === 'any') return ofKinds(ANY, origin);
  if (shape.kind === 'boolean') return ofKinds(TRUE | FALSE, origin);
  if (shape.kind !== 'number' && shape.kind !== 'string')
    return tableValue(newTable(flow.store.epoch, { origin, shape }));
  const value = ofKinds(shape.kind === 'number' ? NUMBER : STRING, origin);
  const isScore =
    shape.kind === 'string' && shape.holds === 'float' && origin.kind === 'reply' && /^B?Z/.test(origin.command);
  const fraction = shape.kind === 'number' ? !shape.whole : shape.holds === 'float' && (isScore ? 'score' : true);
  const numeric = shape.kind === 'string' && shape.holds !== undefined;
  if (fraction || numeric || shape.about) value.number = numberFacts({ numeric, fraction, magnitude: shape.about });
  return value;
}

/** What a table held under a key when it was made. With no key, any of its items. */
function initialValue(flow: Flow, table: Table, key: Bytes | number | undefined, node: Node): Value {
  if (!table.source) return NIL_VALUE;
  const { shape, origin, together, present } = table.source;
  const index = typeof key === 'number' ? key : undefined;
  const part: Origin =
    origin.kind === 'reply'
      ? {
          kind: 'reply',
          node: origin.node,
          command: origin.command,
          use: origin.use,
          part: true,
          item: origin.part ? undefined : index,
        }
      : ({ kind: origin.kind, node, index } as Origin);
  if (shape.kind === 'wrapper') return key === shape.field ? shapedValue(flow, shape.inner, part) : UNKNOWN;
  if (typeof key === 'string' || !('items' in shape)) return UNKNOWN;
  if (index !== undefined && (index < 1 || index > (table.length ?? index))) return UNKNOWN;
  const shapes = index === undefined ? shape.items : [shape.items[(index - 1) % shape.items.length] ?? { kind: 'any' }];
  const proven = together ?? newFact(index !== undefined && present?.(index));
  const joined = shapes.map((itemShape) => shapedValue(flow, itemShape, part, proven)).reduce(join);
  // It may be a member as well as a score.
  const item = shapes.length > 1 ? withNumber(joined, { numeric: false, fraction: false }) : joined;
  if (shape.kind === 'tuple' || shape.filled) return item;
  const optional = withProofs(item, {
    ifTrue: [table.filled],
  });
  if (!item.failure.missing) optional.kinds |= NIL;
  return optional;
}

export function fieldCell(flow: Flow, table: Table, key: Bytes | number, node: Node): Cell {
  return cached(table.fields, key, () => newCell(initialValue(flow, table, key, node), table.epoch));
}

/** In a list that mixes keys and values, as for MSET, an item's origin is not known. */
function joinItems(a: Value, b: Value): Value {
  const mixed = a.origin && b.origin && (a.origin.kind === 'keys') !== (b.origin.kind === 'keys');
  if (!mixed) return join(a, b);
  const item = copy(join(a, b));
  item.origin = undefined;
  return item;
}

/** Any one of the values that the table holds under number keys, or under keys of any kind. */
export function anyItem(flow: Flow, table: Table, node: Node, keys: 'numbers' | 'all', combine = joinItems): Value {
  flow.ranged.add(table);
  let item = joinItems(refine(table.appended.value), refine(table.numbered.value));
  if (keys === 'all') item = joinItems(item, refine(table.named.value));
  if (table.source) return item.kinds === 0 ? initialValue(flow, table, undefined, node) : UNKNOWN;
  if (table.fields.size > MAX_FIELDS || table.epoch !== flow.store.epoch) return UNKNOWN;
  for (const [key, { value }] of table.fields) {
    if (keys === 'all' || typeof key === 'number') item = combine(item, restrict(refine(value), ~NIL));
  }
  return item.kinds === 0 ? UNKNOWN : item;
}

/** Reads `table[key]`. */
export function readField(flow: Flow, table: Table, key: Operand, node: Operand['node']): Operand {
  const name = constantOf(key.value);
  const isItem = isUsually(key.value, NUMBER);
  if (name === undefined) {
    const item = anyItem(flow, table, node, isItem ? 'numbers' : 'all');
    if (!table.source || item === UNKNOWN) return { node, value: join(item, NIL_VALUE) };
    if (isUsually(key.value, STRING)) return { node, value: UNKNOWN };
    const isScore = isSecondOfPair(table, key.value);
    // `values[i]` can be narrowed, whatever `i` is.
    const cell = cached(table.fields, `[${identify(key.value)}]`, () =>
      newCell(
        derive(isScore ? withNumber(item, { numeric: true }) : copy(item), '[]', [constant(table.id), key.value], node),
      ),
    );
    return { node, value: readCell(flow, cell, false), cell };
  }
  const cell = fieldCell(flow, table, name, node);
  const value = readCell(flow, cell, typeof name === 'number' ? !table.source : flow.bindings.assignedFields.has(name));
  const isAbsent = value.kinds === NIL;
  const loose = isItem ? joinItems(table.numbered.value, isAbsent ? table.appended.value : NEVER) : table.named.value;
  if (loose.kinds !== 0 && !value.callee.closure)
    return { node, value: isAbsent ? join(refine(loose), value) : UNKNOWN };
  return isAbsent && table.epoch !== flow.store.epoch ? { node, value: UNKNOWN } : { node, value, cell };
}

/** As `flat[i + 1]` is in `for i = 1, #flat, 2`, where the second of each pair spells a number. */
function isSecondOfPair({ source }: Table, index: Value): boolean {
  const second = source?.shape.kind === 'list' ? source.shape.items[1] : undefined;
  if (second?.kind !== 'string' || !second.holds || (index.number.sample ?? 1) % 2 !== 0) return false;
  const loop = (operandsOf(index, '+')?.[0] ?? index).derivation?.node;
  return loop?.type === 'ForNumericStatement' && loop.step?.type === 'NumericLiteral' && loop.step.value === 2;
}

function store(flow: Flow, cell: Cell, value: Value): void {
  flow.store.set(cell, joinItems(cell.value, value));
}

/** The first pass over a loop makes the same writes as the second, so only one is counted. */
export function noteWrite(flow: Flow, table: Table): void {
  if (!flow.isFirstPass) table.writes++;
}

export function append(flow: Flow, table: Table, value: Value): void {
  noteWrite(flow, table);
  store(flow, table.appended, value);
  flow.store.proveOne(table.filled);
}

export function writeField(flow: Flow, table: Table, key: Operand, value: Value): void {
  const name = constantOf(key.value);
  const { node } = key;
  noteWrite(flow, table);
  if (key.value.kinds & STRING && !isUsually(key.value, NUMBER)) table.hasOwnNames = true;
  if (name !== undefined) flow.store.set(fieldCell(flow, table, name, node), value);
  else if (isPastTheEnd(key.value)) append(flow, table, value);
  else {
    if (isRecording(flow)) noteFilling(flow, table, key.value, value);
    if (key.value.kinds !== STRING) store(flow, table.numbered, value);
    if (key.value.kinds !== NUMBER) store(flow, table.named, value);
    if (isUsually(key.value, STRING) && !isOnly(value, NIL)) flow.store.set(table.keyed, UNKNOWN);
  }
}

/** `#list + 1`. */
function isPastTheEnd(index: Value): boolean {
  const terms = operandsOf(index, '+') ?? [];
  return terms.some((term) => operandsOf(term, '#')) && terms.some((term) => numberConstant(term) === 1);
}

/** Notes a store at the index of a loop, whose end then sees whether every path through a round made one. */
function noteFilling(flow: Flow, table: Table, index: Value, item: Value): void {
  const [base, offset] = operandsOf(index, '+') ?? operandsOf(index, '-') ?? [];
  const { derivation, number } = offset && numberConstant(offset) !== undefined ? base : index;
  if (derivation?.operator !== 'loop' || number.sample === undefined || table.source || table.length) return;
  const loop = flow.block.loops.find(({ node }) => node === derivation.node);
  // A counter of the script's own is an index only if it moves in every round, and not just with each item.
  const [, next] = derivation.operands;
  if (!loop || (next && !operandsOf(next, '+')?.some((term) => numberConstant(term) === 1))) return;
  if (table.filling?.loop !== loop) {
    table.filling = { loop, writes: 0, isStored: newFact(), skips: false };
    loop.filled.push(table);
  }
  table.filling.writes++;
  if (!mayBeNothing(refine(item))) flow.store.proveOne(table.filling.isStored);
}

/** Whether a missing reply, or a path of the script's own, makes it nil. An index past a list's end does not count. */
function mayBeNothing(item: Value): boolean {
  const { missing } = item.failure;
  if (!(item.kinds & NIL)) return false;
  // A hash's fields come together, so a test of one mostly stands for the others.
  if (missing) return missing.command !== 'HMGET';
  const mayBeNilAnyway = ({ kinds, derivation, origin }: Value): boolean => {
    if (!(kinds & NIL)) return false;
    if (derivation?.operator === 'either') return derivation.operands.length === 1;
    if (derivation) return /^(\[\]|tonumber)$/.test(derivation.operator);
    return origin?.kind === 'reply' ? origin.part : origin?.kind === 'keys' || origin?.kind === 'argv';
  };
  return isKnown(item) && !sourcesOf(item, (operator) => operator === 'either').some(mayBeNilAnyway);
}

/** The value goes where the analysis cannot follow, and may be changed or checked there. */
export function markEscaped(flow: Flow, { tables = [], failure: { pcallResult } }: Value): void {
  if (pcallResult) pcallResult.checked = true;
  for (const table of tables) {
    flow.ranged.add(table);
    if (isInput(table)) continue;
    noteWrite(flow, table);
    flow.store.set(table.numbered, UNKNOWN);
    flow.store.set(table.named, UNKNOWN);
    flow.store.prove([table.filled, table.bounded]);
  }
}

/** What a value holds now: one result for each table of the script's own that it may be. */
export function contentsOf(flow: Flow, value: Value): Contents[] {
  let budget = flow.callBudget > 0 ? MAX_CONTENTS : 0;
  const within = new Set<Table>();
  const read = (held: Value, table = held.tables?.[0]): Contents => {
    const contents: Contents = { value: held, entries: [], keyed: false, closed: false, skippedBy: undefined };
    if (!table || table.source || within.has(table)) return contents;
    within.add(table);
    for (const [key, cell] of table.fields) {
      if (budget-- <= 0) break;
      flow.callBudget--;
      if (cell.value.kinds !== NIL) contents.entries.push({ key, contents: read(refine(cell.value)) });
    }
    for (const cell of [table.appended, table.numbered, table.named]) {
      if (cell.value.kinds !== 0 && budget-- > 0) contents.entries.push({ contents: read(refine(cell.value)) });
    }
    within.delete(table);
    if (table.filling?.skips && table.filling.writes === table.writes) contents.skippedBy = table.filling.loop;
    contents.keyed = table.keyed.value.kinds !== 0;
    contents.closed = budget > 0 && table.appended.value.kinds === 0 && table.numbered.value.kinds === 0;
    return contents;
  };
  return value.tables?.map((table) => read(value, table)) ?? [read(value)];
}
