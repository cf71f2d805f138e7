import { type Bytes, toText } from '../../core/bytes';
import type { KeyType } from '../../core/key-snapshot';
import { type Integer, isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { expiryOnRunClock, type KeySource } from '../dry-run/key-source';
import { failedWith, UNKNOWN_COMMAND } from '../live/fields';
import { rebuildStream } from './stream-commands';

export interface TypeCopier {
  /** The command that gives the number of elements, or of a string's bytes. */
  length: Bytes;
  /** The one command that reads it all, so that the copy is of one moment. */
  contents(key: Bytes): Bytes[];
  /** `encoding` is empty where it could not be read. */
  rebuild(source: KeySource, contents: Reply, encoding: string): Bytes[][] | Promise<Bytes[][]>;
}

export const COPIERS: Record<KeyType, TypeCopier> = {
  string: {
    length: 'STRLEN',
    contents: (key) => ['GET', key],
    rebuild: ({ key }, value, encoding) => [
      ['SET', key, value as Bytes],
      ...(encoding === 'raw' ? [['APPEND', key, '']] : []),
    ],
  },
  list: {
    length: 'LLEN',
    contents: (key) => ['LRANGE', key, '0', '-1'],
    // A list that was once large stays a quicklist down to half of the usual 8 KB.
    rebuild: ({ key }, items, encoding) => [
      ...(encoding === 'quicklist' ? [['CONFIG', 'SET', 'list-max-listpack-size', '-1']] : []),
      ['RPUSH', key, ...(items as Bytes[])],
    ],
  },
  set: {
    length: 'SCARD',
    contents: (key) => ['SMEMBERS', key],
    rebuild: ({ key }, members, encoding) => [
      ...forceEncoding('set', encoding),
      ...(encoding ? [['CONFIG', 'SET', 'set-max-intset-entries', encoding === 'intset' ? NO_LIMIT : '0']] : []),
      ['SADD', key, ...(members as Bytes[])],
    ],
  },
  zset: {
    length: 'ZCARD',
    contents: (key) => ['ZRANGE', key, '0', '-1', 'WITHSCORES'],
    rebuild: ({ key }, pairs, encoding) => [
      ...forceEncoding('zset', encoding),
      ['ZADD', key, ...(pairs as Bytes[]).map((_, at, all) => all[at ^ 1])],
    ],
  },
  hash: {
    length: 'HLEN',
    contents: (key) => ['HGETALL', key],
    rebuild: async (source, pairs, encoding) => [
      ...forceEncoding('hash', encoding),
      ['HSET', source.key, ...(pairs as Bytes[])],
      ...(/^(listpack|ziplist)$/.test(encoding) ? [] : await fieldExpiries(source, pairs as Bytes[], encoding)),
    ],
  },
  stream: {
    length: 'XLEN',
    contents: (key) => ['XINFO', 'STREAM', key, 'FULL', 'COUNT', '0'],
    rebuild: rebuildStream,
  },
};

const NO_LIMIT = `${2 ** 30}`;

export function isCompact(encoding: string): boolean {
  return /^(int|embstr|intset|ziplist|listpack|listpackex)$/.test(encoding);
}

/**
 * The encoding decides the order of elements, and depends on the key's past and the server's settings. Each key is
 * rebuilt on an engine of its own, so these settings touch nothing else.
 */
function forceEncoding(type: 'set' | 'zset' | 'hash', encoding: string): Bytes[][] {
  const limit = isCompact(encoding) ? NO_LIMIT : '0';
  return encoding
    ? [['CONFIG', 'SET', `${type}-max-listpack-entries`, limit, `${type}-max-listpack-value`, limit]]
    : [];
}

async function fieldExpiries(source: KeySource, pairs: Bytes[], encoding: string): Promise<Bytes[][]> {
  const { key } = source;
  const fields = pairs.filter((_, at) => at % 2 === 0);
  const ask = (name: Bytes): Promise<Reply> => source.read([name, key, 'FIELDS', `${fields.length}`, ...fields]);
  const left = await ask('HPTTL');
  if (failedWith(left, UNKNOWN_COMMAND)) return [];
  if (isError(left)) throw new UserError(toText(left.text));
  const absolute = (left as Integer[]).some((ms) => ms !== -1) ? await ask('HPEXPIRETIME') : null;
  const commands = (left as Integer[]).flatMap((ms, at) => {
    const exact = Array.isArray(absolute) ? absolute[at] : undefined;
    if (ms === -1 || exact === -1) return [];
    // A field that has gone since it was read gives -2, and so expires at once.
    const expiresAt = expiryOnRunClock(source, ms, exact);
    return [['HPEXPIREAT', key, expiresAt, 'FIELDS', '1', fields[at]]];
  });
  if (commands.length === 0 && encoding === 'listpackex') {
    const last = ['FIELDS', '1', fields[fields.length - 1]];
    return [
      ['HEXPIRE', key, '1000', ...last],
      ['HPERSIST', key, ...last],
    ];
  }
  // Redis puts a field before the others that expire at the same time.
  return commands.reverse();
}
