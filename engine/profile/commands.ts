// The work that Redis does for a command, worked out from its words, its reply, and the size and encoding of its keys.
import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { keyPositions } from '../../core/catalog/key-positions';
import { isError, isTagged, type Reply } from '../../core/reply';
import type { Database } from '../keyspace/database';
import type { Value } from '../keyspace/value';
import { ListValue } from '../values/list';
import type { Profiler } from './profiler';
import type { Unit } from './units';

interface ReplySize {
  items: number;
  strings: number;
  scores: number;
  bytes: number;
}

export function sizeOfReply(whole: Reply): ReplySize {
  const size = { items: 0, strings: 0, scores: 0, bytes: 0 };
  const parts = [whole];
  for (let reply = parts.pop(); reply !== undefined; reply = parts.pop()) {
    size.items++;
    const items = isTagged(reply) && 'items' in reply ? reply.items : reply;
    const text = isTagged(reply) && 'text' in reply ? reply.text : reply;
    if (Array.isArray(items)) for (const item of items) parts.push(item);
    if (isTagged(reply) && reply.kind === 'double') size.scores++;
    if (typeof text !== 'string') continue;
    size.strings++;
    size.bytes += text.length;
  }
  return size;
}

/** A key as it was before the command. */
type KeyFacts = Pick<Value, 'type' | 'size' | 'encoding'>;

interface CommandRun {
  argv: Bytes[];
  /** Its keys in the order of the words, without the one that it stores to. A missing key is left out. */
  sources: KeyFacts[];
  reply: Reply;
  db: Database;
}

/** A unit of work, how much of it, and how many elements that means if not as many. */
type Work = [unit: Unit, amount: number, elements?: number];

const total = (keys: KeyFacts[]): number => keys.reduce((sum, { size }) => sum + size, 0);
const smallest = (keys: KeyFacts[]): number =>
  keys.length === 0 ? 0 : keys.reduce((least, { size }) => Math.min(least, size), Infinity);
const countIn = (reply: Reply): number => (typeof reply === 'number' ? reply : Array.isArray(reply) ? reply.length : 0);

/** The number after an option, such as COUNT. */
function numberAfter(argv: Bytes[], option: string, fallback: number): number {
  const at = argv.findLastIndex((word) => word.length === option.length && word.toUpperCase() === option);
  return (at > 1 && Number(argv[at + 1])) || fallback;
}

function freeing({ type, encoding }: KeyFacts, count: number): Work {
  if (type === 'string') return ['freedPacked', 0];
  return [encoding === 'skiplist' ? 'freedScored' : encoding === 'hashtable' ? 'freedElement' : 'freedPacked', count];
}

function deleting({ sources }: CommandRun): Work[] {
  const work = sources.map((key) => freeing(key, key.size));
  return [...work, ['freedPacked', 0, work.reduce((sum, [, amount]) => sum + amount, 0)]];
}

function trimming({ sources: [key], argv, db }: CommandRun): Work[] {
  return key ? [freeing(key, Math.max(key.size - (db.getRaw(argv[1])?.value.size ?? 0), 0))] : [];
}

const intersecting = ({ sources, reply }: CommandRun): Work[] => [
  ['probedMember', smallest(sources) * sources.length],
  [sources[0]?.type === 'zset' ? 'combinedScored' : 'combinedMember', typeof reply === 'number' ? reply : 0],
];

const sorting = ({ sources, argv }: CommandRun): Work[] => {
  const size = total(sources);
  const patterns = argv.filter((word, at) => at > 1 && word.includes('*')).length;
  return [
    ['sortedElement', size * Math.log2(size + 1), size],
    ['keyLookup', size * patterns],
  ];
};

const scanning = ({ sources, argv }: CommandRun): Work[] => [
  ['scannedKey', Math.min(numberAfter(argv, 'COUNT', 10), total(sources))],
];

/** Redis looks at the nine cells around the centre, which hold a few times the points that match. */
const GEO_CANDIDATES_PER_MATCH = 3;

/** The commands that walk more than their words and their reply show. */
const WALKS: [names: string, work: (run: CommandRun) => Work[]][] = [
  ['del', deleting],
  ['ltrim xtrim xadd zremrangebyscore zremrangebyrank zremrangebylex', trimming],
  ['sinter sinterstore sintercard zinter zinterstore zintercard', intersecting],
  ['sunion sunionstore sdiff sdiffstore', ({ sources }) => [['combinedMember', total(sources)]]],
  ['zunion zunionstore zdiff zdiffstore', ({ sources }) => [['combinedScored', total(sources)]]],
  ['zrangestore', ({ reply }) => [['combinedScored', countIn(reply)]]],
  ['sort sort_ro', sorting],
  ['keys', ({ db }) => [['scannedKey', db.presentKeys.length]]],
  ['scan', ({ db, argv }) => [['scannedKey', Math.min(numberAfter(argv, 'COUNT', 10), db.presentKeys.length)]]],
  ['hscan sscan zscan', scanning],
  ['spop zpopmin zpopmax', ({ reply }) => [['freedScored', countIn(reply), 0]]],
  [
    'copy dump',
    ({ sources: [key] }) => (key ? [[key.type === 'string' ? 'wordByte' : 'copiedElement', key.size]] : []),
  ],
  // It reads each source, and writes a new string.
  ['bitop', ({ sources }) => [['bitmapByte', 3 * total(sources), 0]]],
  ['bitcount', ({ sources, argv }) => [['bitmapByte', Math.min(total(sources), bytesInRange(argv)), 0]]],
  ['pfmerge', ({ sources }) => [['hyperLogLog', sources.length + 1, 0]]],
  ['pfcount', ({ sources }) => [['hyperLogLog', sources.length > 1 ? sources.length : 0, 0]]],
  ['lcs', ({ sources: [first, second] }) => [['lcsCell', (first?.size ?? 0) * (second?.size ?? 0), 0]]],
  [
    'xrange xrevrange xread xreadgroup xclaim xautoclaim',
    ({ reply }) => [['streamEntry', sizeOfReply(reply).strings, 0]],
  ],
  [
    'geosearch geosearchstore georadius georadius_ro georadiusbymember georadiusbymember_ro',
    ({ sources, reply }) => [['geoPoint', Math.min(total(sources), GEO_CANDIDATES_PER_MATCH * countIn(reply))]],
  ],
];

