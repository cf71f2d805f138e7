import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { OK } from '../../../core/reply';
import { badSubcommand, ReplyError } from '../../errors';
import type { Database } from '../../keyspace/database';
import { type Consumer, Group } from '../../values/stream/group';
import { StreamValue } from '../../values/stream/stream';
import type { Family } from '../handler';
import { int64Argument } from '../numbers';
import { boundArgument, idArgument } from './ids';

/** The group that `argv[2]` names in the stream at `argv[1]`, for the commands that work on pending entries. */
export function namedGroup(stream: StreamValue | undefined, argv: Bytes[]): [StreamValue, Group] {
  const group = stream?.groups.get(argv[2]);
  if (stream && group) return [stream, group];
  throw new ReplyError(`NOGROUP No such key '${argv[1]}' or consumer group '${argv[2]}'`);
}

/** The same for a subcommand, whose words come one later and whose error differs. */
export function subcommandGroup(stream: StreamValue, argv: Bytes[]): Group {
  const group = stream.groups.get(argv[3]);
  if (!group) throw new ReplyError(`NOGROUP No such consumer group '${argv[3]}' for key name '${argv[2]}'`);
  return group;
}

/** Finds or makes a consumer. */
export function visitConsumer(db: Database, key: Bytes, group: Group, name: Bytes, now: number): Consumer {
  if (!group.consumers.has(name)) db.notify(key, 'xgroup-createconsumer');
  return group.visit(name, now);
}

function groupsStream(argv: Bytes[], db: Database): StreamValue {
  const stream = db.openForWrite(argv[2], StreamValue);
  if (stream) return stream;
  throw new ReplyError(
    'ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.',
  );
}

function parseOptions(
  argv: Bytes[],
  creating: boolean,
  dialect: Dialect,
): { makesStream?: boolean; entriesRead?: bigint } {
  const options: ReturnType<typeof parseOptions> = {};
  for (let at = 5; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'mkstream' && creating) options.makesStream = true;
    else if (option === 'entriesread' && dialect.hasOption('xgroup|create', option) && at + 1 < argv.length) {
      const count = BigInt(int64Argument(argv[++at]));
      if (count < -1n) throw new ReplyError('ERR value for ENTRIESREAD must be positive or -1');
      options.entriesRead = count < 0n ? undefined : count;
    } else throw badSubcommand(argv);
  }
  return options;
}

const atMostAdded = (read: bigint | undefined, { entriesAdded }: StreamValue): bigint | undefined =>
  read !== undefined && read > entriesAdded ? entriesAdded : read;

export const STREAM_GROUPS: Family = {
  'xgroup|create'(argv, { db, settings, dialect }) {
    if (argv.length > 6 && !dialect.subcommandArities && groupsStream(argv, db)) throw badSubcommand(argv);
    const { makesStream, entriesRead } = parseOptions(argv, true, dialect);
    const isNew = makesStream && !db.readAny(argv[2]);
    const stream = isNew ? new StreamValue(settings) : groupsStream(argv, db);
    if (argv.length > 8) throw badSubcommand(argv);
    const lastId = argv[4] === '$' ? stream.lastId : idArgument(argv[4]);
    if (stream.groups.has(argv[3])) throw new ReplyError('BUSYGROUP Consumer Group name already exists');
    stream.groups.set(argv[3], new Group(lastId, atMostAdded(entriesRead, stream)));
    if (isNew) db.set(argv[2], stream);
    db.notify(argv[2], 'xgroup-create');
    return OK;
  },
  'xgroup|setid'(argv, { db, dialect }) {
    if (!dialect.subcommandArities) subcommandGroup(groupsStream(argv, db), argv);
    const { entriesRead } = parseOptions(argv, false, dialect);
    const stream = groupsStream(argv, db);
    const group = subcommandGroup(stream, argv);
    if (argv.length > 7) throw badSubcommand(argv);
    group.lastId = argv[4] === '$' ? stream.lastId : boundArgument(argv[4]);
    group.entriesRead = atMostAdded(entriesRead, stream);
    db.notify(argv[2], 'xgroup-setid');
    return OK;
  },
  'xgroup|destroy'(argv, { db }) {
    if (!groupsStream(argv, db).groups.delete(argv[3])) return 0;
    db.notify(argv[2], 'xgroup-destroy');
    db.wake(argv[2]);
    return 1;
  },
  'xgroup|createconsumer'(argv, { db, now }) {
    const group = subcommandGroup(groupsStream(argv, db), argv);
    if (group.consumers.has(argv[4])) return 0;
    visitConsumer(db, argv[2], group, argv[4], now);
    return 1;
  },
  'xgroup|delconsumer'(argv, { db }) {
    const group = subcommandGroup(groupsStream(argv, db), argv);
    if (group.consumers.has(argv[4])) db.notify(argv[2], 'xgroup-delconsumer');
    return group.deleteConsumer(argv[4]);
  },
};
