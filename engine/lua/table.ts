import type { Bytes } from '../../core/bytes';
import { runtimeError } from './errors';
import { hashString, homeNode } from './hashing';
import { ceilLog2, chargeResize, countFilled, KeyCounts, MAX_PART_SIZE } from './table-sizes';
import { type LuaValue, nils } from './values';
import { charge, reserve, running, spend, spendOnBytes } from './vm/running';

/** A node is four entries of `nodes`: its key, its value, the offset of the next in its chain, and a string's hash. */
const NODE = 4;
const VALUE = 1;
const LINK = 2;
const HASH = 3;
const END = -1;

/** Up to here, comparing each key is quicker than hashing one. */
const SCANNED_LENGTH = 4 * NODE;

const keyCounts = new KeyCounts();

const EMPTY: LuaValue[] = [undefined].slice(1);

/**
 * A table with the layout of Lua 5.1: an array part, and a scatter table whose chains run through its own nodes.
 * Scripts see the layout in the order of `pairs` and in the length of a list with holes, so each part grows
 * exactly when it does in Redis. All access here is raw: it knows no metamethods, and ignores `readonly`.
 */
export class LuaTable {
  /** The values of the keys from 1 to its length, some of them nil. */
  array: LuaValue[] = EMPTY;
  nodes: LuaValue[] = EMPTY;
  /** How many values the array part has, if they all come before its nils. Otherwise, or if that is unknown, -1. */
  private filled = 0;
  /** No node from this offset on is free. */
  private freeBelow = 0;
  metatable: LuaTable | undefined = undefined;
  /** Whether scripts are refused any change to it. */
  readonly = false;

  /** The sizes are those of `lua_createtable`. */
  constructor(arraySize = 0, hashSize = 0) {
    running.undoLog?.made(this);
    if (arraySize > 0) this.array = nils(arraySize);
    if (hashSize > 0) this.allocateNodes(hashSize);
  }

  /** A list whose array part is `values` itself, as if it had been created with that size. */
  static of(values: LuaValue[], hashSize = 0): LuaTable {
    const table = new LuaTable(0, hashSize);
    table.array = values;
    table.filled = -1;
    return table;
  }

  /** The table that comes of setting 1, 2, 3... in an empty one, made in one step. It takes over `values`: no nils. */
  static appended(values: LuaValue[]): LuaTable {
    const table = LuaTable.of(values);
    table.filled = values.length;
    if (values.length > 2) table.growArray(1 << ceilLog2(values.length));
    return table;
  }

  get nodeCount(): number {
    return this.nodes.length >> 2;
  }

  get(key: LuaValue): LuaValue {
    if (typeof key === 'number' && this.inArray(key)) return this.array[key - 1];
    const at = this.find(key);
    return at === END ? undefined : this.nodes[at + VALUE];
  }

  /** As in Lua 5.1, even a nil value claims a node for its key. */
  set(key: LuaValue, value: LuaValue): void {
    if (typeof key === 'string') {
      this.setString(key, hashString(key), value);
    } else if (typeof key === 'number' && this.inArray(key)) {
      this.setInArray(key - 1, value);
    } else {
      const at = this.find(key);
      if (at === END) this.add(key, value, 0);
      else this.nodes[at + VALUE] = value;
    }
  }

  /** As `set`, where the key's hash is known. Gives the offset of its node. */
  setString(key: Bytes, hash: number, value: LuaValue): number {
    const at = this.findString(key, hash);
    if (at === END) return this.add(key, value, hash);
    this.nodes[at + VALUE] = value;
    return at;
  }

  /** Makes room for a constructor's list items. */
  ensureArray(size: number): void {
    if (size > this.array.length) this.resize(size, this.nodeCount);
  }

  /** Takes the nodes of a table that got the same keys in the same order, with values of its own in them. */
  adoptNodes(model: LuaTable, nodes: LuaValue[]): void {
    this.nodes = nodes;
    this.freeBelow = model.freeBelow;
  }

  /** What each change by a script starts with. */
  checkWritable(): void {
    if (this.readonly) throw runtimeError('Attempt to modify a readonly table');
    running.undoLog?.beforeChange(this);
  }

  /** Gives a function that puts the table back as it is now, with its layout, which decides the order of `pairs`. */
  save(): () => void {
    const fields = { ...this, array: this.array.slice(), nodes: this.nodes.slice() };
    return () => void Object.assign(this, fields, { array: fields.array.slice(), nodes: fields.nodes.slice() });
  }

