import type { Bytes } from '../../core/bytes';
import { parseDouble } from '../../core/double';
import { parseInteger } from '../commands/numbers';
import type { Connection } from '../connection';
import { notImplemented, ReplyError, unlessRefused } from '../errors';
import type { Value } from '../keyspace/value';
import { ArrayValue, formatFloatItem, INDEX_LIMIT } from '../values/array';
import { HashValue } from '../values/hash';
import { JsonDocument } from '../values/json/document';
import { parseJson } from '../values/json/parse';
import { ListValue } from '../values/list';
import { SetValue } from '../values/set';
import { SortedSetValue } from '../values/sorted-set';
import { StringValue } from '../values/string';
import { readIntset, readListpack, readZiplist } from './compact';
import { Reader } from './payload';
import { readStream, STREAM_TYPES } from './stream';
import { ITEM, JSON_AS_TEXT, JSON_MODULE, MODULE_PART, NODE, TYPE } from './value-types';

const DAMAGED = new ReplyError('ERR Bad data format');
/** The latest time at which a hash field may expire. */
const LATEST_FIELD_EXPIRY = 2 ** 48 - 1;

type Field = [name: Bytes, value: Bytes, expiresAt?: number];
type Member = [member: Bytes, score: number | undefined];

/** The value in a payload of DUMP, in the encoding that this engine's settings give it. */
export function restoreValue(payload: Bytes, connection: Connection): Value {
  const reader: Reader = Reader.ofPayload(payload, connection.dialect.rdbVersion, DAMAGED, connection.engine.watchdog);
  const type = reader.byte();
  if (type === TYPE.string) return new StringValue(reader.string());
  if (type === TYPE.module) return readDocument(reader);
  if (STREAM_TYPES.includes(type)) return readStream(reader, type, connection);
  const value = readCollection(reader, type, connection);
  reader.check(value.size > 0);
  return value;
}

function readCollection(reader: Reader, type: number, connection: Connection): Value {
  const string = (): Bytes => reader.string();
  const scored = (words: Bytes[]): Member[] => grouped(words, 2).map(([member, score]) => [member, parseDouble(score)]);
  const pairs = (words: Bytes[]): Field[] => grouped(words, 2) as Field[];
  switch (type) {
    case TYPE.list:
      return toList(reader.list(string), connection);
    case TYPE.listZiplist:
      return toList(readZiplist(reader), connection);
    case TYPE.ziplists:
      return toList(reader.list(() => readZiplist(reader)).flat(), connection);
    case TYPE.listpacks:
      return toList(reader.list(() => readListNode(reader)).flat(), connection);
    case TYPE.set:
      return toSet(reader.list(string), connection);
    case TYPE.intset:
      return toSet(readIntset(reader), connection);
    case TYPE.setListpack:
      return toSet(readListpack(reader), connection, new SetValue('listpack'));
    case TYPE.sortedSetWithTextScores:
      return toSortedSet(
        reader.list(() => [string(), readTextScore(reader)]),
        connection,
      );
    case TYPE.sortedSet:
      return toSortedSet(
        reader.list(() => [string(), reader.double()]),
        connection,
      );
    case TYPE.sortedSetZiplist:
      return toSortedSet(scored(readZiplist(reader)), connection);
    case TYPE.sortedSetListpack:
      return toSortedSet(scored(readListpack(reader)), connection);
    case TYPE.hash:
      return toHash(
        reader.list(() => [string(), string()]),
        connection,
      );
    case TYPE.hashZiplist:
      return toHash(pairs(readZiplist(reader)), connection);
    case TYPE.hashListpack:
      return toHash(pairs(readListpack(reader)), connection);
    case TYPE.valkeyHashWithExpiries:
      return toHash(
        reader.list(() => [string(), string(), Math.max(0, Number(reader.integer(8)))]),
        connection,
      );
    case TYPE.hashWithExpiries:
    case TYPE.hashListpackWithExpiries:
      return toHash(readExpiringFields(reader, type), connection);
    case TYPE.array:
      return readArray(reader);
    default:
      throw DAMAGED;
  }
}

