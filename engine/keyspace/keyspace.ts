import type { Bytes } from '../../core/bytes';
import type { KeyType } from '../../core/key-snapshot';
import { Database, type ExpiryCounts, type Stored } from './database';
import type { KeyEvent } from './events';
import { Journal } from './journal';

export const DATABASE_COUNT = 16;

/** Gives the contents of a key on its first touch. It may block, and may throw to refuse. */
export type Loader = (db: number, key: Bytes) => Stored | undefined;

type KeyListener = (db: Database, key: Bytes) => void;

/** The databases, and all that watches them. */
export class Keyspace {
  readonly databases: readonly Database[] = Array.from({ length: DATABASE_COUNT }, (_, at) => new Database(at, this));
  /** Told after each change of a key. */
  listeners: readonly KeyListener[] = [];
  /** Called for each lookup of a key. */
  onTouch?: KeyListener;
  /** Told when clients that wait for this type at the key should try again, or that a stream is gone. */
  onWake?: (db: Database, key: Bytes, cause: KeyType | 'gone') => void;
  /** Set while keyspace notifications are on. */
  onEvent?: (db: Database, key: Bytes, event: KeyEvent) => void;
  /** Told before the keys at these positions of `presentKeys` go or move. */
  onReorder?: (db: Database, positions: Iterable<number>) => void;
  /** How much has been written, counted as Redis does for `rdb_changes_since_last_save`. */
  changes = 0;
  /** Off during the commands of a client that has set NO-TOUCH. */
  marksUse = true;
  journals: readonly Journal[] = [];
  /** Keys that the running command made, and may have left empty. */
  readonly created: [Database, Bytes][] = [];

  constructor(readonly loader?: Loader) {}

  /** The number of keys in all databases. */
  get size(): number {
    return this.databases.reduce((sum, db) => sum + db.presentKeys.length, 0);
  }

  /** Returns a function that ends the listening. */
  listen(listener: KeyListener): () => void {
    this.listeners = [...this.listeners, listener];
    return () => {
      this.listeners = this.listeners.filter((other) => other !== listener);
    };
  }

  announce(db: Database, key: Bytes): void {
    for (const listener of this.listeners) listener(db, key);
  }

  /** Starts to keep each key as it was before its first change. That costs one copy of each changed key. */
  openJournal(): Journal {
    const journal = new Journal();
    this.journals = [...this.journals, journal];
    return journal;
  }

  closeJournal(journal: Journal): void {
    this.journals = this.journals.filter((other) => other !== journal);
  }

  expire(now: number, counts: ExpiryCounts): void {
    for (const db of this.databases) db.expire(now, counts);
  }

  finishCommand(): void {
    for (let made = this.created.pop(); made; made = this.created.pop()) made[0].dropIfEmpty(made[1]);
  }
}
