import { type Integer, OK, toInteger } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { restoreValue } from '../../rdb/read-value';
import { dumpValue } from '../../rdb/write-value';
import { estimateKeyBytes } from '../../values/memory-usage';
import type { Family, Handler } from '../handler';
import { int64Argument, integerArgument } from '../numbers';

const restore: Handler = ([, key, ttlWord, payload, ...options], connection) => {
  const { db, now } = connection;
  const flags = new Set<string>();
  let idleSeconds = 0;
  for (let at = 0; at < options.length; at++) {
    const word = options[at].toUpperCase();
    const hasValue = at + 1 < options.length;
    if (word === 'IDLETIME' && hasValue && !flags.has('FREQ')) {
      idleSeconds = integerArgument(options[++at]);
      if (idleSeconds < 0) throw new ReplyError('ERR Invalid IDLETIME value, must be >= 0');
    } else if (word === 'FREQ' && hasValue && !flags.has('IDLETIME')) {
      const frequency = integerArgument(options[++at]);
      if (frequency < 0 || frequency > 255) throw new ReplyError('ERR Invalid FREQ value, must be >= 0 and <= 255');
    } else if (word !== 'REPLACE' && word !== 'ABSTTL') {
      throw SYNTAX_ERROR;
    }
    flags.add(word);
  }
  if (!flags.has('REPLACE') && db.readAny(key)) throw new ReplyError('BUSYKEY Target key name already exists.');
  const ttl = BigInt(int64Argument(ttlWord));
  if (ttl < 0n) throw new ReplyError('ERR Invalid TTL value, must be >= 0');
  const value = restoreValue(payload, connection);
  const expiresAt: Integer | undefined =
    ttl === 0n ? undefined : toInteger(BigInt.asIntN(64, ttl + BigInt(flags.has('ABSTTL') ? 0 : now)));
  if (expiresAt !== undefined && expiresAt <= now) {
    db.delete(key);
    return OK;
  }
  db.set(key, value, expiresAt);
  db.touch(key, idleSeconds);
  db.notify(key, 'restore');
  return OK;
};

/** Redis looks at 5 elements unless it is told otherwise. More make the estimate steadier. */
const FEWEST_SAMPLES = 128;

const memoryUsage: Handler = ([, , key, ...options], { db }) => {
  let samples = FEWEST_SAMPLES;
  for (let at = 0; at < options.length; at += 2) {
    const isSamples = options[at].toUpperCase() === 'SAMPLES' && at + 1 < options.length;
    if (!isSamples || integerArgument(options[at + 1]) < 0) throw SYNTAX_ERROR;
    samples = Math.max(integerArgument(options[at + 1]) || Infinity, FEWEST_SAMPLES);
  }
  const value = db.readWithoutTouch(key);
  return value ? estimateKeyBytes(key, value, samples) : null;
};

/** The commands that take a key of any type as a whole. */
export const DUMP_COMMANDS: Family = {
  dump: ([, key], connection) => {
    const value = connection.db.readAny(key);
    return value ? dumpValue(value, connection) : null;
  },
  restore,
  'restore-asking': restore,
  'memory|usage': memoryUsage,
};
