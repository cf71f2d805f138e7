import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { mapReply, type Reply, toInteger } from '../../../core/reply';
import { badSubcommand, NO_SUCH_KEY } from '../../errors';
import type { Database } from '../../keyspace/database';
import { byName, type Consumer, type Group } from '../../values/stream/group';
import { formatId, MAX_ID } from '../../values/stream/id';
import { StreamValue } from '../../values/stream/stream';
import type { Family } from '../handler';
import { integerArgument } from '../numbers';
import { subcommandGroup } from './groups';
import { entryReply } from './ranges';

type Fields = Record<string, Reply>;

/** How many entries XINFO STREAM FULL shows of each list, unless it is told. */
const USUAL_COUNT = 10;

const fieldsReply = ({ missingStreamFields }: Dialect, fields: Fields): Reply =>
  mapReply(
    Object.entries(fields)
      .filter(([name]) => !missingStreamFields.includes(name))
      .flat(),
  );
const counterReply = (count: bigint | undefined): Reply =>
  count === undefined ? null : toInteger(BigInt.asIntN(64, count));

function describedStream(argv: Bytes[], db: Database): StreamValue {
  const stream = db.read(argv[2], StreamValue);
  if (!stream) throw NO_SUCH_KEY;
  return stream;
}

function streamFields(stream: StreamValue, now: number): Fields {
  const { log, producers } = stream;
  const remembered = producers.list(now).map(([, messages]) => messages.length);
  return {
    length: stream.size,
    'radix-tree-keys': log.blockCount,
    'radix-tree-nodes': log.radixNodeCount,
    'last-generated-id': formatId(stream.lastId),
    'max-deleted-entry-id': formatId(stream.maxDeletedId),
    'entries-added': counterReply(stream.entriesAdded),
    'recorded-first-entry-id': formatId(stream.first?.id ?? 0n),
    'idmp-duration': producers.duration,
    'idmp-maxsize': producers.capacity,
    'pids-tracked': remembered.length,
    'iids-tracked': remembered.reduce((sum, count) => sum + count, 0),
    'iids-added': producers.added,
    'iids-duplicates': producers.duplicates,
  };
}

function progressFields(stream: StreamValue, group: Group, dialect: Dialect): Fields {
  return {
    'last-delivered-id': formatId(group.lastId),
    'entries-read': counterReply(group.entriesRead),
    lag: counterReply(stream.lag(group, dialect)),
  };
}

function fullConsumer({ name, seenAt, activeAt, pending }: Consumer, count: number, dialect: Dialect): Reply {
  return fieldsReply(dialect, {
    name,
    'seen-time': seenAt,
    'active-time': activeAt,
    'pel-count': pending.size,
    pending: pending.slice(0, count).map((held) => [formatId(held.id), held.deliveredAt, toInteger(held.deliveries)]),
  });
}

function fullGroup(stream: StreamValue, name: Bytes, group: Group, count: number, dialect: Dialect): Reply {
  return fieldsReply(dialect, {
    name,
    ...progressFields(stream, group, dialect),
    'pel-count': group.pending.size,
    'nacked-count': group.unowned,
    pending: group.pending
      .slice(0, count)
      .map((held) => [formatId(held.id), held.owner ?? '', held.deliveredAt, toInteger(held.deliveries)]),
    consumers: byName(group.consumers).map(([, consumer]) => fullConsumer(consumer, count, dialect)),
  });
}

/** `FULL [COUNT count]`, where 0 is for everything. */
function fullCount(argv: Bytes[]): number {
  const counted = argv.length === 6 && argv[4].toLowerCase() === 'count';
  if (argv[3].toLowerCase() !== 'full' || (argv.length > 4 && !counted)) throw badSubcommand(argv);
  const count = counted ? integerArgument(argv[5]) : USUAL_COUNT;
  return count < 0 ? USUAL_COUNT : count || Infinity;
}

export const STREAM_INFO: Family = {
  'xinfo|stream'(argv, { db, now, dialect }) {
    const stream = describedStream(argv, db);
    if (argv.length === 3) {
      const [first, last] = [stream.first, stream.last].map((entry) => (entry ? entryReply(entry) : null));
      const { size } = stream.groups;
      return fieldsReply(dialect, {
        ...streamFields(stream, now),
        groups: size,
        'first-entry': first,
        'last-entry': last,
      });
    }
    const count = fullCount(argv);
    return fieldsReply(dialect, {
      ...streamFields(stream, now),
      entries: stream.log.range(0n, MAX_ID, count).map(entryReply),
      groups: byName(stream.groups).map(([name, group]) => fullGroup(stream, name, group, count, dialect)),
    });
  },
  'xinfo|groups'(argv, { db, dialect }) {
    const stream = describedStream(argv, db);
    return byName(stream.groups).map(([name, group]) =>
      fieldsReply(dialect, {
        name,
        consumers: group.consumers.size,
        pending: group.pending.size,
        ...progressFields(stream, group, dialect),
      }),
    );
  },
  'xinfo|consumers'(argv, { db, now, dialect }) {
    const { consumers } = subcommandGroup(describedStream(argv, db), argv);
    return byName(consumers).map(([name, { pending, seenAt, activeAt }]) =>
      fieldsReply(dialect, {
        name,
        pending: pending.size,
        idle: Math.max(0, now - seenAt),
        inactive: activeAt < 0 ? -1 : now - activeAt,
      }),
    );
  },
};
