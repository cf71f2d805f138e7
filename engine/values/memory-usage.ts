// Estimates of the memory that Redis would use for a key, from the sizes of its structures on a 64-bit machine.
import type { Bytes } from '../../core/bytes';
import type { Row } from '../../core/key-snapshot';
import type { Value } from '../keyspace/value';
import { JsonDocument } from './json/document';
import { childrenOf, isObject, type Json } from './json/tree';
import { EMPTY_LISTPACK_SIZE, listpackEntrySize } from './listpack';
import { StreamValue } from './stream/stream';

/** The object that holds a key's name and points to its value. */
const KEY_BYTES = 20;
const POINTER_BYTES = 8;
/** A string's length and capacity, and its closing zero. */
const STRING_BYTES = 4;

/** For the encodings that store each word apart: the bytes of the empty value, and those added to each row's words. */
const TABLE_BYTES: Record<string, [empty: number, row: number]> = {
  hashtable: [100, 28],
  skiplist: [700, 64],
  'sliced-array': [150, 0],
};
/** Blocks of listpacks, with their index. */
const EMPTY_STREAM_BYTES = 600;
const STREAM_ENTRY_BYTES = 10;
const PENDING_ENTRY_BYTES = 120;

/** The allocator has four sizes between one power of two and the next. */
function allocated(bytes: number): number {
  const step = Math.max(8, 2 ** Math.floor(Math.log2(bytes)) / 4);
  return Math.ceil(bytes / step) * step;
}

/** The bytes of all `count` elements, judged by the first `samples` of them. */
function sampled<T>(elements: Iterable<T>, count: number, samples: number, bytesOf: (element: T) => number): number {
  let [bytes, seen] = [0, 0];
  for (const element of elements) {
    bytes += bytesOf(element);
    if (++seen >= samples) return Math.round((bytes * count) / seen);
  }
  return bytes;
}

export function estimateKeyBytes(key: Bytes, value: Value, samples = Infinity): number {
  const own = KEY_BYTES + key.length;
  if (value.type === 'string') {
    const text = value.encoding === 'int' ? 0 : value.size + STRING_BYTES;
    return value.encoding === 'embstr' ? allocated(own + text) : allocated(own) + allocated(text);
  }
  if (value instanceof JsonDocument) return allocated(own) + estimateJsonBytes(value.root);
  return (
    allocated(own) + (value instanceof StreamValue ? streamBytes(value, samples) : collectionBytes(value, samples))
  );
}

function collectionBytes(value: Value, samples: number): number {
  const table = TABLE_BYTES[value.encoding];
  const hasLabels = value.type === 'hash' || value.type === 'zset';
  const rowBytes = (row: Row): number => {
    const words = hasLabels ? [row.label ?? '', row.value] : [row.value];
    if (table) return table[1] + allocated(words.join('').length + STRING_BYTES * words.length);
    return words.reduce((sum, word) => sum + listpackEntrySize(word), 0);
  };
  return (table?.[0] ?? EMPTY_LISTPACK_SIZE) + sampled(value.rows(), value.size, samples, rowBytes);
}

function streamBytes({ log, groups, size }: StreamValue, samples: number): number {
  let bytes = EMPTY_STREAM_BYTES;
  bytes += sampled(log.entries(), size, samples, ({ fields }) =>
    fields.reduce((sum, word, at) => sum + (at % 2) * listpackEntrySize(word), STREAM_ENTRY_BYTES),
  );
  for (const group of groups.values()) bytes += group.pending.size * PENDING_ENTRY_BYTES;
  return bytes;
}

/** Each value is one word, which points to more where the value does not fit in it. */
export function estimateJsonBytes(value: Json): number {
  if (typeof value === 'string')
    return POINTER_BYTES + (value.length < POINTER_BYTES ? 0 : allocated(value.length + 8));
  if (typeof value === 'number') return 2 * POINTER_BYTES;
  const children = childrenOf(value);
  if (children.length === 0) return POINTER_BYTES;
  // Room doubles, from four. A member also takes a word for its name, and its share of a hash table.
  const spare = 2 ** Math.ceil(Math.log2(Math.max(children.length, 4))) - children.length;
  const own = isObject(value) ? 24 + 10 * children.length + 26 * spare : 16 + POINTER_BYTES * spare;
  const parts = [...(isObject(value) ? value.keys : []), ...children];
  return parts.reduce<number>((sum, part) => sum + estimateJsonBytes(part), own);
}
