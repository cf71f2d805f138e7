import type { Bytes } from '../../core/bytes';
import { LONGEST_HASHED_STRING } from '../../core/bytes-map';
import type { LuaValue } from './values';
import { running, spendOnBytes } from './vm/running';

const double = new Float64Array(1);
const halves = new Uint32Array(double.buffer);

/** Addresses look like those of a 64-bit heap. */
const FIRST_ADDRESS = 0x7f0000010000;
const ADDRESS_STEP = 64;

/** No table has enough nodes to use more bits of a hash, and V8 stores this many with no allocation. */
const HASH_BITS = 2 ** 30 - 1;

/** Lua hashes a string once, when it makes it. For a shorter key than this, doing so at each use is as quick. */
const SHORTEST_REMEMBERED = 13;

/** A run stops remembering hashes when this many more keys were new than were known. */
const NEW_KEYS = 2048;
const MOST_REMEMBERED_BYTES = 2 ** 22;

const remembered = { hashes: new Map<Bytes, number>(), bytes: 0, credit: NEW_KEYS, lastText: '', lastHash: 0 };

/** Redis hashes every byte, where stock Lua skips some of a long string. */
function hashBytes(text: Bytes): number {
  let hash = text.length;
  for (let i = text.length - 1; i >= 0; i--) hash ^= (hash << 5) + (hash >>> 2) + text.charCodeAt(i);
  return hash & HASH_BITS;
}

export function hashString(text: Bytes): number {
  if (text.length < SHORTEST_REMEMBERED) return hashBytes(text);
  spendOnBytes(text.length);
  if (text.length > LONGEST_HASHED_STRING) {
    if (remembered.lastText !== text) remembered.lastHash = hashBytes(text);
    remembered.lastText = text;
    return remembered.lastHash;
  }
  if (remembered.credit === 0) return hashBytes(text);
  const known = remembered.hashes.get(text);
  if (known !== undefined) {
    if (remembered.credit < NEW_KEYS) remembered.credit++;
    return known;
  }
  const hash = hashBytes(text);
  remembered.credit--;
  remembered.bytes += text.length;
  if (remembered.bytes < MOST_REMEMBERED_BYTES) remembered.hashes.set(text, hash);
  return hash;
}

/** Lets go of a run's strings. */
export function forgetHashes(): void {
  if (remembered.bytes > 0) remembered.hashes.clear();
  remembered.bytes = 0;
  remembered.credit = NEW_KEYS;
  remembered.lastText = '';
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

/** The node at which Lua 5.1 starts to look for a key that is no string. `mask` is the number of nodes, less one. */
export function homeNode(key: LuaValue, mask: number): number {
  if (typeof key === 'number') {
    if (key === 0) return 0;
    double[0] = key;
    return (((halves[0] + halves[1]) >>> 0) % (mask | 1)) & mask;
  }
  if (typeof key === 'boolean') return Number(key) & mask;
  return serialNumber(key as object) & mask;
}
