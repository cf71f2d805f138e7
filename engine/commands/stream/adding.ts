import { type Bytes, sha1 } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { OK } from '../../../core/reply';
import { NO_SUCH_KEY, ReplyError, SYNTAX_ERROR, wrongArity } from '../../errors';
import type { Database } from '../../keyspace/database';
import { formatId, MAX_ID, makeId, type StreamId, timeOf } from '../../values/stream/id';
import { StreamValue } from '../../values/stream/stream';
import type { Family } from '../handler';
import { int64Argument, integerArgument } from '../numbers';
import { idArgument } from './ids';
import { checkTrimOptions, readTrimOption, type TrimOptions, trim } from './trimming';

interface Addition extends TrimOptions {
  fieldsAt: number;
  /** Absent for `*`. For `time-*` it is the first of that time, and `anySequence` is set. */
  id?: StreamId;
  anySequence?: boolean;
  mustExist?: boolean;
  producer?: Bytes;
  /** Absent where the fields themselves identify the message. */
  message?: Bytes;
}

const IDEMPOTENCY_SETTINGS = new Map([
  ['IDMP-DURATION', { max: 86400, unit: 'seconds' }],
  ['IDMP-MAXSIZE', { max: 10000, unit: 'entries' }],
]);

/** Reads IDMP or IDMPAUTO, as `readTrimOption` reads its options. */
function readProducer(addition: Addition, argv: Bytes[], at: number, dialect: Dialect): number {
  const option = argv[at].toUpperCase();
  const words = option === 'IDMP' ? 3 : 2;
  if ((option !== 'IDMP' && option !== 'IDMPAUTO') || at + words > argv.length || !dialect.hasOption('xadd', option))
    return 0;
  if (addition.producer) throw new ReplyError('ERR syntax error, IDMP/IDMPAUTO specified multiple times');
  [addition.producer, addition.message] = argv.slice(at + 1, at + words);
  if (addition.producer === '') throw new ReplyError(`ERR syntax error, ${option} requires a non-empty producer ID`);
  if (addition.message === '') throw new ReplyError('ERR syntax error, IDMP requires a non-empty idempotent ID');
  return words;
}

function parseAddition(argv: Bytes[], dialect: Dialect): Addition {
  const addition: Addition = { fieldsAt: 0 };
  let at = 2;
  while (at < argv.length && argv[at] !== '*') {
    const words = readTrimOption(addition, argv, at, dialect) || readProducer(addition, argv, at, dialect);
    if (words > 0) at += words;
    else if (argv[at].toLowerCase() === 'nomkstream') {
      addition.mustExist = true;
      at++;
    } else {
      addition.anySequence = dialect.streamAutoSequence && /^[^-]*-\*$/.test(argv[at]);
      addition.id = idArgument(addition.anySequence ? argv[at].slice(0, -2) : argv[at]);
      if (addition.producer) {
        throw new ReplyError('ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs');
      }
      break;
    }
  }
  checkTrimOptions(addition, false);
  addition.fieldsAt = at + 1;
  const words = argv.length - addition.fieldsAt;
  if (words < 2 || words % 2 === 1) throw wrongArity('xadd');
  if (addition.id === 0n && !addition.anySequence) {
    throw new ReplyError('ERR The ID specified in XADD must be greater than 0-0');
  }
  return addition;
}

function nextId({ id, anySequence }: Addition, lastId: StreamId, now: number): StreamId {
  if (lastId === MAX_ID)
    throw new ReplyError('ERR The stream has exhausted the last possible ID, unable to add more items');
  const wanted = id ?? makeId(BigInt(now), 0n);
  if (wanted > lastId) return wanted;
  if (id === undefined || (anySequence && timeOf(lastId + 1n) === timeOf(id))) return lastId + 1n;
  throw new ReplyError('ERR The ID specified in XADD is equal or smaller than the target stream top item');
}

/** The same for the same pairs in any order. */
function fingerprint(fields: Bytes[]): Bytes {
  const pairs = Array.from({ length: fields.length / 2 }, (_, at) => JSON.stringify(fields.slice(2 * at, 2 * at + 2)));
  return sha1(pairs.sort().join());
}

function existingStream(key: Bytes, db: Database): StreamValue {
  const stream = db.openForWrite(key, StreamValue);
  if (!stream) throw NO_SUCH_KEY;
  return stream;
}

