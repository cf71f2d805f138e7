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

/** Stock Lua skips some bytes of a long string. */
function shiftAndAdd(text: Bytes, skips: boolean): number {
  const step = skips ? (text.length >>> 5) + 1 : 1;
  let hash = text.length;
  for (let left = text.length; left >= step; left -= step)
    hash ^= (hash << 5) + (hash >>> 2) + text.charCodeAt(left - 1);
  return hash & HASH_BITS;
}

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));
const scramble = (word: number): number => Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);

/** The 32-bit MurmurHash3, with the length as its seed. */
function murmur(text: Bytes): number {
  let hash = text.length;
  let word = 0;
  for (let at = 0; at < text.length; at++) {
    word |= text.charCodeAt(at) << (8 * (at & 3));
    if ((at & 3) < 3) continue;
    hash = (Math.imul(rotate(hash ^ scramble(word), 13), 5) + 0xe6546b64) | 0;
    word = 0;
  }
  hash ^= scramble(word) ^ text.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) & HASH_BITS;
}

const STRING_HASHES = {
  sampled: (text: Bytes): number => shiftAndAdd(text, true),
  whole: (text: Bytes): number => shiftAndAdd(text, false),
  murmur,
};

export type StringHash = keyof typeof STRING_HASHES;

/** The function of the Lua state that was last made or entered on this thread. */
export let hashBytes: (text: Bytes) => number = STRING_HASHES.whole;

export function useStringHash(name: StringHash): void {
  if (hashBytes !== STRING_HASHES[name]) forgetHashes();
  hashBytes = STRING_HASHES[name];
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
