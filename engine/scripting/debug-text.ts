import type { Bytes } from '../../core/bytes';
import { quote } from '../../core/quoting';
import { formatNumber, LuaTable, type LuaValue, spend, typeName } from '../lua/runtime';

/** More of one value than anyone reads. The first also ends a cycle. */
const MAX_DEBUG_ITEMS = 200;
const MAX_DEBUG_BYTES = 1000;

/** A value as `redis.debug` shows it. No metamethod runs, so that watching a script does not change it. */
export function debugText(root: LuaValue): Bytes {
  let left = MAX_DEBUG_ITEMS;
  const show = (value: LuaValue): Bytes => {
    spend(1);
    if (typeof value === 'string')
      return quote(value.slice(0, MAX_DEBUG_BYTES)) + (value.length > MAX_DEBUG_BYTES ? '...' : '');
    if (typeof value === 'number') return formatNumber(value);
    if (!(value instanceof LuaTable)) return typeof value === 'boolean' ? String(value) : typeName(value);
    const items: Bytes[] = [];
    for (const [key, item] of value.entries()) {
      if (left-- <= 0) return `{${[...items, '...'].join('; ')}}`;
      items.push(key === items.length + 1 ? show(item) : `[${show(key)}]=${show(item)}`);
    }
    return `{${items.join('; ')}}`;
  };
  return show(root);
}