function parseCounters(argv: Bytes[], lastId: StreamId): { entriesAdded?: bigint; maxDeletedId?: StreamId } {
  const counters: ReturnType<typeof parseCounters> = {};
  for (let at = 3; at < argv.length; at += 2) {
    const option = at + 1 < argv.length ? argv[at].toLowerCase() : '';
    if (option === 'entriesadded') {
      counters.entriesAdded = BigInt(int64Argument(argv[at + 1]));
      if (counters.entriesAdded < 0n) throw new ReplyError('ERR entries_added must be positive');
    } else if (option === 'maxdeletedid') {
      counters.maxDeletedId = idArgument(argv[at + 1]);
      if (lastId < counters.maxDeletedId) throw tooSmall('ID', 'the provided max_deleted_entry_id');
    } else throw SYNTAX_ERROR;
  }
  return counters;
}

const tooSmall = (what: string, than: string): ReplyError =>
  new ReplyError(`ERR The ${what} specified in XSETID is smaller than ${than}`);

export const STREAM_ADDING: Family = {
  xadd(argv, { db, settings, now, dialect }) {
    const addition = parseAddition(argv, dialect);
    const existing = db.openForWrite(argv[1], StreamValue);
    if (!existing && addition.mustExist) return null;
    const stream = existing ?? new StreamValue(settings);
    const fields = argv.slice(addition.fieldsAt);
    const { producer } = addition;
    const message = producer ? (addition.message ?? fingerprint(fields)) : '';
    const earlier = producer ? stream.producers.find(producer, message, now) : undefined;
    if (earlier !== undefined) {
      stream.producers.duplicates++;
      return formatId(earlier);
    }
    const id = nextId(addition, stream.lastId, now);
    stream.append({ id, fields }, settings);
    if (producer) stream.producers.record(producer, message, id, now);
    const trimmed = trim(stream, addition, settings);
    if (!existing) db.set(argv[1], stream);
    db.commitChange(argv[1], 'xadd');
    db.wake(argv[1]);
    if (trimmed > 0) db.notify(argv[1], 'xtrim', 0);
    return formatId(id);
  },
  xsetid(argv, { db }) {
    const lastId = idArgument(argv[2]);
    const { entriesAdded, maxDeletedId } = parseCounters(argv, lastId);
    const stream = existingStream(argv[1], db);
    if (lastId < stream.maxDeletedId) throw tooSmall('ID', 'current max_deleted_entry_id');
    if (lastId < (stream.last?.id ?? 0n)) throw tooSmall('ID', 'the target stream top item');
    if (entriesAdded !== undefined && entriesAdded < stream.size)
      throw tooSmall('entries_added', 'the target stream length');
    stream.lastId = lastId;
    stream.entriesAdded = entriesAdded ?? stream.entriesAdded;
    stream.maxDeletedId = maxDeletedId || stream.maxDeletedId;
    db.notify(argv[1], 'xsetid');
    return OK;
  },
  xcfgset(argv, { db }) {
    const stream = existingStream(argv[1], db);
    const values = new Map<string, number>();
    for (let at = 2; at < argv.length; at += 2) {
      const name = argv[at].toUpperCase();
      const setting = IDEMPOTENCY_SETTINGS.get(name);
      if (!setting || at + 1 === argv.length) throw SYNTAX_ERROR;
      if (values.has(name)) throw new ReplyError(`ERR ${name} specified multiple times`);
      const value = integerArgument(argv[at + 1]);
      if (value < 1 || value > setting.max) {
        throw new ReplyError(`ERR ${name} must be between 1 and ${setting.max} ${setting.unit}`);
      }
      values.set(name, value);
    }
    if (values.size === 0) throw new ReplyError('ERR At least one parameter must be specified');
    if (stream.producers.configure(values.get('IDMP-DURATION'), values.get('IDMP-MAXSIZE')))
      db.notify(argv[1], undefined);
    return OK;
  },
  xidmprecord([, key, producer, message, typedId], { db, now }) {
    const id = idArgument(typedId);
    if (producer === '') throw new ReplyError('ERR producer ID must be non-empty');
    if (message === '') throw new ReplyError('ERR idempotent ID must be non-empty');
    const stream = existingStream(key, db);
    if (!stream.log.get(id)) throw new ReplyError('ERR No such message in stream');
    const earlier = stream.producers.find(producer, message, now);
    if (earlier === id) return OK;
    if (earlier !== undefined)
      throw new ReplyError('ERR IID already exists for this producer with a different stream ID');
    stream.producers.record(producer, message, id, now);
    db.notify(key, undefined);
    return OK;
  },
};
