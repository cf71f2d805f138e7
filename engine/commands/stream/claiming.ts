import type { Bytes } from '../../../core/bytes';
import type { Reply } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { noteWork } from '../../profile/notes';
import { type Consumer, type Group, type Pending, pendingRank } from '../../values/stream/group';
import { formatId, type StreamId } from '../../values/stream/id';
import type { Entry } from '../../values/stream/log';
import { StreamValue } from '../../values/stream/stream';
import type { Family } from '../handler';
import { INT64_MAX, int64Argument, integerArgument, rangedArgument } from '../numbers';
import { oneMore } from './delivery';
import { namedGroup, visitConsumer } from './groups';
import { idArgument, parseId, startArgument } from './ids';
import { entryReply } from './ranges';

interface Claim {
  now: number;
  minIdle: number;
  deliveredAt: number;
  retryCount?: bigint;
  justId?: boolean;
  force?: boolean;
  lastId?: StreamId;
}

/** XAUTOCLAIM looks at no more than this many pending entries for each one that it was asked for. */
const LOOKS_PER_CLAIM = 10;

function parseClaim(argv: Bytes[], now: number): [StreamId[], Claim] {
  const minIdle = integerArgument(argv[4], 'ERR Invalid min-idle-time argument for XCLAIM');
  const claim: Claim = { now, minIdle, deliveredAt: now };
  const ids: StreamId[] = [];
  for (const word of argv.slice(5)) {
    const id = parseId(word);
    if (id === undefined) break;
    ids.push(id);
  }
  for (let at = 5 + ids.length; at < argv.length; at++) {
    const option = argv[at].toUpperCase();
    const hasValue = at + 1 < argv.length;
    const invalid = `ERR Invalid ${option} option argument for XCLAIM`;
    if (option === 'FORCE') claim.force = true;
    else if (option === 'JUSTID') claim.justId = true;
    else if (option === 'IDLE' && hasValue) claim.deliveredAt = now - integerArgument(argv[++at], invalid);
    else if (option === 'TIME' && hasValue) claim.deliveredAt = integerArgument(argv[++at], invalid);
    else if (option === 'RETRYCOUNT' && hasValue) claim.retryCount = BigInt(int64Argument(argv[++at], invalid));
    else if (option === 'LASTID' && hasValue) claim.lastId = idArgument(argv[++at]);
    else throw new ReplyError(`ERR Unrecognized XCLAIM option '${argv[at]}'`);
  }
  if (claim.deliveredAt < 0 || claim.deliveredAt > now) claim.deliveredAt = now;
  return [ids, claim];
}

const isIdle = ({ owner, deliveredAt }: Pending, { now, minIdle }: Claim): boolean =>
  owner === undefined || minIdle <= 0 || now - deliveredAt >= minIdle;

function take(
  group: Group,
  consumer: Consumer,
  id: StreamId,
  entry: Entry | undefined,
  deliveries: bigint,
  claim: Claim,
): Reply {
  const { retryCount = -1n, justId } = claim;
  const counted = justId ? deliveries : oneMore(deliveries);
  noteWork('pendingEntry');
  group.assign(id, consumer, claim.deliveredAt, retryCount >= 0n ? retryCount : counted);
  consumer.activeAt = claim.now;
  return justId ? formatId(id) : entry ? entryReply(entry) : null;
}

export const STREAM_CLAIMING: Family = {
  xclaim(argv, { db, now, dialect }) {
    const [stream, group] = namedGroup(db.openForWrite(argv[1], StreamValue), argv);
    const [ids, claim] = parseClaim(argv, now);
    const { lastId } = group;
    if (claim.lastId !== undefined && claim.lastId > lastId) group.lastId = claim.lastId;
    const consumer = (): Consumer => visitConsumer(db, argv[1], group, argv[3], now);
    if (dialect.consumersWithoutEntries) consumer();
    const claimed: Reply[] = [];
    let dropped = 0;
    for (const id of ids) {
      const entry = stream.log.get(id);
      const pending = group.find(id);
      if (!entry && dialect.claimDropsDeleted) dropped += Number(group.release(id));
      else if (pending ? isIdle(pending, claim) : claim.force && entry) {
        claimed.push(take(group, consumer(), id, entry, pending?.deliveries ?? 1n, claim));
      }
    }
    db.notify(argv[1], undefined, claimed.length + dropped || Number(group.lastId !== lastId));
    return claimed;
  },
  xautoclaim(argv, { db, now, dialect }) {
    const minIdle = integerArgument(argv[4], 'ERR Invalid min-idle-time argument for XAUTOCLAIM');
    const claim: Claim = { now, minIdle, deliveredAt: now };
    const start = startArgument(argv[5]);
    let count = 100;
    for (let at = 6; at < argv.length; at++) {
      const option = argv[at].toLowerCase();
      if (option === 'justid') claim.justId = true;
      else if (option !== 'count' || at + 1 === argv.length) throw SYNTAX_ERROR;
      else count = rangedArgument(argv[++at], 1, INT64_MAX / 16n, 'ERR COUNT must be > 0');
    }
    const [stream, group] = namedGroup(db.openForWrite(argv[1], StreamValue), argv);
    const consumer = (): Consumer => visitConsumer(db, argv[1], group, argv[3], now);
    if (dialect.consumersWithoutEntries) consumer();
    const claimed: Reply[] = [];
    const deleted: Reply[] = [];
    let rank = pendingRank(group.pending, start);
    for (let looks = count * LOOKS_PER_CLAIM; looks > 0 && claimed.length + deleted.length < count; looks--) {
      const pending = group.pending.at(rank);
      if (!pending) break;
      const entry = stream.log.get(pending.id);
      if (entry || !dialect.claimDropsDeleted) {
        if (isIdle(pending, claim)) claimed.push(take(group, consumer(), pending.id, entry, pending.deliveries, claim));
        rank++;
      } else {
        group.release(pending.id);
        deleted.push(formatId(pending.id));
      }
    }
    db.notify(argv[1], undefined, claimed.length + deleted.length);
    return [formatId(group.pending.at(rank)?.id ?? 0n), claimed, ...(dialect.claimDropsDeleted ? [deleted] : [])];
  },
};
