// The thread of an EmbeddedTarget.

import type { Bytes } from '../../core/bytes';
import type { ServerKind } from '../../core/dialect/releases';
import type { KeySnapshot } from '../../core/key-snapshot';
import type { Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import { Engine } from '../../engine/engine';
import { snapshot } from '../../engine/keyspace/snapshot';
import { ServerState } from '../dry-run/server-state';
import type { CopiedKey } from '../keys/key-copy';
import { DEFAULT_TIMEOUT_MS, type Replay, type RunRequest, type RunResult } from '../target';
import { Channel } from '../thread/channel';
import { commandOnEngine, runOnEngine } from './execute';
import { Limits } from './limits';
import { copyKeys, type RunStart } from './replay';
import { type ServerReads, serverAsker, serverLoader } from './server-loader';
import { systemOptions } from './system';

/** A key without its rows. */
export interface KeySummary extends KeySnapshot {
  db: number;
  key: Bytes;
}

export type Methods = typeof methods;

const channel = new Channel<never, ServerReads>();
const limits = new Limits(channel);
let engine = new Engine(systemOptions(limits));
/** The database that new connections start in. */
let home = 0;
let commandLine: Connection | undefined;
let last: { id: number; start?: RunStart } | undefined;

const methods = {
  run(request: RunRequest, id: number): RunResult {
    const keepStart = (start?: RunStart): void => {
      last?.start?.release();
      last = { id, start };
    };
    const result = runOnEngine(engine, limits, request, { db: home, keepStart });
    // There is no room for copies of the keys that the user is about to delete.
    if (result.stopped === 'memory-limit') keepStart();
    return result;
  },

  replay(id: number | undefined): Replay {
    if (last?.start && last.id === id) return last.start.replay();
    throw new UserError('the keys that this run began with are not kept any more. Run the script again');
  },

  send(argv: Bytes[], db: number = home): Reply {
    const connection = engine.connect(db);
    const reply = commandOnEngine(connection, limits, argv);
    engine.disconnect(connection);
    return reply;
  },

  actAs(serverKind: ServerKind): void {
    limits.within(DEFAULT_TIMEOUT_MS, () => engine.actAs(serverKind));
  },

  command(argv: Bytes[]): Reply {
    commandLine ??= engine.connect(home);
    return commandOnEngine(commandLine, limits, argv);
  },

  startOnServerData(db: number): void {
    const ask = serverAsker(channel, limits);
    engine = new Engine({ ...systemOptions(limits), loader: serverLoader(ask, () => engine.now) });
    engine.overrides = new ServerState(engine, ask);
    home = db;
    commandLine = undefined;
  },

  copyKeys(): CopiedKey[] {
    engine.tick();
    return copyKeys(engine);
  },

  listKeys(start: number, count: number): { total: number; keys: KeySummary[] } {
    engine.tick();
    const all = engine.keyspace.databases.flatMap((db) => db.presentKeys.toSorted().map((key) => ({ db, key })));
    const keys = all.slice(start, start + count).flatMap(({ db, key }) => {
      const stored = db.getRaw(key);
      return stored ? { db: db.index, key, ...snapshot(stored, engine.now, 0, 0) } : [];
    });
    return { total: all.length, keys };
  },

  inspect(db: number, key: Bytes, start: number, count: number): KeySnapshot | undefined {
    engine.tick();
    const stored = engine.keyspace.databases[db].getRaw(key);
    return stored && snapshot(stored, engine.now, start, count);
  },
};

channel.serve(methods);
