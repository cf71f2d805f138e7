// Between a `KeyCopy` and an engine's own values. Both ways go through commands, on a scratch engine.
import { type Bytes, toBytes } from '../../core/bytes';
import { formatWord } from '../../core/quoting';
import { type Integer, isError, toResp2 } from '../../core/reply';
import type { Connection } from '../../engine/connection';
import { Engine } from '../../engine/engine';
import type { Stored } from '../../engine/keyspace/database';
import { DEFAULT_SETTINGS } from '../../engine/settings';
import { Abort } from '../../engine/watchdog';
import { isCompact, type KeyCopy, setupCommands, TYPE_COMMANDS } from './key-copy';

const NO_LIMIT = `${2 ** 30}`;

let scratch: Connection | undefined;

function scratchAt(now: number): Connection {
  scratch ??= new Engine({ clock: () => 0, seed: 0 }).connect();
  scratch.engine.clock = () => now;
  Object.assign(scratch.settings, DEFAULT_SETTINGS);
  return scratch;
}

export function copyStored(key: Bytes, { value, expiresAt }: Stored, now: number): KeyCopy {
  const { type, encoding, nextExpiry = Infinity } = value;
  const connection = scratchAt(type === 'stream' ? now : 0);
  connection.db.setRaw(key, { value, expiresAt: undefined });
  const { read, readCursor } = TYPE_COMMANDS[type];
  const contents = toResp2(connection.engine.execute(connection, read(key)));
  const cursor = readCursor && connection.engine.execute(connection, [readCursor, key]);
  connection.db.setRaw(key, undefined);
  const fieldExpiries = (nextExpiry < Infinity ? [...value.rows()] : []).flatMap((row): [Bytes, Integer][] =>
    row.expiresAt === undefined ? [] : [[row.label as Bytes, row.expiresAt]],
  );
  return { type, encoding, contents, cursor, expiresAt, fieldExpiries };
}

/** Throws an `Abort` where the engine cannot hold the key. */
export function restoreCopy(key: Bytes, copy: KeyCopy, now: number): Stored {
  // At time 0, a time to live is the same as a time of expiry. Only a stream needs the real time, for its consumers.
  const connection = scratchAt(copy.type === 'stream' ? now : 0);
  const { before = [], after = [] } = encodingCommands(key, copy);
  const commands = [...before, ...setupCommands(key, { ...copy, expiresAt: undefined }, 0), ...after];
  const failure = commands.map((argv) => connection.engine.execute(connection, argv)).find(isError);
  const stored = connection.db.deleteWithoutNotify(key) as Stored;
  if (failure)
    throw new Abort(`ERR could not copy the key ${toBytes(formatWord(key))}: ${failure.text}`, 'server-data');
  return { value: stored.value, expiresAt: copy.expiresAt, idleSeconds: copy.idleSeconds };
}

/** The encoding decides the order of elements, and depends on the key's past and on its server's settings. */
function encodingCommands(key: Bytes, copy: KeyCopy): { before?: Bytes[][]; after?: Bytes[][] } {
  const { type, encoding, contents, fieldExpiries } = copy;
  if (type === 'string' && encoding === 'raw') return { after: [['APPEND', key, '']] };
  // A list that was once large stays a quicklist down to half of the usual 8 KB.
  if (encoding === 'quicklist') return { before: [['CONFIG', 'SET', 'list-max-listpack-size', '-1']] };
  if (!encoding || (type !== 'set' && type !== 'zset' && type !== 'hash')) return {};
  const limit = isCompact(encoding) ? NO_LIMIT : '0';
  const before = [
    ['CONFIG', 'SET', `${type}-max-listpack-entries`, limit, `${type}-max-listpack-value`, limit],
    ['CONFIG', 'SET', 'set-max-intset-entries', encoding === 'intset' ? NO_LIMIT : '0'],
  ];
  if (encoding !== 'listpackex' || fieldExpiries?.length) return { before };
  const lastField = ['FIELDS', '1', (contents as Bytes[]).at(-2) as Bytes];
  const after = [
    ['HEXPIRE', key, '1000', ...lastField],
    ['HPERSIST', key, ...lastField],
  ];
  return { before, after };
}
