import type { Bytes } from '../../../core/bytes';
import { NIL_ARRAY, type Reply, toInteger } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { noteWork } from '../../profile/notes';
import { byName, type Group, pendingRank } from '../../values/stream/group';
import { formatId, type StreamId } from '../../values/stream/id';
import { StreamValue } from '../../values/stream/stream';
import type { Family } from '../handler';
import { INT64_MAX, int64Argument, integerArgument, rangedArgument } from '../numbers';
import { namedGroup } from './groups';
import { endArgument, idArgument, startArgument } from './ids';

interface PendingQuery {
  minIdle: number;
  count: number;
  start: StreamId;
  end: StreamId;
  consumer: Bytes | undefined;
}

/** What each of XNACK's modes makes of an entry's count of deliveries. */
const NACK_MODES = new Map<string, (deliveries: bigint) => bigint>([
  ['silent', (deliveries) => (deliveries > 0n ? deliveries - 1n : 0n)],
  ['fail', (deliveries) => deliveries],
  ['fatal', () => INT64_MAX],
]);

function parseQuery(argv: Bytes[]): PendingQuery {
  if (argv.length < 6 || argv.length > 9) throw SYNTAX_ERROR;
  const filtered = argv[3].toLowerCase() === 'idle';
  const minIdle = filtered ? integerArgument(argv[4]) : 0;
  if (filtered && argv.length < 8) throw SYNTAX_ERROR;
  const [start, end, count, consumer] = argv.slice(filtered ? 5 : 3);
  return { minIdle, count: integerArgument(count), start: startArgument(start), end: endArgument(end), consumer };
}

function summary({ pending, consumers }: Group): Reply {
  const first = pending.at(0);
  const last = pending.at(pending.size - 1);
  if (!first || !last) return [0, null, null, NIL_ARRAY];
  const holders = byName(consumers).filter(([, consumer]) => consumer.pending.size > 0);
  const counts = holders.map(([name, consumer]) => [name, String(consumer.pending.size)]);
  return [pending.size, formatId(first.id), formatId(last.id), counts];
}

function details(group: Group, { minIdle, count, start, end, consumer }: PendingQuery, now: number): Reply {
  const list = consumer === undefined ? group.pending : group.consumers.get(consumer)?.pending;
  const rows: Reply[] = [];
  for (const { id, owner, deliveredAt, deliveries } of list?.from(pendingRank(list, start)) ?? []) {
    if (id > end || rows.length >= count) break;
    noteWork('streamEntry');
    const idle = owner === undefined ? -1 : Math.max(0, now - deliveredAt);
    if (owner === undefined || idle >= minIdle) rows.push([formatId(id), owner ?? '', idle, toInteger(deliveries)]);
  }
  return rows;
}

function parseNack(argv: Bytes[]): { ids: StreamId[]; force: boolean; retryCount?: bigint } {
  let typedIds: Bytes[] | undefined;
  let force = false;
  let retryCount: bigint | undefined;
  for (let at = 4; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'force') force = true;
    else if (option === 'retrycount' && at + 1 < argv.length) {
      retryCount = BigInt(int64Argument(argv[++at]));
      if (retryCount < 0n) throw new ReplyError('ERR Invalid RETRYCOUNT value, must be >= 0');
    } else if (option === 'ids' && at + 1 < argv.length) {
      const count = rangedArgument(argv[++at], 1, 2 ** 31 - 1, 'ERR numids must be a positive integer');
      if (at + count >= argv.length) throw new ReplyError("ERR number of IDs doesn't match numids");
      typedIds = argv.slice(at + 1, at + 1 + count);
      at += count;
    } else throw new ReplyError(`ERR Unrecognized XNACK option '${argv[at]}'`);
  }
  if (!typedIds) throw new ReplyError('ERR syntax error, expected IDS keyword');
  return { ids: typedIds.map((id) => idArgument(id)), force, retryCount };
}

export const STREAM_PENDING: Family = {
  xpending(argv, { db, now }) {
    const query = argv.length > 3 ? parseQuery(argv) : undefined;
    const [, group] = namedGroup(db.read(argv[1], StreamValue), argv);
    return query ? details(group, query, now) : summary(group);
  },
  xack(argv, { db }) {
    const group = db.openForWrite(argv[1], StreamValue)?.groups.get(argv[2]);
    if (!group) return 0;
    const ids = argv.slice(3).map((id) => idArgument(id));
    const released = ids.filter((id) => group.release(id)).length;
    db.notify(argv[1], undefined, released);
    return released;
  },
  xnack(argv, { db }) {
    const [stream, group] = namedGroup(db.openForWrite(argv[1], StreamValue), argv);
    const recount = NACK_MODES.get(argv[3].toLowerCase());
    if (!recount) throw new ReplyError('ERR mode must be SILENT, FAIL, or FATAL');
    const { ids, force, retryCount } = parseNack(argv);
    const released = ids.filter((id) => group.find(id) || (force && stream.log.get(id)));
    for (const id of released) group.assign(id, undefined, 0, retryCount ?? recount(group.find(id)?.deliveries ?? 0n));
    db.notify(argv[1], undefined, released.length);
    if (released.length > 0) db.wake(argv[1]);
    return released.length;
  },
};
