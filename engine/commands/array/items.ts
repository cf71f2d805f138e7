import type { Bytes } from '../../../core/bytes';
import { mapReply, type Reply, toInteger } from '../../../core/reply';
import { NO_SUCH_KEY, notImplemented, ReplyError, SYNTAX_ERROR, wrongArity } from '../../errors';
import { noteWork } from '../../profile/notes';
import { ArrayValue, INDEX_LIMIT } from '../../values/array';
import type { Family, Handler } from '../handler';
import { INT64_MAX, int64Argument, integerArgument } from '../numbers';

/** Redis refuses a longer range, since even a missing key would fill it with nils. */
const LONGEST_RANGE = 1_000_000n;
/** How Redis lays an array out, which only ARINFO shows. */
const SLICE_SIZE = 4096n;
const SLICES_PER_BLOCK = 2048n;

export function indexArgument(argument: Bytes, limit: bigint = INDEX_LIMIT): bigint {
  const index = /^\s*(?:\+?\d+|-0+)$/.test(argument) ? BigInt(argument) : limit;
  if (index >= limit) throw new ReplyError('ERR invalid array index');
  return index;
}

const indexArguments = (words: Bytes[]): bigint[] => words.map((word) => indexArgument(word));

export function indexReply(index: bigint): Reply {
  return index > INT64_MAX ? { kind: 'big-number', text: `${index}` } : toInteger(index);
}

const getRange: Handler = ([, key, ...ends], { db }) => {
  const [from, to] = indexArguments(ends);
  const array = db.read(key, ArrayValue);
  const step = from > to ? -1n : 1n;
  const length = (to - from) * step + 1n;
  if (length > LONGEST_RANGE) throw new ReplyError(`ERR range exceeds maximum of ${LONGEST_RANGE} items`);
  return Array.from({ length: Number(length) }, (_, at) => array?.get(from + step * BigInt(at)) ?? null);
};

const getMany: Handler = ([, key, ...words], { db }) => {
  const array = db.read(key, ArrayValue);
  return indexArguments(words).map((index) => array?.get(index) ?? null);
};

const set: Handler = ([, key, start, ...items], { db }) => {
  const first = indexArgument(start);
  if (first + BigInt(items.length) > INDEX_LIMIT) throw new ReplyError('ERR array index overflow');
  const array = db.openOrCreate(key, ArrayValue);
  const added = items.filter((item, at) => array.set(first + BigInt(at), item)).length;
  db.commitChange(key, 'arset', items.length);
  return added;
};

const setMany: Handler = ([, key, ...pairs], { db }) => {
  if (pairs.length % 2 !== 0) throw wrongArity('armset');
  const indices = indexArguments(pairs.filter((_, at) => at % 2 === 0));
  const array = db.openOrCreate(key, ArrayValue);
  const added = indices.filter((index, at) => array.set(index, pairs[2 * at + 1])).length;
  db.commitChange(key, 'armset', indices.length);
  return added;
};

function remove(event: 'ardel' | 'ardelrange'): Handler {
  const width = event === 'ardel' ? 1 : 2;
  return ([, key, ...words], { db }) => {
    if (words.length % width !== 0) throw wrongArity(event);
    const ends = indexArguments(words);
    const array = db.openForWrite(key, ArrayValue);
    if (!array) return 0;
    const before = array.size;
    for (let at = 0; at < ends.length; at += width) {
      for (const [index] of [...array.entries(ends[at], ends[at + width - 1])]) array.delete(index);
    }
    const deleted = before - array.size;
    noteWork('arrayItem', deleted);
    if (deleted > 0) db.commitChange(key, event, deleted);
    return deleted;
  };
}

const insert: Handler = ([, key, ...items], { db }) => {
  const array = db.openOrCreate(key, ArrayValue);
  if (array.cursor + BigInt(items.length) > INDEX_LIMIT) throw new ReplyError('ERR insert index overflow');
  for (const item of items) array.set(array.cursor++, item);
  db.commitChange(key, 'arinsert', items.length);
  return indexReply(array.cursor - 1n);
};

/** The places of a ring from the newest back, round and round. */
function* newestFirst(array: ArrayValue, newest: bigint): Generator<Bytes | undefined> {
  const { length } = array;
  for (let index = newest; ; index = (index || length) - 1n) yield array.get(index);
}

