import type { Bytes } from '../../../core/bytes';
import { LuaTable, type LuaValue, libraryError, spend } from '../runtime';
import { readFloat, readInteger } from './byte-reader';
import { checkStack } from './c-api';

/** Reads the MessagePack that Redis knows: it has no binary or extension types. */
export class MessagePackReader {
  constructor(
    private readonly data: Bytes,
    public at: number,
  ) {}

  /** `slots` is how many values Redis would have on Lua's stack by now. */
  value(slots: number): LuaValue {
    const tag = this.data.charCodeAt(this.take(1));
    checkStack(slots + 1, 'too many return values at once; use unpack_one or unpack_limit instead.');
    spend(1);
    if (tag < 0x80) return tag;
    if (tag < 0x90) return this.map(tag & 0xf, slots);
    if (tag < 0xa0) return this.array(tag & 0xf, slots);
    if (tag < 0xc0) return this.string(tag & 0x1f);
    if (tag >= 0xe0) return tag - 0x100;
    if (tag >= 0xde) return this.map(this.integer(2 << (tag - 0xde), false), slots);
    if (tag >= 0xdc) return this.array(this.integer(2 << (tag - 0xdc), false), slots);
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
    return this.data.slice(this.take(length), this.at);
  }

  private array(count: number, slots: number): LuaTable {
    checkStack(slots + 2, 'in function mp_decode_to_lua_array');
    const table = new LuaTable();
    for (let key = 1; key <= count; key++) table.set(key, this.value(slots + 2));
    return table;
  }

  private map(count: number, slots: number): LuaTable {
    const table = new LuaTable();
    for (let left = count; left > 0; left--) table.set(this.value(slots + 1), this.value(slots + 2));
    return table;
  }
}
