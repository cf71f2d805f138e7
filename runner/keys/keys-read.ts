import type { Bytes } from '../../core/bytes';
import { BytesSet } from '../../core/bytes-map';
import type { Database, Stored } from '../../engine/keyspace/database';
import type { Journal } from '../../engine/keyspace/journal';
import { MAX_SAVED_BYTES, MAX_SAVED_KEYS } from '../target';
import { copyStored } from './engine-keys';
import { setupCommands } from './key-copy';

/** The least size that an element is taken to have, so that a huge collection is refused before it is read. */
const ELEMENT_BYTES = 16;

export function leastBytes({ value }: Stored): number {
  return value.size * (value.type === 'string' ? 1 : ELEMENT_BYTES);
}

/** Notes the keys that a run looks up, to give them afterwards as they were before it. */
export class KeysRead {
  private readonly touched = new Map<Database, BytesSet>();
  private count = 0;

  readonly note = (db: Database, key: Bytes): void => {
    const keys = this.touched.get(db) ?? new BytesSet();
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
        if (leastBytes(stored) > room) return undefined;
        for (const argv of setupCommands(key, copyStored(key, stored, now), now)) {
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
