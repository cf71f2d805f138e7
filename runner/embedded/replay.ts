import type { Bytes } from '../../core/bytes';
import { BytesSet } from '../../core/bytes-map';
import type { Engine } from '../../engine/engine';
import type { Database, Stored } from '../../engine/keyspace/database';
import type { Journal } from '../../engine/keyspace/journal';
import { copyStored } from '../keys/engine-keys';
import type { CopiedKey } from '../keys/key-copy';
import type { Replay, RunRequest } from '../target';
import type { Session } from './session';

/**
 * What a run's call began with. Keys are copied only when a replay is asked for: until then the run's journal stays
 * open, and keeps each key as it was before anything changed it.
 */
export class RunStart {
  private readonly engine: Engine;
  private readonly request: RunRequest;
  private readonly state: Replay['state'];
  /** For each database, in their order, which SCAN and RANDOMKEY show. */
  private readonly keys: Bytes[][];

  constructor(
    { engine, connection, now }: Session,
    request: RunRequest,
    private readonly journal: Journal,
  ) {
    this.engine = engine;
    this.request = { ...request, setup: undefined, before: undefined, now, seed: engine.random.state };
    this.state = { db: connection.db.index, settings: { ...engine.settings }, scripts: engine.scripting.carriedState };
    this.keys = engine.keyspace.databases.map((db) => db.presentKeys.slice());
  }

  replay(): Replay {
    const keys = this.engine.keyspace.databases.flatMap((db) =>
      [...new BytesSet([...this.keys[db.index], ...db.loadedKeys])].map((key) =>
        copyKey(db, key, this.journal.original(db, key), this.request.now as number),
      ),
    );
    return { request: this.request, keys, state: this.state };
  }

  release(): void {
    this.engine.keyspace.closeJournal(this.journal);
  }
}

/** All keys as they are now. */
export function copyKeys({ keyspace, now }: Engine): CopiedKey[] {
  return keyspace.databases.flatMap((db) => db.presentKeys.map((key) => copyKey(db, key, db.getRaw(key), now)));
}

function copyKey(db: Database, key: Bytes, stored: Stored | undefined, now: number): CopiedKey {
  return { db: db.index, key, copy: stored && copyStored(key, stored, Math.floor(now)) };
}
