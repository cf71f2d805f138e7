import type { Bytes } from '../../../core/bytes';
import type { Reply } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Database } from '../../keyspace/database';
import type { KeyEvent } from '../../keyspace/events';
import { StreamValue } from '../../values/stream/stream';
import type { Family } from '../handler';
import { INT64_MAX, rangedArgument } from '../numbers';
import { idArgument } from './ids';
import {
  checkTrimOptions,
  isPolicy,
  type Policy,
  readTrimOption,
  releaseEntry,
  type TrimOptions,
  trim,
} from './trimming';

/** What XDELEX and XACKDEL answer for each ID. */
const NOT_FOUND = -1;
const DELETED = 1;
const STILL_AWAITED = 2;

/** `[policy] IDS count id...`, in either order. */
function parseDeletion(argv: Bytes[], from: number): { policy?: Policy; typedIds: Bytes[] } {
  let policy: Policy | undefined;
  let typedIds: Bytes[] | undefined;
  for (let at = from; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (isPolicy(option) && !policy) policy = option;
    else if (option === 'ids' && at + 1 < argv.length) {
      const count = rangedArgument(argv[++at], 1, INT64_MAX, 'ERR Number of IDs must be a positive integer');
      if (at + count >= argv.length)
        throw new ReplyError('ERR The `numids` parameter must match the number of arguments');
      typedIds = argv.slice(at + 1, at + 1 + count);
      at += count;
    } else throw SYNTAX_ERROR;
  }
  if (!typedIds) throw new ReplyError('ERR IDS option is required');
  return { policy, typedIds };
}

/** Runs `work`, and trips a WATCH if entries went. A change to the groups alone never does. */
function shrinking(key: Bytes, stream: StreamValue, db: Database, work: () => Reply, event: KeyEvent = 'xdel'): Reply {
  const { size } = stream;
  const reply = work();
  if (stream.size < size) db.commitChange(key, event, size - stream.size);
  return reply;
}

export const STREAM_DELETING: Family = {
  xdel(argv, { db }) {
    const stream = db.openForWrite(argv[1], StreamValue);
    if (!stream) return 0;
    const ids = argv.slice(2).map((id) => idArgument(id));
    return shrinking(argv[1], stream, db, () => ids.filter((id) => stream.delete(id)).length);
  },
  xdelex(argv, { db }) {
    const stream = db.openForWrite(argv[1], StreamValue);
    const { policy, typedIds } = parseDeletion(argv, 2);
    if (!stream) return typedIds.map(() => NOT_FOUND);
    const ids = typedIds.map((id) => idArgument(id));
    return shrinking(argv[1], stream, db, () =>
      ids.map((id) => {
        if (!releaseEntry(stream, id, policy)) return STILL_AWAITED;
        return stream.delete(id) ? DELETED : NOT_FOUND;
      }),
    );
  },
  xackdel(argv, { db }) {
    const stream = db.openForWrite(argv[1], StreamValue);
    const { policy, typedIds } = parseDeletion(argv, 3);
    const group = stream?.groups.get(argv[2]);
    if (!stream || !group) return typedIds.map(() => NOT_FOUND);
    const ids = typedIds.map((id) => idArgument(id));
    return shrinking(argv[1], stream, db, () =>
      ids.map((id) => {
        if (!group.release(id)) return NOT_FOUND;
        const released = releaseEntry(stream, id, policy);
        // An acknowledgement is a change even where no entry goes.
        if (!(released && stream.delete(id))) db.notify(argv[1], undefined);
        return released ? DELETED : STILL_AWAITED;
      }),
    );
  },
  xtrim(argv, { db, settings, dialect }) {
    const options: TrimOptions = {};
    for (let at = 2; at < argv.length; ) {
      const words = readTrimOption(options, argv, at, dialect);
      if (words === 0) throw SYNTAX_ERROR;
      at += words;
    }
    checkTrimOptions(options, true);
    const stream = db.openForWrite(argv[1], StreamValue);
    return stream ? shrinking(argv[1], stream, db, () => trim(stream, options, settings), 'xtrim') : 0;
  },
};
