// The commands that walk more than their words and their reply show.
import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import { sizeOfReply } from '../../core/reply';
import type { Database } from '../keyspace/database';
import type { Value } from '../keyspace/value';
import { JsonDocument } from '../values/json/document';
import { childrenOf, type Json } from '../values/json/tree';
import { ListValue } from '../values/list';
import { estimateKeyBytes } from '../values/memory-usage';
import { StringValue } from '../values/string';
import type { Unit } from './units';

/** A unit of work, how much of it, and how many elements that means if not as many. */
export type Work = [unit: Unit, amount: number, elements?: number];

interface CommandStart {
  argv: Bytes[];
  /** Its keys in the order of the words, without the one that it stores to. A missing key is undefined. */
  sources: (Value | undefined)[];
  db: Database;
}

/** It is called before the command. Where it needs the reply too, it gives a function. */
type Walk = (start: CommandStart) => Work[] | ((reply: Reply) => Work[]);

/** A list is a chain of nodes of this size, and each entry takes a few bytes beside its own. */
const LIST_NODE_BYTES = 8192;
const LIST_ENTRY_BYTES = 2;

/** The default of `hll-sparse-max-bytes`. */
const LARGEST_SPARSE_SKETCH = 3000;

/** About how many entries an exact trim of a stream reads. */
const ENTRIES_TO_TRIM = 20;

const sizeOf = (value: Value | undefined): number => value?.size ?? 0;
/** A string has none. A document has one for each scalar. */
export function elementsIn(value: Value | undefined): number {
  if (value instanceof JsonDocument) return countScalars(value.root);
  return value?.type === 'string' ? 0 : sizeOf(value);
}

function countScalars(json: Json): number {
  return childrenOf(json).reduce((sum: number, child) => sum + countScalars(child), 0) || 1;
}

const total = (values: (Value | undefined)[]): number => values.reduce((sum, value) => sum + sizeOf(value), 0);
const countIn = (reply: Reply): number => (typeof reply === 'number' ? reply : sizeOfReply(reply).strings);

/** Whether each element has memory of its own. In the other encodings they are packed together. */
export const isLinked = (value: Pick<Value, 'encoding'> | undefined): boolean =>
  value?.encoding === 'hashtable' || value?.encoding === 'skiplist';

function findOption(argv: Bytes[], option: string): number {
  return argv.findLastIndex((word, at) => at > 1 && word.length === option.length && word.toUpperCase() === option);
}

/** The number after an option, such as COUNT. */
function numberAfter(argv: Bytes[], option: string, fallback: number): number {
  const at = findOption(argv, option);
  return (at > 0 && Number(argv[at + 1])) || fallback;
}

export function freeing({ type, encoding }: Pick<Value, 'type' | 'encoding'>, count: number): Work {
  if (type === 'string') return ['freedPacked', 0];
  if (type === 'ReJSON-RL') return ['freedElement', count];
  if (type === 'array') return ['arrayItem', count];
  if (type === 'stream') return ['listpackEntry', 2 * count, count];
  return [encoding === 'skiplist' ? 'freedScored' : encoding === 'hashtable' ? 'freedElement' : 'freedPacked', count];
}

/** If the key goes altogether, that is counted as for any command. */
const trimming: Walk = ({ sources: [value], argv, db }) => {
  const before = sizeOf(value);
  // To trim a stream exactly, Redis goes through its first node.
  const walked = value?.type === 'stream' && findOption(argv, '~') < 0 ? Math.min(before, ENTRIES_TO_TRIM) : 0;
  return () => {
    if (!value || !db.getRaw(argv[1])) return [];
    const removed = Math.max(before + Number(/^xadd$/i.test(argv[0])) - value.size, 0);
    return [freeing(value, removed), ['streamEntry', removed > 0 ? walked : 0, 0]];
  };
};

/** Its handler notes the members that it tests. A set's intersection is built only to be stored. */
const selecting: Walk = ({ argv: [name] }) => {
  const unit = /^z/i.test(name) ? 'combinedScored' : 'combinedMember';
  return (reply) => [[unit, /^sinter$/i.test(name) ? 0 : countIn(reply)]];
};

