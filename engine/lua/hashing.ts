import type { Bytes } from '../../core/bytes';
import type { LuaValue } from './values';
import { running } from './vm/running';

const double = new Float64Array(1);
const halves = new Uint32Array(double.buffer);

/** Addresses look like those of a 64-bit heap. */
const FIRST_ADDRESS = 0x7f0000010000;
const ADDRESS_STEP = 64;

/** Redis hashes every byte, where stock Lua skips some of a long string. */
function hashString(text: Bytes): number {
  let hash = text.length;
  for (let i = text.length - 1; i >= 0; i--) hash ^= (hash << 5) + (hash >>> 2) + text.charCodeAt(i);
  return hash;
}

function serialNumber(object: object): number {
  const state = running.thread?.state;
  if (!state) throw new Error('Only running Lua code can use an object as a key');
  let serial = state.addresses.get(object);
  if (serial === undefined) {
    serial = state.addressCount++;
    state.addresses.set(object, serial);
    state.addressed?.push(object);
  }
  return serial;
}

/** The address that `tostring` shows for a table, function or coroutine. */
export function addressOf(object: object): number {
  return FIRST_ADDRESS + serialNumber(object) * ADDRESS_STEP;
}

/** The node at which Lua 5.1 starts to look for a key. `mask` is the number of nodes, less one. */
export function homeNode(key: LuaValue, mask: number): number {
  if (typeof key === 'string') return hashString(key) & mask;
  if (typeof key === 'number') {
    if (key === 0) return 0;
    double[0] = key;
    return (((halves[0] + halves[1]) >>> 0) % (mask | 1)) & mask;
  }
  if (typeof key === 'boolean') return Number(key) & mask;
  return serialNumber(key as object) & mask;
}