/** Moves the newest items, back to the first empty place, to the start. */
function resizeRing(array: ArrayValue, size: bigint): void {
  const kept: Bytes[] = [];
  for (const item of newestFirst(array, (array.cursor + array.length - 1n) % array.length)) {
    if (item === undefined || kept.length >= size || kept.length >= array.size) break;
    kept.push(item);
  }
  for (const [index] of [...array.entries()]) array.delete(index);
  array.cursor = 0n;
  for (const item of kept.reverse()) array.set(array.cursor++, item);
}

const ring: Handler = ([, key, sizeWord, ...items], { db }) => {
  const size = BigInt(int64Argument(sizeWord, 'ERR invalid size'));
  if (size <= 0n) throw new ReplyError('ERR size must be positive');
  const array = db.openOrCreate(key, ArrayValue);
  const { length, cursor } = array;
  if (size < length || (size > length && cursor > 0n && cursor < length)) resizeRing(array, size);
  for (const item of items) {
    array.cursor %= size;
    array.set(array.cursor++, item);
  }
  db.commitChange(key, 'arring', items.length);
  return indexReply(array.cursor - 1n);
};

const seek: Handler = ([, key, index], { db }) => {
  const cursor = indexArgument(index, INDEX_LIMIT + 1n);
  const array = db.openForWrite(key, ArrayValue);
  if (!array) return 0;
  array.cursor = cursor;
  db.commitChange(key, 'arseek');
  return 1;
};

const lastItems: Handler = ([, key, countWord, ...options], { db }) => {
  const count = integerArgument(countWord, 'ERR invalid COUNT');
  if (count <= 0) return [];
  if (options.length > 1) throw wrongArity('arlastitems');
  if (options.length === 1 && options[0].toUpperCase() !== 'REV') throw SYNTAX_ERROR;
  const array = db.read(key, ArrayValue);
  if (!array) return [];
  const items: Reply[] = [];
  for (const item of newestFirst(array, (array.cursor || array.length) - 1n)) {
    if (items.push(item ?? null) >= Math.min(count, array.size)) break;
  }
  return options.length === 1 ? items : items.reverse();
};

/** The directory's size is the one that the present items need. Redis's may be left larger by deleted ones. */
const info: Handler = ([, key, ...options], { db }) => {
  if (options.length > 0 && options.join(' ').toUpperCase() !== 'FULL') throw SYNTAX_ERROR;
  const array = db.read(key, ArrayValue);
  if (!array) throw NO_SUCH_KEY;
  if (options.length > 0) throw notImplemented('ARINFO with FULL');
  const slots = (array.length - 1n) / SLICE_SIZE + 1n;
  const blocks = slots > SLICES_PER_BLOCK ? array.countRuns(SLICE_SIZE * SLICES_PER_BLOCK) : 0;
  const facts = {
    count: array.size,
    len: indexReply(array.length),
    'next-insert-index': indexReply(array.cursor % INDEX_LIMIT),
    slices: array.countRuns(SLICE_SIZE),
    'directory-size': 2 ** Math.ceil(Math.log2(blocks > 0 ? Math.max(blocks, 4) : Number(slots))),
    'super-dir-entries': blocks,
    'slice-size': Number(SLICE_SIZE),
  };
  return mapReply(Object.entries(facts).flat());
};

export const ARRAY_ITEMS: Family = {
  arget: ([, key, index], { db }) => {
    const array = db.read(key, ArrayValue);
    const at = indexArgument(index);
    return array?.get(at) ?? null;
  },
  armget: getMany,
  argetrange: getRange,
  arset: set,
  armset: setMany,
  ardel: remove('ardel'),
  ardelrange: remove('ardelrange'),
  arlen: ([, key], { db }) => indexReply(db.read(key, ArrayValue)?.length ?? 0n),
  arcount: ([, key], { db }) => db.read(key, ArrayValue)?.size ?? 0,
  arinsert: insert,
  arring: ring,
  arnext: ([, key], { db }) => {
    const cursor = db.read(key, ArrayValue)?.cursor ?? 0n;
    return cursor === INDEX_LIMIT ? null : indexReply(cursor);
  },
  arseek: seek,
  arlastitems: lastItems,
  arinfo: info,
};
