// Lua values as text. No metamethod runs, so that looking at a script never changes it.
import type { Bytes } from '../../core/bytes';
import { showBytes } from '../../core/display';
import { KEYWORDS } from '../../core/script/tokens';
import { formatNumber, LuaClosure, LuaTable, type LuaValue, typeName, Userdata } from '../../engine/lua/runtime';

/** About what fits beside a name. */
export const PREVIEW_LENGTH = 100;
const PREVIEW_DEPTH = 2;

export function isName(key: LuaValue): key is Bytes {
  return typeof key === 'string' && /^[A-Za-z_]\w*$/.test(key) && !KEYWORDS.has(key);
}

/** With all its digits, where `tostring` would round to 14. */
function showNumber(value: number): string {
  if (!Number.isFinite(value) || value === 0) return formatNumber(value);
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? `${BigInt(value)}` : `${value}`;
}

/** A table's key, as it is written in a constructor. */
export function showKey(key: LuaValue): string {
  return isName(key) ? key : `[${previewValue(key, PREVIEW_LENGTH, 0)}]`;
}

/** Cut to about `room` characters, and to `depth` levels of tables. */
export function previewValue(root: LuaValue, room: number = PREVIEW_LENGTH, depth: number = PREVIEW_DEPTH): string {
  const open: LuaTable[] = [];

  function showTable(table: LuaTable, left: number): string {
    if (open.includes(table)) return '<cycle>';
    if (open.length === depth) return table.advance(0) === 0 ? '{}' : '{…}';
    open.push(table);
    const items: string[] = [];
    let used = 0;
    for (const [key, item] of table.entries()) {
      const label = key === items.length + 1 ? '' : `${showKey(key)} = `;
      items.push(used < left ? label + show(item, left - used) : '…');
      if (used >= left) break;
      used += items[items.length - 1].length + 2;
    }
    open.pop();
    return `{${items.join(', ')}}`;
  }

  function show(value: LuaValue, left: number): string {
    if (typeof value === 'string') return showBytes(value, Math.max(left, 20));
    if (typeof value === 'number') return showNumber(value);
    if (typeof value === 'boolean') return `${value}`;
    if (value instanceof LuaTable) return showTable(value, left);
    if (value instanceof LuaClosure && value.p.name) return `function ${value.p.name}`;
    return value instanceof Userdata && value.address === 0 ? 'cjson.null' : typeName(value);
  }

  return show(root, room);
}
