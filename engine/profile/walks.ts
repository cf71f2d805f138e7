// The commands that walk more than their words and their reply show.
import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import { sizeOfReply } from '../../core/reply';
import type { Database } from '../keyspace/database';
import type { Value } from '../keyspace/value';
import { ListValue } from '../values/list';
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

/** Redis looks at the nine cells around the centre, which hold a few times the points that match. */
const GEO_CANDIDATES_PER_MATCH = 3;

/** An index finds its node of a list quickly, and then goes through about this many entries there. */
const ENTRIES_TO_INDEX = 80;

const sizeOf = (value: Value | undefined): number => value?.size ?? 0;
const total = (values: (Value | undefined)[]): number => values.reduce((sum, value) => sum + sizeOf(value), 0);
const countIn = (reply: Reply): number => (typeof reply === 'number' ? reply : sizeOfReply(reply).strings);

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
  if (type === 'stream') return ['listpackEntry', 2 * count, count];
  return [encoding === 'skiplist' ? 'freedScored' : encoding === 'hashtable' ? 'freedElement' : 'freedPacked', count];
}

/** If the key goes altogether, that is counted as for any command. */
const trimming: Walk = ({ sources: [value], argv, db }) => {
  const before = sizeOf(value);
  return () => (value && db.getRaw(argv[1]) ? [freeing(value, Math.max(before - value.size, 0))] : []);
};

const intersecting: Walk = ({ sources }) => {
  const smallest = sources.reduce((least, value) => Math.min(least, sizeOf(value)), Infinity);
  const stored = sources[0]?.type === 'zset' ? 'combinedScored' : 'combinedMember';
  return (reply) => [
    ['probedMember', smallest * sources.length],
    [stored, typeof reply === 'number' ? reply : 0],
  ];
};

const sorting: Walk = ({ sources: [value], argv }) => {
  const size = sizeOf(value);
  const by = findOption(argv, 'BY');
  if (by > 0 && !argv[by + 1]?.includes('*')) return [];
  return [
    ['sortedElement', size * Math.log2(size + 1), size],
    ['keyLookup', by > 0 ? 3 * size : 0, size],
  ];
};

const scanning: Walk = ({ sources: [value], argv }) => {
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

const indexing: Walk = ({ sources: [list], argv }) => {
  const distance = Math.abs(Number(argv[2])) || 0;
  return [['listEntry', Math.min(distance, sizeOf(list), ENTRIES_TO_INDEX), 1]];
};

const countingBits: Walk = ({ sources, argv: [, , first, last] }) => {
  const range = Number(first) >= 0 && Number(last) >= 0 ? Math.max(Number(last) - Number(first) + 1, 0) : Infinity;
  return [['bitmapByte', Math.min(total(sources), range), 0]];
};

const findingBit: Walk = ({ sources, argv }) => {
  const [size, start] = [total(sources), Math.max(Number(argv[3]) || 0, 0)];
  return (reply) => [['bitmapByte', 2 * Math.max((countIn(reply) < 0 ? size : countIn(reply) / 8) - start, 0), 0]];
};

/** One key keeps its count until it changes, and says so in the top bit of its header's last byte. */
const countingDistinct: Walk = ({ sources }) => {
  const [first] = sources;
  const isStale = first instanceof StringValue && first.slice(15, 16) >= '\x80';
  return [['hyperLogLog', sources.length > 1 ? sources.length : 2 * Number(isStale), 0]];
};

const searchingPlaces: Walk = ({ sources }) => {
  const size = total(sources);
  return (reply) => [['geoPoint', Math.min(size, GEO_CANDIDATES_PER_MATCH * countIn(reply))]];
};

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
  ['sinter sinterstore sintercard zinter zinterstore zintercard', intersecting],
  ['sunion sunionstore sdiff sdiffstore', bySize('combinedMember')],
  ['zunion zunionstore zdiff zdiffstore', bySize('combinedScored')],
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
  ['lindex lset', indexing],
  [
    'copy dump',
    ({ sources: [value] }) => [
      value?.type === 'string' ? ['newByte', value.size, 0] : ['copiedElement', sizeOf(value)],
    ],
  ],
  ['incrbyfloat hincrbyfloat', () => [['longDouble', 1]]],
  ['bitcount', countingBits],
  ['bitpos', findingBit],
  ['bitop', ({ sources }) => [['bitmapByte', 3 * total(sources), 0]]],
  ['pfmerge', ({ sources }) => [['hyperLogLog', sources.length + 1, 0]]],
  ['pfcount', countingDistinct],
  ['lcs', ({ sources: [first, second] }) => [['lcsCell', sizeOf(first) * sizeOf(second), 0]]],
  ['xrange xrevrange xread xreadgroup xclaim xautoclaim', byReply('streamEntry')],
  ['xdel xdelex xackdel', ({ argv }) => [['streamEntry', 20 * (argv.length - 2), 0]]],
  ['geosearch geosearchstore georadius georadius_ro georadiusbymember georadiusbymember_ro', searchingPlaces],
  ['info', () => (reply) => [['reportByte', sizeOfReply(reply).bytes, 0]]],
];

let byName: Map<string, Walk> | undefined;

export function walkOf(name: string): Walk | undefined {
  byName ??= new Map(WALKS.flatMap(([names, walk]) => names.split(' ').map((each) => [each, walk])));
  return byName.get(name);
}
