// A stream in a dump. Its format has five versions, each of which adds fields to the one before.
import type { Bytes } from '../../core/bytes';
import { parseInteger } from '../commands/numbers';
import type { Connection } from '../connection';
import { byName, Group } from '../values/stream/group';
import { MAX_PART, makeId, type StreamId, sequenceOf, timeOf } from '../values/stream/id';
import type { Entry } from '../values/stream/log';
import { StreamValue } from '../values/stream/stream';
import { readListpack, writeListpack } from './compact';
import { bigEndian, type Reader, type Writer } from './payload';

/** The type byte of each version of the format. */
export const STREAM_TYPES = [15, 19, 21, 26, 27];
const [, WITH_COUNTS, WITH_ACTIVE_TIME, WITH_PRODUCERS, WITH_UNOWNED] = STREAM_TYPES;

const DELETED = 1;
const SAME_NAMES = 2;

const partsOf = (id: StreamId): [bigint, bigint] => [timeOf(id), sequenceOf(id)];
const rawId = (id: StreamId): Bytes => bigEndian(timeOf(id), 8) + bigEndian(sequenceOf(id), 8);
const everyOther = (words: Bytes[], first: number): Bytes[] => words.filter((_, at) => at % 2 === first);

/** The block's counts and names, and then each entry with its ID as a difference from the block's. */
function blockWords(block: Entry, entries: readonly Entry[]): (Bytes | number | bigint)[] {
  const names = everyOther(block.fields, 0);
  const records = entries.flatMap(({ id, fields }) => {
    const same = fields.length === 2 * names.length && names.every((name, at) => fields[2 * at] === name);
    const difference = partsOf(id).map((part, at) => BigInt.asIntN(64, part - partsOf(block.id)[at]));
    const record = [
      same ? SAME_NAMES : 0,
      ...difference,
      ...(same ? everyOther(fields, 1) : [fields.length / 2, ...fields]),
    ];
    return [...record, record.length];
  });
  return [entries.length, 0, names.length, ...names, 0, ...records];
}

function writeGroup(writer: Writer, group: Group, type: number): void {
  writer.lengths(...partsOf(group.lastId));
  if (type >= WITH_COUNTS) writer.lengths(group.entriesRead ?? MAX_PART);
  writer.lengths(group.pending.size);
  for (const { id, deliveredAt, deliveries } of group.pending.from(0)) {
    writer.raw(rawId(id));
    writer.int64(deliveredAt);
    writer.lengths(deliveries);
  }
  const writeIds = (pending: { id: StreamId }[]): void => {
    writer.lengths(pending.length);
    for (const { id } of pending) writer.raw(rawId(id));
  };
  writer.lengths(group.consumers.size);
  for (const [name, { seenAt, activeAt, pending }] of byName(group.consumers)) {
    writer.string(name);
    writer.int64(seenAt);
    if (type >= WITH_ACTIVE_TIME) writer.int64(activeAt);
    writeIds([...pending.from(0)]);
  }
  if (type >= WITH_UNOWNED) writeIds([...group.oldestFirst()].slice(0, group.unowned));
}

export function writeStream(writer: Writer, stream: StreamValue, type: number, now: number): void {
  writer.lengths(stream.log.blockCount);
  for (const block of stream.log.allBlocks()) {
    writer.string(rawId(block.id));
    writer.string(writeListpack(blockWords(block, block.entries)));
  }
  writer.lengths(stream.size, ...partsOf(stream.lastId));
  if (type >= WITH_COUNTS) {
    writer.lengths(...partsOf(stream.first?.id ?? 0n), ...partsOf(stream.maxDeletedId), stream.entriesAdded);
  }
  writer.lengths(stream.groups.size);
  for (const [name, group] of byName(stream.groups)) {
    writer.string(name);
    writeGroup(writer, group, type);
  }
  if (type < WITH_PRODUCERS) return;
  const { producers } = stream;
  const remembered = producers.list(now);
  writer.lengths(producers.duration, producers.capacity, remembered.length);
  for (const [producer, messages] of remembered) {
    writer.string(producer);
    writer.lengths(messages.length);
    for (const [message, id] of messages) {
      writer.string(message);
      writer.lengths(...partsOf(id));
    }
  }
  writer.lengths(producers.added, producers.duplicates);
}

