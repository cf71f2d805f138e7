import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { mapReply, NIL_ARRAY, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Group } from '../../values/stream/group';
import { formatId, MAX_ID, type StreamId } from '../../values/stream/id';
import { StreamValue } from '../../values/stream/stream';
import { millisecondsTimeout } from '../blocking';
import type { Family } from '../handler';
import { integerArgument } from '../numbers';
import { type Delivery, deliverAgain, deliverNew, nextClaimTime } from './delivery';
import { visitConsumer } from './groups';
import { idArgument } from './ids';
import { entryReply } from './ranges';

interface Request extends Delivery {
  keys: Bytes[];
  ids: Bytes[];
  timeout?: number;
  group?: Bytes;
  consumer: Bytes;
}

function parseRequest(argv: Bytes[], grouped: boolean, connection: Connection): Request {
  const { now, dialect } = connection;
  const request: Request = { keys: [], ids: [], count: Infinity, consumer: '', now };
  for (let at = 1; at < argv.length; at++) {
    const option = argv[at].toUpperCase();
    const left = argv.length - at - 1;
    if (left < (option === 'GROUP' ? 2 : Number(option !== 'NOACK'))) throw SYNTAX_ERROR;
    if (option === 'STREAMS') return withStreams(request, argv.slice(at + 1), grouped);
    if (option === 'CLAIM' && !dialect.hasOption('xreadgroup', option)) throw SYNTAX_ERROR;
    if (option === 'BLOCK' && connection.inScript && !dialect.streamBlockInScripts) {
      throw new ReplyError(`ERR ${argv[0]} command is not allowed with BLOCK option from scripts`);
    }
    if (option === 'BLOCK') request.timeout = millisecondsTimeout(argv[++at], now);
    else if (option === 'COUNT') request.count = Math.max(0, integerArgument(argv[++at])) || Infinity;
    else if (option !== 'GROUP' && option !== 'NOACK' && option !== 'CLAIM') throw SYNTAX_ERROR;
    else if (!grouped) {
      throw new ReplyError(`ERR The ${option} option is only supported by XREADGROUP. You called XREAD instead.`);
    } else if (option === 'NOACK') request.noAck = true;
    else if (option === 'GROUP') [request.group, request.consumer] = [argv[++at], argv[++at]];
    else {
      request.minIdle = integerArgument(argv[++at], 'ERR min-idle-time is not an integer or out of range');
      if (request.minIdle < 0) throw new ReplyError('ERR min-idle-time must be a positive integer');
    }
  }
  throw SYNTAX_ERROR;
}

function withStreams(request: Request, words: Bytes[], grouped: boolean): Request {
  if (words.length % 2 === 1) {
    const [name, ids] = grouped ? ['xreadgroup', "ID or '>'"] : ['xread', "ID, '+', or '$'"];
    throw new ReplyError(`ERR Unbalanced '${name}' list of streams: for each stream key an ${ids} must be specified.`);
  }
  if (grouped && request.group === undefined) throw new ReplyError('ERR Missing GROUP option for XREADGROUP');
  request.keys = words.slice(0, words.length / 2);
  request.ids = words.slice(words.length / 2);
  return request;
}

/** The ID after which XREAD reads. */
function position(stream: StreamValue | undefined, typed: Bytes, dialect: Dialect): StreamId {
  if (typed === '$') return stream?.lastId ?? 0n;
  if (typed === '+' && dialect.streamLastEntryId) return (stream?.last?.id ?? 1n) - 1n;
  if (typed !== '>') return idArgument(typed);
  throw new ReplyError(
    'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
  );
}

/** The ID after which XREADGROUP reads a consumer's history. The highest ID stands for `>`, as in Redis. */
function groupPosition(typed: Bytes, dialect: Dialect): StreamId {
  if (typed !== '$' && (typed !== '+' || !dialect.streamLastEntryId)) return typed === '>' ? MAX_ID : idArgument(typed);
  throw new ReplyError(
    `ERR The ${typed} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${typed} ID would just return an empty result set.`,
  );
}

function groupSource(key: Bytes, name: Bytes, { db }: Connection): { stream: StreamValue; group: Group } {
  const stream = db.openForWrite(key, StreamValue);
  const group = stream?.groups.get(name);
  if (stream && group) return { stream, group };
  throw new ReplyError(`NOGROUP No such key '${key}' or consumer group '${name}' in XREADGROUP with GROUP option`);
}

function streamsReply(found: [key: Bytes, entries: Reply][], { resp }: Connection): Reply {
  if (found.length === 0) return NIL_ARRAY;
  return resp === 3 ? mapReply(found.flat()) : found;
}

export const STREAM_READING: Family = {
  xread(argv, connection) {
    const { keys, ids, count, timeout } = parseRequest(argv, false, connection);
    const sources = keys.map((key, at) => {
      const stream = connection.db.read(key, StreamValue);
      return { key, stream, after: position(stream, ids[at], connection.dialect) };
    });
    const found: [Bytes, Reply][] = [];
    for (const { key, stream, after } of sources) {
      const entries = stream?.log.range(after + 1n, MAX_ID, count) ?? [];
      if (entries.length > 0) found.push([key, entries.map(entryReply)]);
    }
    if (found.length > 0 || timeout === undefined) return streamsReply(found, connection);
    const resolved = ids.map((typed, at) => (typed === '$' ? formatId(sources[at].after) : typed));
    const again = [...argv.slice(0, -ids.length), ...resolved];
    return connection.block({ keys, type: 'stream', timeout, argv: again }, NIL_ARRAY);
  },
  xreadgroup(argv, connection) {
    const request = parseRequest(argv, true, connection);
    const { keys, ids, timeout } = request;
    const sources = keys.map((key, at) => {
      const { stream, group } = groupSource(key, request.group as Bytes, connection);
      return { key, stream, group, after: groupPosition(ids[at], connection.dialect) };
    });
    const found: [Bytes, Reply][] = [];
    for (const { key, stream, group, after } of sources) {
      const hasNothing = after === MAX_ID && (stream.last?.id ?? 0n) <= group.lastId;
      if (hasNothing && !connection.dialect.consumersWithoutEntries) continue;
      const consumer = visitConsumer(connection.db, key, group, request.consumer, connection.now);
      const entries =
        after === MAX_ID
          ? deliverNew(stream, group, consumer, request)
          : deliverAgain(stream, group, consumer, after, request);
      // A read of history turns CLAIM off for the streams that follow it too.
      if (after !== MAX_ID) request.minIdle = undefined;
      if (entries && after === MAX_ID) connection.db.notify(key, undefined);
      if (entries) found.push([key, entries]);
    }
    if (found.length > 0 || timeout === undefined) return streamsReply(found, connection);
    const soonest = sources.reduce(
      (time, { stream, group }) => Math.min(time, nextClaimTime(stream, group, request)),
      Infinity,
    );
    const retryAt = soonest < Infinity ? soonest : undefined;
    return connection.block({ keys, type: 'stream', wakeOnDelete: true, timeout, retryAt, argv }, NIL_ARRAY);
  },
};
