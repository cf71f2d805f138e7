import { Connection } from '../connection';
import type { Engine } from '../engine';
import type { Lua } from '../lua/runtime';
import { Libraries } from './libraries';
import type { ActiveRun } from './run';
import { type Restore, saveFields, saveReachable } from './saved-state';
import { ScriptCache } from './script-cache';

/** For INFO. */
export interface ScriptingCounts {
  scripts: number;
  evictedScripts: number;
  libraries: number;
  functions: number;
}

/** An engine's scripts and Function libraries. No Lua state is made until one is needed. */
export class Scripting {
  readonly scripts: ScriptCache;
  readonly libraries: Libraries;
  /** The EVAL or FCALL that is under way, with its Lua state. */
  running: ActiveRun | undefined = undefined;
  /** The state of `math.random`. */
  random?: Lua['state']['random'];
  private connection?: Connection;

  constructor(readonly engine: Engine) {
    this.scripts = new ScriptCache(engine);
    this.libraries = new Libraries(engine);
  }

  get counts(): ScriptingCounts {
    const { scripts, libraries } = this;
    return {
      scripts: scripts.bySha.size,
      evictedScripts: scripts.evictions,
      libraries: libraries.byName.size,
      functions: libraries.functions.size,
    };
  }

  /** The scripts' own connection, as each run finds it: in RESP2, on its caller's database. */
  connectionFor(caller: Connection): Connection {
    this.connection ??= new Connection(this.engine, 0);
    this.connection.db = caller.db;
    this.connection.resp = 2;
    return this.connection;
  }

  /**
   * Saves all but the keys that a run can change for later ones: random numbers, cjson's settings, and the variables
   * of libraries. To replay a run, call it from the observer's `started`, and restore once the run has ended.
   */
  saveState(): Restore {
    const { engine, scripts, libraries } = this;
    const restores = saveReachable([...libraries.functions.values()].map(({ callee }) => callee));
    restores.push(saveFields(engine.random));
    for (const sandbox of [scripts.sandbox, libraries.sandbox]) {
      if (sandbox) restores.push(saveFields(sandbox.json), saveFields(sandbox.lua.state.random));
    }
    return () => {
      for (const restore of restores) restore();
    };
  }

  /**
   * Evaluates something inside the paused run, unseen by the observer, and leaves the run as it was: writes are
   * refused, and its database, protocol, random numbers and cjson's settings are put back.
   */
  withoutWrites<T>(evaluate: () => T): T {
    const { engine, running } = this;
    if (!running) return evaluate();
    const { observer } = engine;
    const { readOnly, connection, lua, json } = running;
    const restores = [connection, engine.random, lua.state.random, json].map(saveFields);
    running.readOnly = true;
    engine.observer = undefined;
    try {
      return evaluate();
    } finally {
      running.readOnly = readOnly;
      engine.observer = observer;
      for (const restore of restores) restore();
    }
  }
}
