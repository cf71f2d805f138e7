import type { Bytes } from '../../../core/bytes';
import { charge, LuaTable, type LuaValue, libraryError, spend, substring } from '../runtime';
import { readFloat, readInteger } from './byte-reader';
import { checkStack } from './c-api';

/** An array or map whose items are still being read. A map's keys and values count as one item each. */
class OpenTable {
  readonly table = new LuaTable();
  read = 0;
  key: LuaValue;

  constructor(
    readonly isMap: boolean,
    readonly items: number,
    readonly slots: number,
  ) {}
}

function openTable(isMap: boolean, count: number, slots: number): LuaTable | OpenTable {
  if (!isMap) checkStack(slots + 2, 'in function mp_decode_to_lua_array');
  return count === 0 ? new LuaTable() : new OpenTable(isMap, isMap ? 2 * count : count, slots);
}

function expectsKey({ isMap, read }: OpenTable): boolean {
  return isMap && read % 2 === 0;
}

/** Returns whether that was the table's last item. */
function add(open: OpenTable, value: LuaValue): boolean {
  if (expectsKey(open)) open.key = value;
  else open.table.set(open.isMap ? open.key : open.read + 1, value);
  return ++open.read === open.items;
}

/** Reads the MessagePack that Redis knows: it has no binary or extension types. */
export class MessagePackReader {
  constructor(
    private readonly data: Bytes,
    public at: number,
  ) {}

  /**
   * `slots` is how many values Redis would have on Lua's stack by now. This does not recurse, as Redis takes more
   * levels than JavaScript's stack does.
   */
  value(slots: number): LuaValue {
    const open: OpenTable[] = [];
    let parent: OpenTable | undefined;
    for (;;) {
      const item = this.item(parent ? parent.slots + (expectsKey(parent) ? 1 : 2) : slots);
      if (item instanceof OpenTable) {
        if (parent) open.push(parent);
        parent = item;
        continue;
      }
      let value: LuaValue = item;
      for (; parent && add(parent, value); parent = open.pop()) value = parent.table;
      if (!parent) return value;
    }
  }

  private item(slots: number): LuaValue | OpenTable {
    const tag = this.data.charCodeAt(this.take(1));
    checkStack(slots + 1, 'too many return values at once; use unpack_one or unpack_limit instead.');
    spend(1);
    charge('unpacked');
    if (tag < 0x80) return tag;
    if (tag < 0x90) return openTable(true, tag & 0xf, slots);
    if (tag < 0xa0) return openTable(false, tag & 0xf, slots);
    if (tag < 0xc0) return this.string(tag & 0x1f);
    if (tag >= 0xe0) return tag - 0x100;
    if (tag >= 0xdc) return openTable(tag >= 0xde, this.integer(2 << (tag & 1), false), slots);
    return this.scalar(tag);
  }

  private scalar(tag: number): LuaValue {
    if (tag >= 0xd9) return this.string(this.integer(1 << (tag - 0xd9), false));
    // Redis reads an unsigned 64-bit integer as a signed one.
    if (tag >= 0xcc && tag <= 0xd3) return this.integer(1 << (tag & 3), tag >= 0xcf);
    if (tag === 0xca) return readFloat(this.data, this.take(4), 4, true);
    if (tag === 0xcb) return readFloat(this.data, this.take(8), 8, true);
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag === 0xc0) return undefined;
    throw libraryError('Bad data format in input.');
  }

  private take(count: number): number {
    const start = this.at;
    if (start + count > this.data.length) throw libraryError('Missing bytes in input.');
    this.at = start + count;
    return start;
  }

  private integer(size: number, signed: boolean): number {
    return readInteger(this.data, this.take(size), size, true, signed);
  }

  private string(length: number): Bytes {
    return substring(this.data, this.take(length), this.at);
  }
}
