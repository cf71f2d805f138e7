import type { Bytes } from '../../core/bytes';
import type { KeyType } from '../../core/key-snapshot';
import type { Integer, Reply } from '../../core/reply';
import { streamCommands } from './stream-commands';

/** All of one key as plain data, from a server or an engine. Its times are Unix milliseconds on the run's clock. */
export interface KeyCopy {
  type: KeyType;
  /** Empty where it could not be read. */
  encoding: string;
  /** The RESP2 reply to its type's `read` command. */
  contents: Reply;
  /** The reply to its type's `readCursor` command. */
  cursor?: Reply;
  expiresAt?: Integer;
  fieldExpiries?: [field: Bytes, expiresAt: Integer][];
  /** How far the run's clock is ahead of the times inside `contents`. */
  clockShift?: number;
  idleSeconds?: number;
}

/** With no `copy`, the key is known to be missing. */
export interface CopiedKey {
  db: number;
  key: Bytes;
  copy?: KeyCopy;
}

interface TypeCommands {
  /** The command that gives the number of elements, or of a string's bytes. */
  length?: Bytes;
  /** The one command that reads it all, so that the key cannot change during the copy. */
  read(key: Bytes): Bytes[];
  readCursor?: Bytes;
  /** The commands that build the contents in a missing key. */
  write(key: Bytes, copy: KeyCopy): Bytes[][];
}

/** An array's highest index is the one before this. ARNEXT gives nil when its cursor has reached it. */
const ARRAY_END = 2n ** 64n - 1n;

const oneCommand =
  (name: Bytes): TypeCommands['write'] =>
  (key, { contents }) => [[name, key].concat(contents as Bytes | Bytes[])];

export const TYPE_COMMANDS: Record<KeyType, TypeCommands> = {
  string: { length: 'STRLEN', read: (key) => ['GET', key], write: oneCommand('SET') },
  list: { length: 'LLEN', read: (key) => ['LRANGE', key, '0', '-1'], write: oneCommand('RPUSH') },
  set: { length: 'SCARD', read: (key) => ['SMEMBERS', key], write: oneCommand('SADD') },
  hash: { length: 'HLEN', read: (key) => ['HGETALL', key], write: oneCommand('HSET') },
  zset: {
    length: 'ZCARD',
    read: (key) => ['ZRANGE', key, '0', '-1', 'WITHSCORES'],
    write: (key, { contents }) => [['ZADD', key, ...(contents as Bytes[]).map((_, at, pairs) => pairs[at ^ 1])]],
  },
  stream: { length: 'XLEN', read: (key) => ['XINFO', 'STREAM', key, 'FULL', 'COUNT', '0'], write: streamCommands },
  array: {
    length: 'ARCOUNT',
    read: (key) => ['ARSCAN', key, '0', `${ARRAY_END - 1n}`],
    readCursor: 'ARNEXT',
    write: (key, { contents, cursor }) => [
      ['ARMSET', key].concat((contents as Reply[][]).flat().map(String)),
      ...(cursor === 0 ? [] : [['ARSEEK', key, `${cursor ?? ARRAY_END}`]]),
    ],
  },
  'ReJSON-RL': {
    read: (key) => ['JSON.GET', key],
    write: (key, { contents }) => [['JSON.SET', key, '$', contents as Bytes]],
  },
};

export function isCompact(encoding: string): boolean {
  return /^(int|embstr|intset|ziplist|listpack|listpackex)$/.test(encoding);
}

/** The commands that build a key, as a person would write them: times to live count from `now`. */
export function setupCommands(key: Bytes, copy: KeyCopy, now: number): Bytes[][] {
  const { type, expiresAt, fieldExpiries = [] } = copy;
  const left = (time: Integer): Bytes => `${BigInt(time) - BigInt(now) || 1}`;
  return [
    ...TYPE_COMMANDS[type].write(key, copy),
    // Redis puts a field before the others that expire at the same time.
    ...fieldExpiries.toReversed().map(([field, time]) => ['HPEXPIRE', key, left(time), 'FIELDS', '1', field]),
    ...(expiresAt === undefined ? [] : [['PEXPIRE', key, left(expiresAt)]]),
  ];
}