  /** The `#` operator. */
  length(): number {
    const { array, filled } = this;
    if (running.profiler !== undefined && array.at(-1) === undefined) charge('lengthStep', Math.log2(array.length + 1));
    if (filled >= 0 && filled < array.length) return filled;
    let present = 0;
    let absent = array.length;
    if (absent > 0 && array[absent - 1] === undefined) {
      while (absent - present > 1) {
        const middle = (present + absent) >>> 1;
        if (array[middle - 1] === undefined) absent = middle;
        else present = middle;
      }
      return present;
    }
    return this.nodes.length === 0 ? absent : this.lengthBeyondArray();
  }

  /** Whether the array part is known to have a value for each key of a range. */
  isFilled(first: number, last: number): boolean {
    return first >= 1 && last <= this.filled;
  }

  /** The entries in the order of `pairs`. */
  *entries(): Generator<[key: LuaValue, value: LuaValue]> {
    for (let at = this.advance(0); at > 0; at = this.advance(at)) yield [this.keyAt(at), this.valueAt(at)];
  }

  /** Walks the entries with no allocation: gives the position after `position`. 0 is both the start and the end. */
  advance(position: number): number {
    const { array, nodes } = this;
    let at = position;
    while (at < array.length) if (array[at++] !== undefined) return at;
    for (let offset = (at - array.length) * NODE; offset < nodes.length; offset += NODE) {
      at++;
      if (nodes[offset + VALUE] !== undefined) return at;
    }
    return 0;
  }

  keyAt(position: number): LuaValue {
    const node = position - this.array.length - 1;
    return node < 0 ? position : this.nodes[node * NODE];
  }

  valueAt(position: number): LuaValue {
    const node = position - this.array.length - 1;
    return node < 0 ? this.array[position - 1] : this.nodes[node * NODE + VALUE];
  }

  /** The position of a key, 0 for nil, or -1 if the table has no such key. */
  positionOf(key: LuaValue): number {
    if (key === undefined) return 0;
    if (typeof key === 'number' && this.inArray(key)) return key;
    const at = this.find(key);
    return at === END ? -1 : this.array.length + (at >> 2) + 1;
  }

  /** The offset of a key in `nodes`, where its value follows it, or -1. */
  find(key: LuaValue): number {
    const nodes = this.nodes;
    if (key === undefined) return END;
    if (nodes.length <= SCANNED_LENGTH) {
      if (typeof key === 'string' && key.length > 64) spendOnBytes(key.length);
      for (let at = 0; at < nodes.length; at += NODE) if (nodes[at] === key) return at;
      return END;
    }
    if (typeof key === 'string') return this.findString(key, hashString(key));
    let at = this.home(key, 0);
    while (at !== END && nodes[at] !== key) at = nodes[at + LINK] as number;
    return at;
  }

  /** As `find`, where the key's hash is known. */
  findString(key: Bytes, hash: number): number {
    const nodes = this.nodes;
    if (nodes.length === 0) return END;
    let at = (hash & ((nodes.length >> 2) - 1)) * NODE;
    while (at !== END && (nodes[at + HASH] !== hash || nodes[at] !== key)) at = nodes[at + LINK] as number;
    return at;
  }

  /** Sets a key that the table does not have. `hash` is 0 for all but a string. Gives its node, if it got one. */
  private add(key: LuaValue, value: LuaValue, hash: number): number {
    if (key === undefined) throw runtimeError('table index is nil');
    if (Number.isNaN(key)) throw runtimeError('table index is NaN');
    let at = this.claimNode(key, hash);
    if (at === END) {
      this.rehash(key);
      if (typeof key === 'number' && this.inArray(key)) {
        this.setInArray(key - 1, value);
        return END;
      }
      at = this.claimNode(key, hash);
    }
    const nodes = this.nodes;
    nodes[at] = key;
    nodes[at + VALUE] = value;
    nodes[at + HASH] = hash;
    return at;
  }

  private setInArray(at: number, value: LuaValue): void {
    const { array, filled } = this;
    if (value === undefined) {
      if (at < filled) this.filled = at === filled - 1 ? at : -1;
    } else if (at >= filled) {
      this.filled = at === filled ? at + 1 : -1;
    }
    array[at] = value;
  }

  private inArray(key: number): boolean {
    return (key | 0) === key && key > 0 && key <= this.array.length;
  }

  private home(key: LuaValue, hash: number): number {
    const mask = this.nodeCount - 1;
    return (typeof key === 'string' ? hash & mask : homeNode(key, mask)) * NODE;
  }

