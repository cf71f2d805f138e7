// The thread of an EmbeddedTarget.
import { parentPort, workerData } from 'node:worker_threads';
import type { Bytes } from '../../core/bytes';
import type { KeySnapshot } from '../../core/key-snapshot';
import type { Reply } from '../../core/reply';
import { isUserError, type Location } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import { Engine } from '../../engine/engine';
import { snapshot } from '../../engine/keyspace/snapshot';
import { bridgeLoader } from '../keys/engine-keys';
import { DEFAULT_TIMEOUT_MS, type RunRequest, type RunResult } from '../target';
import { runOnEngine } from './execute';
import type { KeyBridge } from './key-bridge';
import { Limits } from './limits';
import { portableReply } from './portable-reply';
import { StopSignal } from './stop-signal';
import { cpuTime, randomSeed, systemClock } from './system';

export interface WorkerSetup {
  stop: SharedArrayBuffer;
  db: number;
  bridge?: KeyBridge;
}

/** A key without its rows. */
export interface KeySummary extends KeySnapshot {
  db: number;
  key: Bytes;
}

export type Methods = typeof methods;
export type Answer = { value: unknown } | { refusal: string; location?: Location };

const setup: WorkerSetup = workerData;
const limits = new Limits(new StopSignal(setup.stop));
const loader = setup.bridge && bridgeLoader(setup.bridge, limits, () => engine.now);
const createEngine = (): Engine =>
  new Engine({ clock: systemClock, cpuTime, seed: randomSeed(), watchdog: limits, loader });
let engine = createEngine();
let commandLine = connect();

function connect(db: number = setup.db): Connection {
  const connection = engine.connect();
  connection.db = engine.keyspace.databases[db];
  return connection;
}

const methods = {
  run(request: RunRequest): RunResult {
    const connection = connect();
    try {
      return limits.within(request.timeoutMs ?? DEFAULT_TIMEOUT_MS, () => runOnEngine(connection, request));
    } finally {
      engine.disconnect(connection);
    }
  },

  send(argv: Bytes[], db?: number): Reply {
    const connection = db === undefined ? commandLine : connect(db);
    return portableReply(limits.within(DEFAULT_TIMEOUT_MS, () => engine.execute(connection, argv)));
  },

  renew(): void {
    engine = createEngine();
    commandLine = connect();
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

parentPort?.on('message', ([name, args]: [keyof Methods, unknown[]]) => {
  let answer: Answer;
  try {
    answer = { value: Reflect.apply(methods[name], undefined, args) };
  } catch (error) {
    if (!isUserError(error)) throw error;
    answer = { refusal: error.message, location: error.location };
  }
  parentPort?.postMessage(answer);
});
