import type { Bytes } from '../../core/bytes';
import { showWord } from '../../core/display';
import { UserError } from '../../core/user-error';
import type { Engine } from '../../engine/engine';
import type { Database } from '../../engine/keyspace/database';
import type { Journal } from '../../engine/keyspace/journal';
import { AddressMark } from '../../engine/lua/inspect';
import type { Lua } from '../../engine/lua/runtime';
import type { Restore } from '../../engine/scripting/saved-state';

/** An application's script with no breakpoint seldom stops, so it pays for no copy of a key that is larger. */
export const MAX_COPIED_UNASKED = { elements: 1000, bytes: 65_536 };

/** All that a script can change, as it was when the script started. */
export class Checkpoint {
  readonly journal: Journal;
  readonly restoreClients: Restore;
  private readonly addresses: AddressMark;
  private readonly restoreScripting: Restore;
  /** KEYS, SCAN and RANDOMKEY show the order of the keys, which a delete changes. */
  private readonly orders = new Map<Database, readonly Bytes[]>();

  constructor(
    private readonly engine: Engine,
    lua: Lua,
  ) {
    this.journal = engine.keyspace.openJournal();
    this.journal.onFirstChange = (db) => this.orders.set(db, this.orders.get(db) ?? db.presentKeys.slice());
    this.addresses = new AddressMark(lua.state);
    this.restoreScripting = engine.scripting.saveState();
    this.restoreClients = saveClients(engine);
  }

  skipLargeKeys(): void {
    this.journal.skips = ({ type, size }) => size > MAX_COPIED_UNASKED[type === 'string' ? 'bytes' : 'elements'];
  }

  /** Refuses where `restore` could not bring every key back. */
  requireWhole(): void {
    const [[key] = []] = this.journal.skipped.values();
    if (key === undefined) return;
    throw new UserError(
      `cannot go back: the script had no breakpoint when it began, so no copy was kept of the large key ${showWord(key, 100)}. Set a breakpoint in it, and its next call can`,
    );
  }

  restore(): void {
    this.journal.rollBack();
    // Under a loader more keys may have come in, and no command can see their order.
    if (!this.engine.keyspace.loader) for (const [db, keys] of this.orders) db.arrange(keys);
    this.addresses.takeBack();
    this.restoreScripting();
    this.restoreClients();
  }

  release(): void {
    this.addresses.release();
    this.engine.keyspace.closeJournal(this.journal);
  }
}

/** Other clients hear of a script only once it has ended, so what it published can still be taken back. */
function saveClients({ clients, watches }: Engine): Restore {
  const mailboxes = [...clients.byId.values()].map(({ client }) => client?.mail ?? []);
  const lengths = mailboxes.map((mail) => mail.length);
  const spoiled = new Set(watches.spoiled);
  return () => {
    for (const [at, mail] of mailboxes.entries()) mail.length = lengths[at];
    for (const connection of watches.spoiled) if (!spoiled.has(connection)) watches.spoiled.delete(connection);
  };
}
