import type { Bytes } from '../../../core/bytes';
import {
  argumentError,
  checkInt,
  checkString,
  type LuaTable,
  type LuaValue,
  libraryError,
  nils,
  optionalInt,
} from '../runtime';
import { checkStack, fitsStack, tableOf } from './c-api';
import { MessagePackReader } from './msgpack-decode';
import { encodeMessagePack } from './msgpack-encode';

function pack(args: LuaValue[]): Bytes {
  if (args.length === 0) throw argumentError(-1, 'MessagePack pack needs input.');
  if (!fitsStack(2 * args.length)) throw argumentError(-1, 'Too many arguments for MessagePack pack.');
  return encodeMessagePack(args);
}

function readValues(reader: MessagePackReader, end: number, limit: number, slots: number): LuaValue[] {
  const values = nils(0);
  while (reader.at < end && values.length < limit) values.push(reader.value(slots + values.length));
  return values;
}

function unpackAll(data: Bytes, slots: number): LuaValue[] {
  return readValues(new MessagePackReader(data, 0), data.length, Infinity, slots);
}

/** Gives the offset to go on from, or -1 at the end, and then up to `limit` values. */
function unpackSome(args: LuaValue[], limit: number, offset: number): LuaValue[] {
  const data = checkString(args, 0);
  if (limit === 0 && offset === 0) return unpackAll(data, 1);
  // Redis shows the input's length where it says "limit".
  if (limit < 0 || offset < 0) {
    throw libraryError(`Invalid request to unpack with offset of ${offset} and limit of ${data.length}.`);
  }
  if (offset > data.length) throw libraryError(`Start offset ${offset} greater than input length ${data.length}.`);
  const reader = new MessagePackReader(data, offset);
  const values = readValues(reader, data.length, limit, 1);
  checkStack(values.length + 2, 'in function mp_unpack_full');
  values.unshift(reader.at === data.length ? -1 : reader.at);
  return values;
}

export function createCmsgpack(): LuaTable {
  return tableOf({
    pack,
    unpack: (args: LuaValue[]): LuaValue[] => unpackAll(checkString(args, 0), args.length),
    unpack_one: (args: LuaValue[]): LuaValue[] => unpackSome(args, 1, optionalInt(args, 1, 0)),
    unpack_limit: (args: LuaValue[]): LuaValue[] => unpackSome(args, checkInt(args, 1), optionalInt(args, 2, 0)),
    // What scripts read in Redis. These describe its module, not this code.
    _NAME: 'cmsgpack',
    _VERSION: 'lua-cmsgpack 0.4.0',
    _COPYRIGHT: 'Copyright (C) 2012, Salvatore Sanfilippo',
    _DESCRIPTION: 'MessagePack C implementation for Lua',
  });
}