function bytesInRange([, , first, last]: Bytes[]): number {
  return Number(first) >= 0 && Number(last) >= 0 ? Math.max(Number(last) - Number(first) + 1, 0) : Infinity;
}

let walks: Map<string, (run: CommandRun) => Work[]> | undefined;

/** How many words each element takes, in the commands that look elements up. Any other looks up one. */
const WORDS_PER_ELEMENT: Partial<Record<string, number>> = {
  ...{
    hmget: 1,
    hdel: 1,
    sadd: 1,
    srem: 1,
    smismember: 1,
    zrem: 1,
    zmscore: 1,
    geopos: 1,
    geohash: 1,
    pfadd: 1,
    xack: 1,
    xdel: 1,
  },
  ...{ hset: 2, hmset: 2, zadd: 2, geoadd: 3, rpush: 1, lpush: 1 },
};

/** Finding the elements that the words name, in the first key as the command left it. */
function lookUps({ name, writes }: Command, argv: Bytes[], value: Value | undefined): Work[] {
  const count = Math.max(Math.floor((argv.length - 2) / (WORDS_PER_ELEMENT[name] ?? Infinity)), 1);
  if (!value || argv.length < 3 || value.type === 'string') return [];
  if (value.type === 'stream') return [['streamCommand', count]];
  if (value.type === 'list') return [['listEntry', count]];
  if (value.encoding === 'skiplist' && (writes || !name.endsWith('score') || name.includes('range'))) {
    return [['skiplistLevel', count * Math.log2(value.size), count]];
  }
  if (value.encoding !== 'listpack' && value.encoding !== 'listpackex') return [['hashLookup', count]];
  // A small collection is searched from its start.
  return [[value.type === 'zset' && writes ? 'scoredEntry' : 'listpackEntry', count * value.size, count]];
}

/** How far LREM, LPOS and LINSERT go through a list to find what they look for. */
function searchedEntries({ name }: Command, argv: Bytes[], db: Database): number {
  const list = name === 'lrem' || name === 'lpos' || name === 'linsert' ? db.readWithoutTouch(argv[1]) : undefined;
  if (!(list instanceof ListValue)) return 0;
  const signed = name === 'lrem' ? Number(argv[2]) : name === 'lpos' ? numberAfter(argv, 'RANK', 1) : 1;
  const wantsAll = signed === 0 || (name === 'lpos' && argv.some((word) => word.toUpperCase() === 'COUNT'));
  const sought = name === 'lpos' ? argv[2] : argv[3];
  const limit = Math.min(list.size, name === 'lpos' ? numberAfter(argv, 'MAXLEN', Infinity) : Infinity);
  let walked = 0;
  for (let left = wantsAll ? Infinity : Math.abs(signed); walked < limit && left > 0; walked++) {
    if (list.at(signed < 0 ? list.size - 1 - walked : walked) === sought) left--;
  }
  return walked;
}

/** Runs a command, and counts its work. */
export function profileCommand(
  profiler: Profiler,
  command: Command,
  argv: Bytes[],
  db: Database,
  invoke: () => Reply,
): Reply {
  walks ??= new Map(WALKS.flatMap(([names, work]) => names.split(' ').map((name) => [name, work])));
  const walk = walks.get(command.name);
  const keys = keyPositions(command, argv).map((at) => argv[at]);
  const stores = command.name.endsWith('store') || command.name === 'bitop' || command.name === 'pfmerge';
  const read = command.name === 'copy' ? keys.slice(0, 1) : keys.slice(stores ? 1 : 0);
  const values = walk ? read.flatMap((key) => db.readWithoutTouch(key) ?? []) : [];
  const sources = values.map(({ type, size, encoding }) => ({ type, size, encoding }));
  const searched = searchedEntries(command, argv, db);
  const reply = invoke();
  const size = sizeOfReply(reply);
  const work: Work[] = [
    ['command', 1, 0],
    ['write', Number(command.writes), 0],
    ['word', argv.length, 0],
    ['wordByte', argv.reduce((sum, word) => sum + word.length, 0), 0],
    ['keyLookup', keys.length, 0],
    ['replyItem', size.items, Array.isArray(reply) || size.items > 1 ? size.items - 1 : 0],
    ['replyScore', size.scores, 0],
    ['replyByte', size.bytes, 0],
    ['string', size.strings, 0],
    ['stringByte', size.bytes, 0],
  ];
  if (!isError(reply)) {
    work.push(
      ['listEntry', searched],
      ...lookUps(command, argv, keys.length > 0 ? db.getRaw(keys[0])?.value : undefined),
    );
    for (const part of walk?.({ argv, sources, reply, db }) ?? []) work.push(part);
  }
  // The same elements are often counted in several ways, as when they are walked and then returned.
  let elements = keys.length;
  for (const [unit, amount, count = amount] of work) {
    if (amount > 0) profiler.charge(unit, amount);
    elements = Math.max(elements, count);
  }
  profiler.countCommand(Math.round(elements));
  return reply;
}
