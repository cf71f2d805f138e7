import type { Bytes } from '../../core/bytes';
import { toResp2 } from '../../core/reply';
import { Engine } from '../../engine/engine';
import type { Database, Stored } from '../../engine/keyspace/database';
import type { Journal } from '../../engine/keyspace/journal';
import { MAX_SAVED_BYTES, MAX_SAVED_KEYS } from '../target';
import { COPIERS } from './key-copy';
import { rebuildStream } from './stream-commands';

/** What an element weighs beyond its bytes, so that a huge collection is refused before it is read. */
const ELEMENT_BYTES = 16;

function streamCommands(key: Bytes, { value }: Stored, now: number): Bytes[][] {
  const scratch = new Engine({ clock: () => now, seed: 0 });
  const connection = scratch.connect();
  connection.db.setRaw(key, { value, expiresAt: undefined });
  const info = toResp2(scratch.execute(connection, COPIERS.stream.contents(key)));
  return rebuildStream({ key, note: () => {} }, info);
}

/** As a person would write them, with times to live counted from `now`. */
function commandsFor(key: Bytes, stored: Stored, now: number): Bytes[][] {
  const { type } = stored.value;
  const left = (time: number | bigint): Bytes => `${BigInt(time) - BigInt(now) || 1}`;
  const expiry = stored.expiresAt === undefined ? [] : [['PEXPIRE', key, left(stored.expiresAt)]];
  if (type === 'stream') return [...streamCommands(key, stored, now), ...expiry];
  const rows = [...stored.value.rows()];
  const name = { string: 'SET', list: 'RPUSH', set: 'SADD', hash: 'HSET', zset: 'ZADD' }[type];
  const words = rows.flatMap(({ label = '', value }) =>
    type === 'hash' ? [label, value] : type === 'zset' ? [value, label] : value,
  );
  const fieldExpiries = rows.flatMap(({ label = '', expiresAt }) =>
    expiresAt === undefined ? [] : [['HPEXPIRE', key, left(expiresAt), 'FIELDS', '1', label]],
  );
  return [[name, key, ...words], ...fieldExpiries, ...expiry];
}

/** Notes the keys that a run looks up, to give them afterwards as they were before it. */
export class KeysRead {
  private readonly touched = new Map<Database, Set<Bytes>>();
  private count = 0;

  readonly note = (db: Database, key: Bytes): void => {
    const keys = this.touched.get(db) ?? new Set();
    if (this.count > MAX_SAVED_KEYS || keys.has(key)) return;
    this.touched.set(db, keys.add(key));
    this.count++;
  };

  /** The commands that rebuild them in a fresh engine, where `home` is database 0. Nothing if they are too much. */
  rebuild(journal: Journal, home: Database, now: number): Bytes[][] | undefined {
    if (this.count > MAX_SAVED_KEYS) return undefined;
    let room = MAX_SAVED_BYTES;
    const all: Bytes[][] = [];
    for (const [db, keys] of this.touched) {
      const commands: Bytes[][] = [];
      for (const key of keys) {
        const stored = journal.original(db, key);
        if (!stored) continue;
        if (stored.value.size * (stored.value.type === 'string' ? 1 : ELEMENT_BYTES) > room) return undefined;
        for (const argv of commandsFor(key, stored, now)) {
          room -= argv.reduce((sum, word) => sum + word.length + 1, 0);
          commands.push(argv);
        }
        if (room < 0) return undefined;
      }
      const isAway = db !== home && commands.length > 0;
      all.push(...(isAway ? [['SELECT', `${db.index}`], ...commands, ['SELECT', '0']] : commands));
    }
    return all;
  }
}
