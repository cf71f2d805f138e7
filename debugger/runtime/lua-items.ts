import type { Bytes } from '../../core/bytes';
import { count, MAX_SHOWN_BYTES, showBytes } from '../../core/display';
import { UserError } from '../../core/user-error';
import { LuaTable, type LuaValue, typeName } from '../../engine/lua/runtime';
import { type Item, type Listing, listingOf, UNPAGED_CHILDREN } from './listings';
import { isName, previewValue, showKey } from './preview';

const PIECE_BYTES = 1000;

/** Where a value is kept. A replay makes other tables than the first run, so `get` and `set` start from the frame. */
export interface Origin {
  name: string;
  frame: number;
  expression?: string;
  get?(): LuaValue;
  set?(value: LuaValue): void;
  /** The table that holds the value, and where that is kept. */
  parent?: { table: LuaTable; origin: Origin };
}

export function luaItem(value: LuaValue, origin: Origin): Item {
  const { name, expression, set } = origin;
  const isString = typeof value === 'string';
  const assign = (next: LuaValue): Item => {
    set?.(next);
    return luaItem(next, origin);
  };
  return {
    name,
    expression,
    value: isString ? showBytes(value) : previewValue(value),
    type: describeType(value, origin),
    children: value instanceof LuaTable ? () => tableListing(value, origin) : isString ? pieces(value) : undefined,
    key: isString && origin.parent?.origin.name === 'KEYS' ? value : undefined,
    assign: set && assign,
  };
}

function describeType(value: LuaValue, origin: Origin): string {
  if (value === false) return "boolean (Redis's nil reply, as for a missing key, is false in Lua)";
  for (let outer = origin.parent; outer; outer = outer.origin.parent) {
    if (outer.table === value) return `table (a cycle: this is ${outer.origin.expression ?? outer.origin.name})`;
  }
  return typeName(value);
}

/** The children of a string that is too long to show. */
export function pieces(text: Bytes): Item['children'] {
  if (text.length <= MAX_SHOWN_BYTES) return undefined;
  return () =>
    listingOf(Math.ceil(text.length / PIECE_BYTES), (start, end) =>
      Array.from({ length: end - start }, (_, at): Item => {
        const from = (start + at) * PIECE_BYTES;
        const piece = text.slice(from, from + PIECE_BYTES);
        return {
          name: `${from + 1}..${from + piece.length}`,
          value: showBytes(piece),
          type: count(piece.length, 'byte'),
        };
      }),
    );
}

/** The list from 1 up is indexed. Other fields are named, unless they are too many to list at once. */
function tableListing(table: LuaTable, origin: Origin): Listing {
  const { array, metatable } = table;
  const gap = array.indexOf(undefined);
  let length = gap < 0 ? array.length : gap;
  const dense = length;
  while (table.get(length + 1) !== undefined) length++;
  const inList = (key: LuaValue): boolean => Number.isInteger(key) && (key as number) >= 1 && (key as number) <= length;
  const fields: number[] = [];
  for (let at = table.advance(dense); at > 0; at = table.advance(at)) {
    if (!inList(table.keyAt(at))) fields.push(at);
  }
  const extra = metatable ? 1 : 0;
  const size = extra + fields.length + length;
  const namedCount = extra + (fields.length > UNPAGED_CHILDREN ? 0 : fields.length);
  const child = (at: number): Item => {
    if (at < extra) return luaItem(metatable, metatableOrigin(table, origin));
    const position = fields[at - extra] ?? table.positionOf(at - extra - fields.length + 1);
    return luaItem(table.valueAt(position), fieldOrigin(table, position, origin));
  };
  const slice = (start: number, end: number): Item[] =>
    Array.from({ length: end - start }, (_, at) => child(start + at));
  return { namedCount, indexedCount: size - namedCount, frame: origin.frame, slice };
}

function tableAt({ name, get }: Origin): LuaTable {
  const table = get?.();
  if (table instanceof LuaTable) return table;
  throw new UserError(`${name} is no longer a table`);
}

function metatableOrigin(table: LuaTable, origin: Origin): Origin {
  return {
    name: '(metatable)',
    frame: origin.frame,
    expression: origin.expression && `getmetatable(${origin.expression})`,
    get: origin.get && ((): LuaValue => tableAt(origin).metatable),
    parent: { table, origin },
  };
}

function fieldOrigin(table: LuaTable, position: number, origin: Origin): Origin {
  const key = table.keyAt(position);
  const name = showKey(key);
  const isObject = typeof key === 'object' || typeof key === 'function';
  // Such a key is another object in a replay, but it has the same position.
  const keyIn = (holder: LuaTable): LuaValue => (isObject ? holder.keyAt(position) : key);
  const get = (): LuaValue => tableAt(origin).get(keyIn(tableAt(origin)));
  const set = (value: LuaValue): void => tableAt(origin).set(keyIn(tableAt(origin)), value);
  const hasExpression = origin.expression && !isObject && !/\\x|\u2026/.test(name);
  return {
    name: isObject ? `${name} #${position}` : name,
    frame: origin.frame,
    expression: hasExpression ? `${origin.expression}${isName(key) ? '.' : ''}${name}` : undefined,
    get: origin.get && get,
    set: origin.get && !table.readonly ? set : undefined,
    parent: { table, origin },
  };
}