const readId = (reader: Reader): StreamId => makeId(reader.bigLength(), reader.bigLength());
const readRawId = (reader: Reader): StreamId => BigInt(`0x${reader.take(16).toString('hex')}`);

function readBlock(reader: Reader): Entry[] {
  const [time, sequence] = partsOf(readRawId(reader.nested()));
  const words = readListpack(reader);
  let at = 0;
  const take = (count: bigint): Bytes[] => {
    reader.check(count >= 0n && count <= words.length - at);
    at += Number(count);
    return words.slice(at - Number(count), at);
  };
  const integer = (): bigint => {
    const value = parseInteger(take(1n)[0]);
    if (value === undefined) throw reader.damaged;
    return BigInt(value);
  };
  take(2n);
  const names = take(integer());
  take(1n);
  const entries: Entry[] = [];
  while (at < words.length) {
    const flags = Number(integer());
    const id = makeId(BigInt.asUintN(64, time + integer()), BigInt.asUintN(64, sequence + integer()));
    const fields = flags & SAME_NAMES ? names.flatMap((name) => [name, ...take(1n)]) : take(2n * integer());
    take(1n);
    if (!(flags & DELETED)) entries.push({ id, fields });
  }
  return entries;
}

function readGroup(reader: Reader, type: number): Group {
  const lastId = readId(reader);
  const entriesRead = type >= WITH_COUNTS ? reader.bigLength() : MAX_PART;
  const group = new Group(lastId, entriesRead === MAX_PART ? undefined : entriesRead);
  const pending = new Map(
    reader.list(() => [readRawId(reader), [Number(reader.integer(8)), reader.bigLength()]] as const),
  );
  const assign = (owner?: Parameters<Group['assign']>[1]): void => {
    for (const id of reader.list(() => readRawId(reader))) {
      const delivery = pending.get(id);
      if (!delivery || group.find(id)) throw reader.damaged;
      group.assign(id, owner, ...delivery);
    }
  };
  for (let left = reader.length(); left > 0; left--) {
    const name = reader.string();
    reader.check(!group.consumers.has(name));
    const consumer = group.visit(name, Number(reader.integer(8)));
    consumer.activeAt = type >= WITH_ACTIVE_TIME ? Number(reader.integer(8)) : consumer.seenAt;
    assign(consumer);
  }
  if (type >= WITH_UNOWNED) assign();
  reader.check(group.pending.size === pending.size);
  return group;
}

export function readStream(reader: Reader, type: number, { settings, now }: Connection): StreamValue {
  const stream = new StreamValue(settings);
  for (const entry of reader.list(() => readBlock(reader)).flat()) {
    reader.check(entry.id > stream.lastId);
    stream.append(entry, settings);
  }
  const [length, lastId] = [reader.length(), readId(reader)];
  reader.check(length === stream.size && lastId >= stream.lastId);
  stream.lastId = lastId;
  if (type >= WITH_COUNTS) {
    readId(reader);
    stream.maxDeletedId = readId(reader);
    stream.entriesAdded = reader.bigLength();
  }
  for (const [name, group] of reader.list(() => [reader.string(), readGroup(reader, type)] as const)) {
    reader.check(!stream.groups.has(name));
    stream.groups.set(name, group);
    // The old format has no count of read entries, so Redis works it out where it can.
    if (type < WITH_COUNTS) group.entriesRead = stream.first ? stream.addedUpTo(group.lastId, stream.first.id) : 0n;
  }
  if (type < WITH_PRODUCERS) return stream;
  const { producers } = stream;
  producers.configure(reader.length(), reader.length());
  for (let left = reader.length(); left > 0; left--) {
    const producer = reader.string();
    for (let count = reader.length(); count > 0; count--)
      producers.record(producer, reader.string(), readId(reader), now);
  }
  [producers.added, producers.duplicates] = [reader.length(), reader.length()];
  return stream;
}
