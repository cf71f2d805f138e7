// The work that Redis does for a command, worked out from its words, its reply, and the size and encoding of its keys.
import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { keyPositions } from '../../core/catalog/key-positions';
import { isError, type Reply, sizeOfReply } from '../../core/reply';
import type { Database } from '../keyspace/database';
import type { Value } from '../keyspace/value';
import { withNotes } from './notes';
import type { Profiler } from './profiler';
import type { Unit } from './units';
import { elementsIn, freeing, isLinked, type Work, walkOf } from './walks';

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

const BY_SCORE = /byscore$|^zcount$/;

/** Finding the elements that the words name, in the first key as the command left it. */
function lookUps({ name, writes }: Command, argv: Bytes[], value: Value | undefined): Work[] {
  const count = Math.max(Math.floor((argv.length - 2) / (WORDS_PER_ELEMENT[name] ?? Infinity)), 1);
  if (!value || argv.length < 3 || value.type === 'string') return [];
  if (name === 'xack') return [['streamEntry', 2 * count, count]];
  if (value.type === 'stream') return [['streamCommand', count]];
  if (value.type === 'ReJSON-RL') return [['streamCommand', 2, 0]];
  if (value.type === 'list') return [['listEntry', count]];
  if (value.encoding === 'skiplist' && (writes || !name.endsWith('score') || name.includes('range'))) {
    return [['skiplistLevel', count * Math.log2(value.size), count]];
  }
  if (value.encoding !== 'listpack' && value.encoding !== 'listpackex') return [['hashLookup', count]];
  // A small collection is searched from its start.
  const readsScores = value.type === 'zset' && (writes || BY_SCORE.test(name) || /^byscore$/i.test(argv[4]));
  return [[readsScores ? 'scoredEntry' : 'listpackEntry', count * value.size, count]];
}

/** These take a value away without freeing it there and then. */
const KEEPS_VALUES = new Set(['unlink', 'move']);

const MB = 2 ** 20;

/** A string keeps at most a megabyte to spare, and moves when that is used up. */
function bytesToGrow(before: number, after: number): number {
  if (after <= before) return 0;
  return after - before + (Math.floor(after / MB) > Math.floor(before / MB) ? before / 2 : 0);
}

/** The elements of a smaller collection are mostly found in the processor's caches. */
const CACHED_ELEMENTS = 4096;

const doublingsPastCache = (size: number): number => Math.log2(Math.max(size / CACHED_ELEMENTS, 1));

/** Notes the values of a write's keys. It gives a function for the work of freeing those that go, and of growing strings. */
function watchValues(keys: Bytes[], db: Database): () => Work[] {
  const values = keys.map((key) => db.getRaw(key)?.value);
  const before = values.map((value) => value && { type: value.type, encoding: value.encoding, size: value.size });
  return () => {
    const after = keys.map((key) => db.getRaw(key)?.value);
    const work: Work[] = [];
    let freed = 0;
    for (const [at, old] of before.entries()) {
      const now = after[at];
      if (now?.type === 'string')
        work.push(['newByte', bytesToGrow(old?.type === 'string' ? old.size : 0, now.size), 0]);
      // RENAME only moves its value to the next key.
      if (!old || old.type === 'string' || now === values[at] || after[at + 1] === values[at]) continue;
      const count = old.type === 'ReJSON-RL' ? elementsIn(values[at]) : old.size;
      freed += count;
      work.push(freeing(old, count), ['freedPacked', 0, freed]);
    }
    return work;
  };
}

function sourcesOf({ name }: Command, keys: Bytes[]): Bytes[] {
  if (name === 'copy') return keys.slice(0, 1);
  return name.endsWith('store') || name === 'bitop' || name === 'pfmerge' ? keys.slice(1) : keys;
}

/** The size of the largest collection that a command goes through whose elements lie apart in memory. */
function largestLinked({ name }: Command, keys: Bytes[], db: Database): number {
  if (name === 'keys' || name === 'scan') return db.presentKeys.length;
  const values = keys.map((key) => db.getRaw(key)?.value);
  return values.reduce((most, value) => (value && isLinked(value) ? Math.max(most, value.size) : most), 0);
}

/** Handlers note these several times for one element. */
const PARTS_OF_ELEMENTS = new Set<Unit>(['globRetry', 'listpackEntry']);

/** Runs a command, and counts its work. */
export function profileCommand(
  profiler: Profiler,
  command: Command,
  argv: Bytes[],
  db: Database,
  invoke: () => Reply,
): Reply {
  const keys = keyPositions(command, argv).map((at) => argv[at]);
  const walk = walkOf(command.name)?.({
    argv,
    db,
    sources: sourcesOf(command, keys).map((key) => db.readWithoutTouch(key)),
  });
  const changes = command.writes && !KEEPS_VALUES.has(command.name) ? watchValues(keys, db) : undefined;
  const largestBefore = largestLinked(command, keys, db);
  const [reply, noted] = withNotes(invoke);
  // A dry run may have copied the key only now.
  const largest = Math.max(largestBefore, largestLinked(command, keys, db));
  const wordBytes = argv.reduce((sum, word) => sum + word.length, 0);
  const size = sizeOfReply(reply);
  const always: Work[] = [
    ['command', 1, 0],
    ['write', Number(command.writes), 0],
    ['word', argv.length, 0],
    ['wordByte', wordBytes, 0],
    ['keyLookup', keys.length],
    ['replyItem', size.items, size.items - 1],
    ['replyScore', size.scores, 0],
    ['string', size.strings, 0],
    ['stringByte', size.bytes, 0],
  ];
  const first = keys.length > 0 ? db.getRaw(keys[0])?.value : undefined;
  const stores = command.flags.includes('denyoom') && first !== undefined && first.type !== 'string';
  const parts: (Work[] | undefined)[] = isError(reply)
    ? []
    : [
        lookUps(command, argv, first),
        typeof walk === 'function' ? walk(reply) : walk,
        changes?.(),
        [...noted].map(([unit, amount]) => [unit, amount, PARTS_OF_ELEMENTS.has(unit) ? 0 : amount]),
        [['newByte', stores ? wordBytes : 0, 0]],
      ];
  // The same elements are often counted in several ways, as when they are walked and then returned.
  let elements = 0;
  for (const part of [always, ...parts]) {
    for (const [unit, amount, count = amount] of part ?? []) {
      if (amount > 0) profiler.charge(unit, amount);
      if (count > elements) elements = count;
    }
  }
  if (largest > CACHED_ELEMENTS) profiler.charge('cacheMiss', elements * doublingsPastCache(largest));
  profiler.countCommand(command, Math.round(elements));
  return reply;
}
