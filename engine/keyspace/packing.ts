// As objects, a collection of two short items takes 200 to 350 bytes. A large database stores it as one string
// until a command needs it.
import type { Bytes } from '../../core/bytes';
import { DEFAULT_SETTINGS } from '../settings';
import { HashValue } from '../values/hash';
import { ListValue } from '../values/list';
import { SetValue } from '../values/set';
import { SortedSetValue } from '../values/sorted-set';
import type { Value } from './value';

/** Below this many keys, the memory is not worth the time. */
export const FEWEST_KEYS_PACKED = 25_000;
/** Values are packed this many at a time: soon enough for their objects to die young, and seldom for a busy key. */
export const PACKING_BATCH = 256;
/** Nothing is packed during a script, which may make and delete keys without end. */
export const MOST_AWAITING_PACKING = 65_536;

/** Within these, a value keeps its compact encoding under the default settings. */
const MOST_ELEMENTS = 8;
const LONGEST_WORD = 64;
const SEPARATOR = '\0';

/** A letter for the kind of value, and then its contents. */
function wordsOf(value: Value): Bytes[] | undefined {
  if (value instanceof SetValue && value.encoding === 'intset') return ['i', ...value.members];
  if (value.encoding !== 'listpack') return undefined;
  if (value instanceof SetValue) return ['s', ...value.members];
  if (value instanceof ListValue) return ['l', ...value.slice()];
  if (value instanceof HashValue) return ['h', ...value.pairs()];
  if (!(value instanceof SortedSetValue)) return undefined;
  return ['z', ...value.slice().flatMap(({ member, score }) => [member, `${score}`])];
}

/** The value as one string, or the value itself if it is not small enough. */
export function pack(value: Value): Value | Bytes {
  const words = value.type === 'string' || value.size > MOST_ELEMENTS ? undefined : wordsOf(value);
  return words?.every((word) => word.length <= LONGEST_WORD && !word.includes(SEPARATOR))
    ? words.join(SEPARATOR)
    : value;
}

export function unpack(packed: Bytes): Value {
  const [kind, ...words] = packed.split(SEPARATOR);
  if (kind === 'l') {
    const list = new ListValue();
    for (const word of words) list.insert(list.size, word);
    return list;
  }
  if (kind === 'i' || kind === 's') {
    const set = new SetValue(kind === 'i' ? 'intset' : 'listpack');
    for (const word of words) set.add(word, DEFAULT_SETTINGS);
    return set;
  }
  const value = kind === 'h' ? new HashValue() : new SortedSetValue();
  for (let at = 0; at < words.length; at += 2) {
    if (value instanceof HashValue) value.set(words[at], words[at + 1], DEFAULT_SETTINGS);
    else value.set(words[at], Number(words[at + 1]), DEFAULT_SETTINGS);
  }
  return value;
}