const sorting: Walk = ({ sources: [value], argv }) => {
  const size = sizeOf(value);
  const by = findOption(argv, 'BY');
  if (by > 0 && !argv[by + 1]?.includes('*')) return [];
  return [
    ['sortedElement', size * Math.log2(size + 1) * (findOption(argv, 'ALPHA') > 0 ? 1 : 0.5), size],
    ['keyLookup', by > 0 ? 4 * size : 0, size],
  ];
};

const scanning: Walk = ({ sources: [value], argv }) => {
  // A small collection comes in one page.
  if (!isLinked(value)) return [['listEntry', sizeOf(value)]];
  const count = Math.min(numberAfter(argv, 'COUNT', 10), sizeOf(value));
  return [
    ['scannedKey', count],
    ['longDouble', value?.encoding === 'skiplist' ? count : 0],
  ];
};

/** How far a search goes through a list to find `wanted` matches: from the end if negative, and all if 0. */
function searching(list: Value | undefined, sought: Bytes, wanted: number, limit = Infinity): Work[] {
  if (!(list instanceof ListValue)) return [];
  let walked = 0;
  for (let left = Math.abs(wanted) || Infinity; walked < Math.min(list.size, limit) && left > 0; walked++) {
    if (list.at(wanted < 0 ? list.size - 1 - walked : walked) === sought) left--;
  }
  return [['listEntry', walked]];
}

const findingPositions: Walk = ({ sources: [list], argv }) => {
  const rank = numberAfter(argv, 'RANK', 1);
  const count = findOption(argv, 'COUNT') > 2 ? numberAfter(argv, 'COUNT', Infinity) : 1;
  return searching(list, argv[2], rank + Math.sign(rank) * (count - 1), numberAfter(argv, 'MAXLEN', Infinity));
};

/** From the nearer end, past whole nodes, and then from the nearer end of one node. */
const indexing: Walk = ({ sources: [list], argv }) => {
  if (!(list instanceof ListValue)) return [];
  const index = Math.min(Math.abs(Number(argv[2])) || 0, list.size);
  const distance = Math.min(index, list.size - index);
  const perNode = Math.ceil(LIST_NODE_BYTES / ((list.at(0)?.length ?? 0) + LIST_ENTRY_BYTES));
  return [['listEntry', distance / perNode + Math.min(distance, perNode / 4), 1]];
};

/** Packed elements are copied a block at a time. DUMP reads each byte, to compress it. */
const copying: Walk = ({ sources: [value], argv: [name, key] }) => [
  [/^dump$/i.test(name) ? 'jsonByte' : 'newByte', value ? estimateKeyBytes(key, value) : 0, elementsIn(value)],
  ['copiedElement', isLinked(value) ? sizeOf(value) / 2 : 0],
];

/** The module is priced as `cjson` is, with a value for each comma. */
function jsonText(unit: 'jsonEncoded' | 'jsonDecoded', texts: Reply[]): Work[] {
  return texts.flatMap((text): Work[] => {
    if (typeof text !== 'string') return Array.isArray(text) ? jsonText(unit, text) : [];
    const values = text.split(',').length;
    return [
      [unit, 2 * values, values],
      ['jsonByte', text.length, 0],
    ];
  });
}

const usingJson: Walk =
  ({ argv }) =>
  (reply) => [...jsonText('jsonDecoded', argv.slice(2)), ...jsonText('jsonEncoded', [reply])];

const countingBits: Walk = ({ sources, argv: [, , first, last] }) => {
  const range = Number(first) >= 0 && Number(last) >= 0 ? Math.max(Number(last) - Number(first) + 1, 0) : Infinity;
  return [['bitmapByte', Math.min(total(sources), range), 0]];
};

const findingBit: Walk = ({ sources, argv }) => {
  const [size, start] = [total(sources), Math.max(Number(argv[3]) || 0, 0)];
  return (reply) => [['bitmapByte', 2 * Math.max((countIn(reply) < 0 ? size : countIn(reply) / 8) - start, 0), 0]];
};

/** A sparse sketch is read from its start, `share` of the way. */
function readingSketch(sketch: Value | undefined, share: number): Work {
  const size = sizeOf(sketch);
  return size > LARGEST_SPARSE_SKETCH ? ['hyperLogLog', Math.floor(share), 0] : ['sparseByte', size * share, 0];
}