  private lengthBeyondArray(): number {
    let present = this.array.length;
    let absent = present + 1;
    while (this.get(absent) !== undefined) {
      present = absent;
      absent *= 2;
      if (absent > 2 ** 31 - 3) {
        for (present = 0; this.get(present + 1) !== undefined; present++) spend(1);
        return present;
      }
    }
    while (absent - present > 1) {
      const middle = (present + absent) >>> 1;
      if (this.get(middle) === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }

  /**
   * Finds a node for a new key, or -1 if all are taken. A key that is outside its main position is moved, to make room
   * for one that belongs there.
   */
  private claimNode(key: LuaValue, hash: number): number {
    const nodes = this.nodes;
    if (nodes.length === 0) return END;
    const home = this.home(key, hash);
    if (nodes[home + VALUE] === undefined) return home;
    let free = this.freeBelow - NODE;
    while (free >= 0 && nodes[free] !== undefined) free -= NODE;
    if (free < 0) return END;
    this.freeBelow = free;
    let before = this.home(nodes[home], nodes[home + HASH] as number);
    if (before === home) {
      nodes[free + LINK] = nodes[home + LINK];
      nodes[home + LINK] = free;
      return free;
    }
    while (nodes[before + LINK] !== home) before = nodes[before + LINK] as number;
    nodes[before + LINK] = free;
    for (let field = 0; field < NODE; field++) nodes[free + field] = nodes[home + field];
    nodes[home + LINK] = END;
    return home;
  }

  private rehash(newKey: LuaValue): void {
    const { array, nodes } = this;
    spend((array.length + nodes.length) >> 3);
    // The two usual cases need no count of all keys: a list that grows at its end, and a table with only names for keys.
    if (nodes.length === 0 && this.filled === array.length && newKey === array.length + 1 && newKey <= MAX_PART_SIZE) {
      this.resize(1 << ceilLog2(newKey), 0);
      return;
    }
    const names = array.length === 0 && typeof newKey === 'string' ? this.countNames() : -1;
    if (names >= 0) {
      this.resize(0, names + 1);
      return;
    }
    keyCounts.start(array);
    keyCounts.add(newKey);
    for (let at = 0; at < nodes.length; at += NODE) if (nodes[at + VALUE] !== undefined) keyCounts.add(nodes[at]);
    const { arraySize, hashSize } = keyCounts.sizes();
    this.resize(arraySize, hashSize);
  }

  /** How many entries the nodes hold, or -1 if a key may be an index. */
  private countNames(): number {
    const nodes = this.nodes;
    let count = 0;
    for (let at = 0; at < nodes.length; at += NODE) {
      if (typeof nodes[at] === 'number') return -1;
      if (nodes[at + VALUE] !== undefined) count++;
    }
    return count;
  }

  private resize(arraySize: number, hashSize: number): void {
    const { array, nodes } = this;
    // The watchdog may end the script here, but not while entries are on the move.
    reserve(Math.max(arraySize - array.length, 0) * 16 + hashSize * 2 * NODE * 8);
    if (running.profiler !== undefined) chargeResize(arraySize, hashSize);
    if (arraySize > array.length) this.growArray(arraySize);
    this.allocateNodes(hashSize);
    if (arraySize < array.length) {
      this.array = array.slice(0, arraySize);
      if (this.filled > arraySize) this.filled = arraySize;
      for (let at = arraySize; at < array.length; at++) if (array[at] !== undefined) this.add(at + 1, array[at], 0);
    }
    for (let at = nodes.length - NODE; at >= 0; at -= NODE) {
      const key = nodes[at];
      const value = nodes[at + VALUE];
      if (value === undefined) continue;
      if (typeof key === 'number' && this.inArray(key)) this.setInArray(key - 1, value);
      else this.add(key, value, nodes[at + HASH] as number);
    }
    if (this.filled < 0) this.filled = countFilled(this.array);
  }

  private growArray(size: number): void {
    const array = this.array;
    const grown = nils(size);
    for (let at = 0; at < array.length; at++) grown[at] = array[at];
    this.array = grown;
  }

  private allocateNodes(count: number): void {
    if (count > MAX_PART_SIZE) throw runtimeError('table overflow');
    this.nodes = count === 0 ? EMPTY : freeNodes(1 << ceilLog2(count));
    this.freeBelow = this.nodes.length;
  }
}

function freeNodes(count: number): LuaValue[] {
  if (count === 1) return [undefined, undefined, END, 0];
  if (count === 2) return [undefined, undefined, END, 0, undefined, undefined, END, 0];
  const nodes = nils(count * NODE);
  for (let at = 0; at < nodes.length; at += NODE) {
    nodes[at + LINK] = END;
    nodes[at + HASH] = 0;
  }
  return nodes;
}
