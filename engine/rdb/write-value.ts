import type { Bytes } from '../../core/bytes';
import { formatDouble } from '../../core/double';
import { parseInteger } from '../commands/numbers';
import type { Connection } from '../connection';
import type { Value } from '../keyspace/value';
import type { Settings } from '../settings';
import { ArrayValue, floatOfItem } from '../values/array';
import { HashValue } from '../values/hash';
import { JsonDocument } from '../values/json/document';
import { formatJson } from '../values/json/format';
import { ListValue } from '../values/list';
import { EMPTY_LISTPACK_SIZE, fitsNode, listpackEntrySize } from '../values/listpack';
import { SetValue } from '../values/set';
import { SortedSetValue } from '../values/sorted-set';
import { StreamValue } from '../values/stream/stream';
import type { StringValue } from '../values/string';
import { writeIntset, writeListpack } from './compact';
import { Writer } from './payload';
import { STREAM_TYPES, writeStream } from './stream';
import {
  FIRST_VALKEY_VERSION,
  ITEM,
  JSON_AS_TEXT,
  JSON_MODULE,
  MODULE_PART,
  NODE,
  STREAM_VERSIONS,
  TYPE,
} from './value-types';

/** Before it, small values were ziplists. They are written element by element, which those servers read too. */
const FIRST_WITH_LISTPACKS = 10;

/** What Redis adds to an element's length, to judge whether a node has room for it. */
const ENTRY_OVERHEAD = 8;

/** A key's value as DUMP gives it. */
export function dumpValue(value: Value, { settings, now, dialect }: Connection): Bytes {
  const writer = new Writer();
  const version = dialect.rdbVersion;
  const isCompact = version >= FIRST_WITH_LISTPACKS && value.encoding.startsWith('listpack');
  if (value instanceof ListValue) {
    if (version < FIRST_WITH_LISTPACKS) writeWords(writer, TYPE.list, value.size, value.slice());
    else writeList(writer, value, settings);
  } else if (value instanceof SetValue) {
    if (value.encoding === 'intset') writeString(writer, TYPE.intset, writeIntset(value.members));
    else if (isCompact && version > 10) writeString(writer, TYPE.setListpack, writeListpack(value.members));
    else writeWords(writer, TYPE.set, value.size, value.members);
  } else if (value instanceof HashValue) {
    writeHash(writer, value, isCompact, version);
  } else if (value instanceof SortedSetValue) {
    writeSortedSet(writer, value, isCompact);
  } else if (value instanceof StreamValue) {
    const type =
      STREAM_TYPES[STREAM_VERSIONS.findLastIndex((first) => first <= (version < FIRST_VALKEY_VERSION ? version : 11))];
    writer.byte(type);
    writeStream(writer, value, type, now);
  } else if (value instanceof ArrayValue) {
    writeArray(writer, value);
  } else if (value instanceof JsonDocument) {
    writer.lengths(TYPE.module, (JSON_MODULE << 10n) + JSON_AS_TEXT);
    writeString(writer, MODULE_PART.string, formatJson(value.root));
    writer.lengths(MODULE_PART.end);
  } else {
    writeString(writer, TYPE.string, (value as StringValue).bytes);
  }
  return writer.finish(version);
}

function writeString(writer: Writer, type: number, text: Bytes): void {
  writer.byte(type);
  writer.string(text);
}

function writeWords(writer: Writer, type: number, count: number, words: readonly Bytes[]): void {
  writer.lengths(type, count);
  for (const word of words) writer.string(word);
}

function writeList(writer: Writer, list: ListValue, settings: Settings): void {
  const nodes: Bytes[][] = [[]];
  let bytes = EMPTY_LISTPACK_SIZE;
  for (const item of list.slice()) {
    const node = nodes[nodes.length - 1];
    const fits = fitsNode(bytes + item.length + ENTRY_OVERHEAD, node.length + 1, settings);
    if (fits || node.length === 0 || list.encoding === 'listpack') {
      node.push(item);
    } else {
      nodes.push([item]);
      bytes = EMPTY_LISTPACK_SIZE;
    }
    bytes += listpackEntrySize(item);
  }
  writer.lengths(TYPE.listpacks, nodes.length);
  for (const node of nodes) writeString(writer, NODE.listpack, writeListpack(node));
}

function writeHash(writer: Writer, hash: HashValue, isCompact: boolean, version: number): void {
  const rows = [...hash.rows()].map(({ label = '', value, expiresAt }) => ({ field: label, value, expiresAt }));
  const first = hash.nextExpiry;
  if (first === Infinity && hash.encoding !== 'listpackex') {
    if (isCompact) writeString(writer, TYPE.hashListpack, writeListpack(hash.pairs()));
    else writeWords(writer, TYPE.hash, hash.size, hash.pairs());
  } else if (version >= FIRST_VALKEY_VERSION) {
    writer.lengths(TYPE.valkeyHashWithExpiries, hash.size);
    for (const { field, value, expiresAt = -1 } of rows) {
      for (const word of [field, value]) writer.string(word);
      writer.int64(expiresAt);
    }
  } else {
    writer.byte(isCompact ? TYPE.hashListpackWithExpiries : TYPE.hashWithExpiries);
    writer.int64(first === Infinity ? 0 : first);
    if (isCompact) {
      writer.string(writeListpack(rows.flatMap(({ field, value, expiresAt = 0 }) => [field, value, expiresAt])));
      return;
    }
    writer.lengths(hash.size);
    for (const { field, value, expiresAt } of rows) {
      writer.lengths(expiresAt === undefined ? 0 : expiresAt - first + 1);
      for (const word of [field, value]) writer.string(word);
    }
  }
}

function writeSortedSet(writer: Writer, set: SortedSetValue, isCompact: boolean): void {
  if (isCompact) {
    const word = (score: number): Bytes | number =>
      Number.isInteger(score) && Math.abs(score) <= 2 ** 62 ? score : formatDouble(score);
    writeString(
      writer,
      TYPE.sortedSetListpack,
      writeListpack(set.slice().flatMap(({ member, score }) => [member, word(score)])),
    );
    return;
  }
  writer.lengths(TYPE.sortedSet, set.size);
  for (const { member, score } of set.slice().reverse()) {
    writer.string(member);
    writer.double(score);
  }
}

function writeArray(writer: Writer, array: ArrayValue): void {
  writer.lengths(TYPE.array, array.size, ...(array.cursor === 0n ? [0] : [1, array.cursor - 1n]));
  for (const [index, item] of array.entries()) {
    writer.lengths(index);
    const [integer, float] = [parseInteger(item), floatOfItem(item)];
    if (integer !== undefined && BigInt.asIntN(62, BigInt(integer)) === BigInt(integer)) {
      writer.byte(ITEM.integer);
      writer.int64(integer);
    } else if (float !== undefined) {
      writer.byte(ITEM.float);
      writer.double(float);
    } else {
      writeString(writer, item.length < 8 ? ITEM.shortString : ITEM.string, item);
    }
  }
}