/** One key keeps its count until it changes, and says so in the top bit of its header's last byte. */
const countingDistinct: Walk = ({ sources }) => {
  const [first] = sources;
  if (sources.length > 1) return [['hyperLogLog', sources.length, 0]];
  return first instanceof StringValue && first.slice(15, 16) >= '\x80' ? [readingSketch(first, 2)] : [];
};

/** Where all are sparse, each register is set in turn, until the result is too large for that form. */
const mergingDistinct: Walk = ({ sources }) => {
  const isSparse = sources.every((sketch) => sizeOf(sketch) <= LARGEST_SPARSE_SKETCH);
  const size = isSparse ? Math.min(total(sources), LARGEST_SPARSE_SKETCH) : 0;
  return [
    ['hyperLogLog', sources.length + 1, 0],
    ['sparseByte', size ** 2 / 4, 0],
  ];
};

const addingDistinct: Walk = ({ sources: [sketch], argv }) => argv.slice(2).map(() => readingSketch(sketch, 0.5));

const flushing: Walk = ({ db, argv }) => [
  ['freedScored', argv[1]?.toUpperCase() === 'ASYNC' ? 0 : db.presentKeys.length],
];

const byReply =
  (unit: Unit): Walk =>
  () =>
  (reply) => [[unit, countIn(reply), 0]];
const bySize =
  (unit: Unit): Walk =>
  ({ sources }) => [[unit, total(sources)]];

const WALKS: [names: string, walk: Walk][] = [
  // Its keys must be there to be measured.
  ['del', () => []],
  ['ltrim xtrim xadd zremrangebyscore zremrangebyrank zremrangebylex', trimming],
  ['sinter sinterstore sdiff sdiffstore zinter zinterstore zdiff zdiffstore', selecting],
  ['sunion sunionstore', bySize('combinedMember')],
  ['zunion zunionstore', bySize('combinedScored')],
  ['zrangestore', () => (reply) => [['combinedScored', countIn(reply)]]],
  ['sort sort_ro', sorting],
  ['keys', ({ db }) => [['scannedKey', db.presentKeys.length]]],
  ['scan', ({ db, argv }) => [['scannedKey', Math.min(numberAfter(argv, 'COUNT', 10), db.presentKeys.length)]]],
  ['flushdb flushall', flushing],
  ['hscan sscan zscan', scanning],
  ['zpopmin zpopmax zmpop', byReply('freedScored')],
  ['spop srandmember hrandfield zrandmember', byReply('randomMember')],
  ['lrem', ({ sources: [list], argv }) => searching(list, argv[3], Number(argv[2]))],
  ['linsert', ({ sources: [list], argv }) => searching(list, argv[3], 1)],
  ['lpos', findingPositions],
  ['lindex lset lrange', indexing],
  ['copy dump', copying],
  [
    'restore',
    ({ argv, db }) =>
      () => [['copiedElement', elementsIn(db.getRaw(argv[1])?.value)]],
  ],
  ['incrbyfloat hincrbyfloat', () => [['longDouble', 1]]],
  ['bitcount', countingBits],
  ['bitpos', findingBit],
  ['bitop', ({ sources }) => [['bitmapByte', 3 * total(sources), 0]]],
  ['pfmerge', mergingDistinct],
  ['pfcount', countingDistinct],
  ['pfadd', addingDistinct],
  ['digest', ({ sources }) => [['bitmapByte', 5 * total(sources), 0]]],
  ['lcs', ({ sources: [first, second] }) => [['lcsCell', sizeOf(first) * sizeOf(second), 0]]],
  ['xrange xrevrange xread xreadgroup xclaim xautoclaim', byReply('streamEntry')],
  ['xdel xdelex xackdel', ({ argv }) => [['streamEntry', 20 * (argv.length - 2), 0]]],
  ['hexpire hpexpire hexpireat hpexpireat', () => (reply) => [['pendingEntry', sizeOfReply(reply).items - 1]]],
  ['info', () => (reply) => [['reportByte', sizeOfReply(reply).bytes, 0]]],
];

let byName: Map<string, Walk> | undefined;

export function walkOf(name: string): Walk | undefined {
  byName ??= new Map(WALKS.flatMap(([names, walk]) => names.split(' ').map((each) => [each, walk])));
  return name.startsWith('json.') ? usingJson : byName.get(name);
}
