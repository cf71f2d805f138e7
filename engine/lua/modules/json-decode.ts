import type { Bytes } from '../../../core/bytes';
import { charge, LuaTable, type LuaValue, libraryError, nils, reserve, spend } from '../runtime';
import { fitsStack, tableOf } from './c-api';
import { ARRAY_MARK, type JsonSettings } from './json-settings';
import { JsonTokens, type Token } from './json-tokens';

const ITEMS_PER_RESERVE = 2 ** 20;

export function decodeJson(text: Bytes, settings: JsonSettings): LuaValue {
  if (text.length >= 2 && (text[0] === '\0' || text[1] === '\0')) {
    throw libraryError('JSON parser does not support UTF-16 or UTF-32');
  }
  spend(text.length >> 6);
  charge('jsonByte', text.length);
  const reader = new JsonReader(text, settings);
  const value = reader.read(reader.next(), 0, 1);
  const last = reader.next();
  if (last !== 'T_END') throw reader.unexpected(last, 'the end');
  return value;
}

class JsonReader extends JsonTokens {
  constructor(
    text: Bytes,
    private readonly settings: JsonSettings,
  ) {
    super(text, settings.decodeInvalidNumbers === true);
  }

  /** `slots` is how many values Redis would have on Lua's stack by now. */
  read(token: Token, depth: number, slots: number): LuaValue {
    spend(1);
    charge('jsonDecoded');
    if (token === 'T_NUMBER') charge('jsonNumber');
    if (token === 'T_STRING' || token === 'T_NUMBER' || token === 'T_BOOLEAN' || token === 'T_NULL') return this.value;
    if (token === 'T_OBJ_BEGIN') return this.object(depth + 1, slots + 2);
    if (token === 'T_ARR_BEGIN') return this.array(depth + 1, slots + 1);
    throw this.unexpected(token, 'value');
  }

  private checkDepth(depth: number, slots: number): void {
    if (depth <= this.settings.decodeMaxDepth && fitsStack(slots + 1)) return;
    throw libraryError(`Found too many nested data structures (${depth}) at character ${this.at}`);
  }

  private object(depth: number, slots: number): LuaTable {
    this.checkDepth(depth, slots);
    const table = new LuaTable();
    let token = this.next();
    if (token === 'T_OBJ_END') return table;
    for (; ; token = this.next()) {
      if (token !== 'T_STRING') throw this.unexpected(token, 'object key string');
      const key = this.value;
      token = this.next();
      if (token !== 'T_COLON') throw this.unexpected(token, 'colon');
      table.set(key, this.read(this.next(), depth, slots));
      token = this.next();
      if (token === 'T_OBJ_END') return table;
      if (token !== 'T_COMMA') throw this.unexpected(token, 'comma or object end');
    }
  }

  private array(depth: number, slots: number): LuaTable {
    this.checkDepth(depth, slots);
    charge('newTable');
    charge('resize');
    const items = nils(0);
    let token = this.next();
    if (token !== 'T_ARR_END') {
      for (; ; token = this.next()) {
        // V8 grows an array by a copy half as large again, which a poll would see too late.
        if (items.push(this.read(token, depth, slots)) % ITEMS_PER_RESERVE === 0) reserve(items.length * 12);
        token = this.next();
        if (token === 'T_ARR_END') break;
        if (token !== 'T_COMMA') throw this.unexpected(token, 'comma or array end');
      }
    }
    const table = LuaTable.appended(items);
    if (this.settings.markArrays) table.metatable = arrayMetatable();
    return table;
  }
}

/** Each array gets one of its own. */
function arrayMetatable(): LuaTable {
  const metatable = tableOf({ [ARRAY_MARK]: true });
  metatable.readonly = true;
  return metatable;
}
