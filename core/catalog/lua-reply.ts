import type { Protocol } from '../reply';
import type { ReplyType } from './reply-types';

/** The Lua value that a reply becomes. `missing` is what stands for a null reply, where there can be one. */
export type LuaReply = { missing?: 'false' | 'nil' } & (
  | { kind: 'any' | 'boolean' }
  | { kind: 'number'; whole: boolean; about?: number }
  | { kind: 'string'; holds?: 'integer' | 'float'; about?: number }
  /** A table with one named field, such as `{ ok = 'OK' }`. */
  | { kind: 'wrapper'; field: string; inner: LuaReply }
  /** An array that repeats `items`: one for a plain list, two for a flat one. */
  | { kind: 'list'; items: LuaReply[]; filled?: boolean; unbounded?: boolean }
  | { kind: 'tuple'; items: LuaReply[] }
);

const ANY: LuaReply = { kind: 'any' };

export function luaReply(type: ReplyType, protocol: Protocol): LuaReply {
  if (type.resp2Only && protocol === 3) return ANY;
  const present = presentReply(type, protocol);
  return type.optional ? { missing: protocol === 2 ? 'false' : 'nil', ...present } : present;
}

function presentReply(type: ReplyType, protocol: Protocol): LuaReply {
  const wrapper = (field: string, inner: LuaReply = ANY): LuaReply => ({ kind: 'wrapper', field, inner });
  const convert = (part: ReplyType): LuaReply => luaReply(part, protocol);
  const isResp3 = protocol === 3;
  switch (type.kind) {
    case 'any':
      return ANY;
    case 'integer':
      return { kind: 'number', whole: true, about: type.about };
    case 'bulk':
      return { kind: 'string', holds: type.holds, about: type.about };
    case 'status':
      return wrapper('ok', { kind: 'string' });
    case 'double':
      return isResp3 ? wrapper('double', { kind: 'number', whole: false }) : { kind: 'string', holds: 'float' };
    case 'verbatim':
      return isResp3 ? wrapper('verbatim_string') : { kind: 'string' };
    case 'boolean':
      return isResp3 ? { kind: 'boolean' } : { kind: 'number', whole: true };
    case 'tuple':
      return { kind: 'tuple', items: type.items.map(convert) };
    case 'array':
    case 'set':
      if (isResp3 && type.kind === 'set') return wrapper('set');
      return { kind: 'list', items: [convert(type.item)], filled: type.filled, unbounded: type.unbounded };
    default: {
      if (isResp3 && (type.kind === 'map' || type.kind === 'streams')) return wrapper('map');
      const pair = [convert(type.key), convert(type.value)];
      const nested = type.kind === 'streams' || (isResp3 && type.kind === 'pairs');
      const items: LuaReply[] = nested ? [{ kind: 'tuple', items: pair }] : pair;
      return { kind: 'list', items, filled: type.filled, unbounded: type.unbounded };
    }
  }
}
