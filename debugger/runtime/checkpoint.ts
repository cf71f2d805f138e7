import type { Bytes } from '../../core/bytes';
import { showWord } from '../../core/display';
import { UserError } from '../../core/user-error';
import type { Engine } from '../../engine/engine';
import type { Database } from '../../engine/keyspace/database';
import type { Journal } from '../../engine/keyspace/journal';
import { AddressMark } from '../../engine/lua/inspect';
import type { Lua } from '../../engine/lua/runtime';
import type { Restore } from '../../engine/scripting/saved-state';

/** An application's script with no breakpoint seldom stops, so larger keys are not copied for it. */
export const MAX_COPIED_WITHOUT_BREAKPOINT = { elements: 1000, bytes: 65_536 };

/** All that a script can change, as it was when the script started. */
export class Checkpoint {
  readonly journal: Journal;
  readonly restoreClients: Restore;
  private readonly addresses: AddressMark;
  private readonly restoreScripting: Restore;
  /** KEYS, SCAN and RANDOMKEY show the order of the keys. This is what stood at each position that a delete changed. */
  private readonly places = new Map<Database, Map<number, Bytes>>();
  private readonly sizes: number[];
  private readonly detached: boolean[];

  constructor(
    private readonly engine: Engine,
    lua: Lua,
  ) {
    this.journal = engine.keyspace.openJournal();
    const { keyspace } = engine;
    this.detached = keyspace.databases.map((db) => db.isDetached);
    this.sizes = keyspace.databases.map((db) => db.presentKeys.length);
    // Under a loader more keys may come in, and no command can see their order.
    if (!keyspace.loader) keyspace.onReorder = (db, positions) => this.keepPlaces(db, positions);
    this.addresses = new AddressMark(lua.state);
    this.restoreScripting = engine.scripting.saveState();
    this.restoreClients = saveClients(engine);
  }

  skipLargeKeys(): void {
    this.journal.skips = ({ type, size }) =>
      size > MAX_COPIED_WITHOUT_BREAKPOINT[type === 'string' ? 'bytes' : 'elements'];
  }

  /** Refuses where `restore` could not bring every key back. */
  checkCanRestore(): void {
    const [[key] = []] = this.journal.skipped.values();
    if (key === undefined) return;
    throw new UserError(
      `cannot go back: the script had no breakpoint when it began, so no copy was kept of the large key ${showWord(key, 100)}. To step back in this script, set a breakpoint in it and call it again`,
    );
  }

  restore(): void {
    this.journal.rollBack();
    for (const db of this.engine.keyspace.databases) db.isDetached = this.detached[db.index];
    for (const [db, places] of this.places) db.arrange(places);
    this.addresses.takeBack();
    this.restoreScripting();
    this.restoreClients();
  }

  release(): void {
    this.addresses.release();
    this.engine.keyspace.closeJournal(this.journal);
    this.engine.keyspace.onReorder = undefined;
  }

  private keepPlaces(db: Database, positions: Iterable<number>): void {
    const places = this.places.get(db) ?? new Map<number, Bytes>();
    this.places.set(db, places);
    for (const at of positions) if (at < this.sizes[db.index] && !places.has(at)) places.set(at, db.presentKeys[at]);
  }
}

/** Other clients get a script's messages only after it has ended, so a step back can still remove them. */
function saveClients({ clients, watches }: Engine): Restore {
  const mailboxes = [...clients.byId.values()].map(({ client }) => client?.mail ?? []);
  const lengths = mailboxes.map((mail) => mail.length);
  const spoiled = new Set(watches.spoiled);
  return () => {
    for (const [at, mail] of mailboxes.entries()) mail.length = lengths[at];
    for (const connection of watches.spoiled) if (!spoiled.has(connection)) watches.spoiled.delete(connection);
  };
}
