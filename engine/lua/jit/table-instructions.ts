// The JavaScript for reading, writing and making tables. Only a table has `nodes` and `array`, so those are the test.
import { LuaTable } from '../table';
import type { LuaValue } from '../values';
import { CONSTANT_BIT, decodeSize, type Instruction, ITEMS_PER_BATCH, Op } from '../vm/bytecode';
import { FieldCache } from '../vm/field-cache';
import { fixedValues } from './call-instructions';
import { type FunctionWriter, slowly } from './function-writer';

/** Up to here, the size hints of a constructor are exact. */
const SMALL_CONSTRUCTOR = 16;

function nameOf({ prototype }: FunctionWriter, operand: number): FieldCache | undefined {
  return operand & CONSTANT_BIT ? prototype.k[operand - CONSTANT_BIT].cache : undefined;
}

/** Each place in the code gets a cache of its own, as it mostly meets tables of one layout. */
function ownCache(writer: FunctionWriter, { key, hint }: FieldCache): string {
  return writer.constant(Object.assign(new FieldCache(key), { hint }));
}

/** A test that leaves the table's nodes in `t`, and in `h` the offset at which they have the key. */
function hasAtHint(table: string, key: string, cache: string): string {
  return `(t = ${table}?.nodes) !== undefined && (h = ${cache}.hint) < t.length && t[h] === ${key}`;
}

/** A test that leaves the table's array part in `t`. */
function hasIndex(table: string, key: string): string {
  return `typeof ${key} === 'number' && (t = ${table}?.array) !== undefined && (h = ${key} | 0) === ${key} && h > 0 && h <= t.length`;
}

export function writeGet(writer: FunctionWriter, pc: number, { opcode, A, B, C }: Instruction): string {
  const target = writer.registers.at(A, pc);
  const table = opcode === Op.getGlobal ? `upvalues[${B}].value` : writer.registers.at(B, pc);
  const key = writer.operand(C, pc).text;
  const name = nameOf(writer, C);
  const cache = name && ownCache(writer, name);
  const otherwise = slowly(pc, `index(${table}, ${key}, ${cache})`);
  // A method is seldom in the object itself.
  if (opcode === Op.self)
    return `h = ${table}; t = ${otherwise}; ${writer.registers.at(A + 1, pc)} = h; ${target} = t;`;
  const found = cache
    ? `${hasAtHint(table, key, cache)} && (t = t[h + 1])`
    : `${hasIndex(table, key)} && (t = t[h - 1])`;
  const byKey = `${table}?.nodes !== undefined && ${table}.metatable === undefined ? ${slowly(pc, `${table}.get(${key})`)} : `;
  return `${target} = ${found} !== undefined ? t : ${cache ? '' : byKey}${otherwise};`;
}

export function writeSet(writer: FunctionWriter, pc: number, { opcode, A, B, C }: Instruction): string {
  const table = opcode === Op.setGlobal ? `upvalues[${A}].value` : writer.registers.at(A, pc);
  const key = writer.operand(B, pc).text;
  const value = writer.operand(C, pc).text;
  const name = nameOf(writer, B);
  const cache = name && ownCache(writer, name);
  // The array part counts its values, so storing a nil there takes the slow path.
  const [found, entry] = cache
    ? [hasAtHint(table, key, cache), 't[h + 1]']
    : [`${hasIndex(table, key)} && ${value} !== undefined`, 't[h - 1]'];
  return `if (${found} && ${entry} !== undefined && ${table}.readonly === false) ${entry} = ${value};
    else ${slowly(pc, `assign(${table}, ${key}, ${value}, ${cache})`)};`;
}

export function writeSetList(writer: FunctionWriter, pc: number, { A, B, C }: Instruction): string {
  const fixed = `list(${fixedValues(writer, pc, A + 1, B && B + 1)})`;
  const items = B > 0 ? fixed : `joinLists(${fixed}, open)`;
  return `${slowly(pc, `setItems(r${A}, ${(C - 1) * ITEMS_PER_BATCH + 1}, ${items})`)};`;
}

/** No code sees a table before its constructor ends, so a small one is made whole, by its last instruction. */
export function writeNewTable(writer: FunctionWriter, pc: number, { A, B, C }: Instruction): string {
  const isSmall = B <= SMALL_CONSTRUCTOR && C <= SMALL_CONSTRUCTOR && !writer.showsRegisters;
  if (isSmall && (C > 0 ? prepareRecord(writer, pc) : B > 0 && prepareList(writer, pc))) return '';
  if (B === 0 && C === 0) return `r${A} = new LuaTable();`;
  return `r${A} = ${slowly(pc, `createTable(${decodeSize(B)}, ${decodeSize(C)})`)};`;
}

/** The next `count` instructions of one kind that store into the table made at `start`. */
function storesAfter({ prototype: { code } }: FunctionWriter, start: number, opcode: number, count: number): number[] {
  const stores: number[] = [];
  for (let pc = start; stores.length < count; pc++)
    if (code[pc].opcode === opcode && code[pc].A === code[start].A) stores.push(pc);
  return stores;
}

function prepareList(writer: FunctionWriter, start: number): boolean {
  const [pc] = storesAfter(writer, start, Op.setList, 1);
  const { A, B } = writer.prototype.code[pc];
  if (B > 0) writer.prepared.set(pc, `r${A} = LuaTable.of(list(${writer.range(A + 1, B, pc)}));`);
  return B > 0;
}

/** Where each key is a name, the layout is known beforehand, unless a value is nil. */
function prepareRecord(writer: FunctionWriter, start: number): boolean {
  const { code } = writer.prototype;
  const { A, B: arraySize, C: count } = code[start];
  const stores = storesAfter(writer, start, Op.setTable, count);
  const keys = stores.map((pc) => nameOf(writer, code[pc].B)?.key);
  if (keys.includes(undefined) || new Set(keys).size < count) return false;
  const values = stores.map((_, at) => writer.variable(`field${A}_${at}`));
  const fill = (given: LuaValue[]): LuaTable => {
    const table = new LuaTable(arraySize, count);
    for (const [at, key] of keys.entries()) table.set(key, given[at]);
    return table;
  };
  // The model's values are the expressions for the real ones.
  const model = fill(values);
  const nodes = model.nodes.slice();
  for (const key of keys) nodes[model.find(key)] = writer.constant(key);
  const whole = `{ r${A} = new LuaTable(${arraySize}); r${A}.adoptNodes(${writer.constant(model)}, [${nodes.map(String)}]); }`;
  const finish = `if (${values.map((value) => `${value} !== undefined`).join(' && ')}) ${whole}
    else r${A} = ${writer.constant(fill)}(list(${values}));`;
  for (const [at, pc] of stores.entries()) {
    writer.prepared.set(
      pc,
      `${values[at]} = ${writer.operand(code[pc].C, pc).text}; ${at === count - 1 ? finish : ''}`,
    );
  }
  return true;
}