function grouped(words: Bytes[], width: number): Bytes[][] {
  if (words.length % width !== 0) throw DAMAGED;
  return Array.from({ length: words.length / width }, (_, at) => words.slice(at * width, (at + 1) * width));
}

function readListNode(reader: Reader): Bytes[] {
  const kind = reader.length();
  reader.check(kind === NODE.plain || kind === NODE.listpack);
  return kind === NODE.plain ? [reader.string()] : readListpack(reader);
}

function readTextScore(reader: Reader): number | undefined {
  const length = reader.byte();
  return length > 252 ? [NaN, Infinity, -Infinity][length - 253] : parseDouble(reader.text(length));
}

/** An expiry of 0 is none. Outside a listpack, each is counted from the first. */
function readExpiringFields(reader: Reader, type: number): Field[] {
  const first = Number(reader.integer(8));
  if (type === TYPE.hashListpackWithExpiries) {
    return grouped(readListpack(reader), 3).map(([name, value, time]) => [name, value, Number(parseInteger(time))]);
  }
  return reader.list(() => {
    const later = reader.length();
    return [reader.string(), reader.string(), later && first + later - 1];
  });
}

function toList(items: Bytes[], { settings }: Connection): ListValue {
  const list = new ListValue();
  for (const item of items) list.push(item, 'right', settings);
  return list;
}

function toSet(members: Bytes[], { settings }: Connection, set = new SetValue()): SetValue {
  if (members.length > 0) set.expect(members[0], members.length, settings);
  for (const member of members) if (!set.add(member, settings)) throw DAMAGED;
  return set;
}

function toSortedSet(members: Member[], { settings }: Connection): SortedSetValue {
  const set = new SortedSetValue();
  set.expect(members.length, settings);
  for (const [member, score = NaN] of members) {
    if (Number.isNaN(score) || set.score(member) !== undefined) throw DAMAGED;
    set.set(member, score, settings);
  }
  return set;
}

function toHash(fields: Field[], { settings }: Connection): HashValue {
  const hash = new HashValue();
  hash.expect(fields.length, settings);
  for (const [name, value] of fields) if (!hash.set(name, value, settings)) throw DAMAGED;
  // Last to first, since a field goes before the others that expire at the same time.
  for (const [name, , expiresAt] of fields.toReversed()) {
    if (expiresAt === undefined) continue;
    if (!(expiresAt >= 0 && expiresAt <= LATEST_FIELD_EXPIRY)) throw DAMAGED;
    if (expiresAt > 0) hash.setExpiry(name, expiresAt);
    else hash.allowExpiry();
  }
  return hash;
}

function readArray(reader: Reader): ArrayValue {
  const array = new ArrayValue();
  const [count, hasCursor] = [reader.length(), reader.length()];
  if (hasCursor) array.cursor = reader.bigLength() + 1n;
  reader.check(hasCursor <= 1 && array.cursor <= INDEX_LIMIT);
  const item = (kind: number): Bytes => {
    if (kind === ITEM.integer) return `${reader.integer(8)}`;
    if (kind === ITEM.float) return formatFloatItem(reader.double());
    reader.check(kind === ITEM.string || kind === ITEM.shortString);
    return reader.string();
  };
  while (array.size < count) {
    const index = reader.bigLength();
    reader.check(index < INDEX_LIMIT && array.set(index, item(reader.length())));
  }
  return array;
}

function readDocument(reader: Reader): JsonDocument {
  const id = reader.bigLength();
  if (id !== (JSON_MODULE << 10n) + JSON_AS_TEXT) {
    throw notImplemented(id >> 10n === JSON_MODULE ? 'the binary format of a JSON dump' : "restoring a module's value");
  }
  reader.check(reader.length() === MODULE_PART.string);
  const root = unlessRefused(() => parseJson(reader.string()));
  if (root === undefined || reader.length() !== MODULE_PART.end) throw DAMAGED;
  return new JsonDocument(root);
}
