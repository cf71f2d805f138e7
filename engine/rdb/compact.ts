// The compact encodings, which a dump holds as one string: listpacks, the ziplists of Redis 6, and intsets.
import type { Bytes } from '../../core/bytes';
import { parseInteger } from '../commands/numbers';
import { EMPTY_LISTPACK_SIZE } from '../values/listpack';
import { bigEndian, littleEndian, type Reader } from './payload';

const END = 0xff;
const LONG_STRING = 0xf0;
/** The bytes of the integers that follow the marks after `LONG_STRING`. */
const LISTPACK_INTEGERS = [2, 3, 4, 8];
const ZIPLIST_INTEGERS: Record<number, number> = { 192: 2, 208: 4, 224: 8, 240: 3, 254: 1 };
/** The count in a header stops here. */
const UNKNOWN_COUNT = 0xffff;

type Word = Bytes | number | bigint;

const fits = (value: bigint, bits: number): boolean => BigInt.asIntN(bits, value) === value;

function listpackEntry(word: Word): Bytes {
  const parsed = typeof word === 'string' ? parseInteger(word) : word;
  if (parsed === undefined) {
    const { length } = word as Bytes;
    if (length < 64) return String.fromCharCode(0x80 + length) + word;
    return (length < 4096 ? bigEndian(0xe000 + length, 2) : `\xf0${littleEndian(length, 4)}`) + word;
  }
  const value = BigInt(parsed);
  if (value >= 0n && value < 128n) return String.fromCharCode(Number(value));
  if (fits(value, 13)) return bigEndian(0xc000n + BigInt.asUintN(13, value), 2);
  const kind = LISTPACK_INTEGERS.findIndex((size) => fits(value, 8 * size));
  return String.fromCharCode(LONG_STRING + 1 + kind) + littleEndian(value, LISTPACK_INTEGERS[kind]);
}

/** An entry's size, which follows it, seven bits to a byte. */
function sizeMark(size: number): Bytes {
  const length = 1 + [128, 16383, 2097151, 268435455].filter((limit) => size >= limit).length;
  const bytes = Array.from({ length }, (_, at) => ((size >>> (7 * (length - 1 - at))) & 127) | (at > 0 ? 128 : 0));
  return String.fromCharCode(...bytes);
}

export function writeListpack(words: readonly Word[]): Bytes {
  const body = words.map(listpackEntry).reduce((all, entry) => all + entry + sizeMark(entry.length), '');
  const header =
    littleEndian(body.length + EMPTY_LISTPACK_SIZE, 4) + littleEndian(Math.min(words.length, UNKNOWN_COUNT), 2);
  return `${header}${body}\xff`;
}

/** Reads entries up to the end mark, which must be last. */
function readEntries(reader: Reader, entry: (first: number) => Bytes): Bytes[] {
  const count = reader.take(2).readUInt16LE();
  const words: Bytes[] = [];
  for (let first = reader.byte(); first !== END; first = reader.byte()) words.push(entry(first));
  reader.check(reader.isDone && (count === UNKNOWN_COUNT || count === words.length));
  return words;
}

export function readListpack(outer: Reader): Bytes[] {
  const reader: Reader = outer.nested();
  const text = (length: number, headerSize: number): [Bytes, number] => [reader.text(length), length + headerSize];
  const entry = (first: number): [word: Bytes, size: number] => {
    if (first < 0x80) return [`${first}`, 1];
    if (first < 0xc0) return text(first & 0x3f, 1);
    if (first < 0xe0) return [`${BigInt.asIntN(13, BigInt((first << 8) | reader.byte()))}`, 2];
    if (first < LONG_STRING) return text(((first & 0xf) << 8) | reader.byte(), 2);
    if (first === LONG_STRING) return text(reader.take(4).readUInt32LE(), 5);
    const size = LISTPACK_INTEGERS[first - LONG_STRING - 1];
    reader.check(size);
    return [`${reader.integer(size)}`, size + 1];
  };
  reader.take(4);
  return readEntries(reader, (first) => {
    const [word, size] = entry(first);
    const mark = sizeMark(size);
    reader.check(reader.text(mark.length) === mark);
    return word;
  });
}

export function readZiplist(outer: Reader): Bytes[] {
  const reader: Reader = outer.nested();
  reader.take(8);
  return readEntries(reader, (previousSize) => {
    if (previousSize === 254) reader.take(4);
    const first = reader.byte();
    if (first <= 0x80) return reader.text(Number(reader.bigLength(first)));
    if (ZIPLIST_INTEGERS[first]) return `${reader.integer(ZIPLIST_INTEGERS[first])}`;
    reader.check(first > 0xf0 && first < END);
    return `${(first & 0xf) - 1}`;
  });
}

export function writeIntset(members: readonly Bytes[]): Bytes {
  const values = members.map(BigInt);
  const size = [2, 4].find((bytes) => values.every((value) => fits(value, 8 * bytes))) ?? 8;
  return (
    littleEndian(size, 4) + littleEndian(values.length, 4) + values.map((value) => littleEndian(value, size)).join('')
  );
}

export function readIntset(outer: Reader): Bytes[] {
  const reader: Reader = outer.nested();
  const [size, count] = [Number(reader.integer(4)), Number(reader.integer(4))];
  reader.check([2, 4, 8].includes(size));
  const members: Bytes[] = [];
  while (!reader.isDone) members.push(`${reader.integer(size)}`);
  reader.check(members.length === count);
  return members;
}
