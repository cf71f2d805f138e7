import type { Bytes } from '../core/bytes';
import type { Dialect } from '../core/dialect/dialect';
import type { KeyType } from '../core/key-snapshot';
import type { Protocol, Reply } from '../core/reply';
import type { Client } from './clients/clients';
import type { Transaction } from './clients/transactions';
import type { Engine } from './engine';
import type { Database } from './keyspace/database';
import type { Random } from './random';
import type { Settings } from './settings';

/** What a blocking command waits for. */
export interface Wait {
  keys: Bytes[];
  /** The command runs again when one of the keys appears with this type, or its stream grows. */
  type: KeyType;
  /** It also runs again when a key is deleted or gets another type, as XREADGROUP does. */
  wakeOnDelete?: boolean;
  /** In milliseconds from now; 0 waits for ever. */
  timeout: number;
  /** When to run the command again even if no key has changed, in Unix milliseconds. */
  retryAt?: number;
  /** The command to run again. */
  argv: Bytes[];
  /** The answer when the time is up, if not a nil array. */
  onTimeout?: Reply;
}

/** One client's state. A script has a connection of its own. */
export class Connection {
  resp: Protocol = 2;
  db: Database;
  /** False in a script, in EXEC and wherever nobody could answer later. */
  canBlock = false;
  wait?: Wait;
  transaction?: Transaction;
  /** Set where a client on a socket is behind this connection. */
  client?: Client;

  constructor(
    readonly engine: Engine,
    readonly id: number,
    db = 0,
  ) {
    this.db = engine.keyspace.databases[db];
  }

  /** Unix milliseconds. It stands still during a command, script or transaction. */
  get now(): number {
    return this.engine.now;
  }

  get settings(): Settings {
    return this.engine.settings;
  }

  get dialect(): Dialect {
    return this.engine.dialect;
  }

  get inScript(): boolean {
    return this.engine.scripting.running?.connection === this;
  }

  get random(): Random {
    return this.engine.random.below;
  }

  /** Ends a blocking command that found nothing. Returns `otherwise`, the answer where it may not wait. */
  block(wait: Wait, otherwise: Reply): Reply {
    if (this.canBlock) this.wait = wait;
    return otherwise;
  }
}
