import { Connection } from '../connection';
import type { Engine } from '../engine';
import { ReplyError } from '../errors';
import type { JsonSettings } from '../lua/modules/json-settings';
import type { Lua } from '../lua/runtime';
import { Libraries } from './libraries';
import type { ActiveRun } from './run';
import { type Restore, saveFields, saveReachable, saveSandbox } from './saved-state';
import { ScriptCache } from './script-cache';

/** For INFO. */
interface ScriptingCounts {
  scripts: number;
  evictedScripts: number;
  libraries: number;
  functions: number;
}

/** What earlier scripts leave behind for the next one, apart from keys, as plain data. */
export interface CarriedState {
  random?: Lua['state']['random'];
  json: { scripts?: JsonSettings; libraries?: JsonSettings };
}

/** An engine's scripts and Function libraries. No Lua state is made until one is needed. */
export class Scripting {
  readonly scripts: ScriptCache;
  readonly libraries: Libraries;
  /** The EVAL or FCALL that is under way, with its Lua state. */
  running: ActiveRun | undefined = undefined;
  /** That of the last run. */
  errorOffset: number | undefined = undefined;
  private lastUsed?: Lua;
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

  /** Loads all scripts and libraries again, into new Lua states. Those that the dialect refuses are dropped. */
  recompile(): void {
    const { scripts, libraries } = this;
    const loads = [
      ...[...scripts.bySha.values()].map(
        ({ source }) =>
          () =>
            scripts.add(source, 'load'),
      ),
      ...[...libraries.byName.values()].map(
        ({ source }) =>
          () =>
            libraries.load(source, true),
      ),
    ];
    scripts.flush();
    libraries.flush();
    for (const load of loads) {
      try {
        load();
      } catch (error) {
        if (!(error instanceof ReplyError)) throw error;
      }
    }
  }

  /** The scripts' own connection, as each run finds it: in RESP2, on its caller's database. */
  connectionFor(caller: Connection): Connection {
    this.connection ??= new Connection(this.engine, 0);
    this.connection.db = caller.db;
    this.connection.resp = 2;
    return this.connection;
  }

  /** Redis has one `math.random` for scripts and Functions, which no flush resets, so it follows the runs. */
  begin(run: ActiveRun): void {
    if (this.lastUsed) run.lua.state.random = this.lastUsed.state.random;
    this.lastUsed = run.lua;
    this.running = run;
  }

  /** A copy. Set it only once the script or library that is to run has been loaded. */
  get carriedState(): CarriedState {
    const json = { scripts: this.scripts.sandbox?.json, libraries: this.libraries.sandbox?.json };
    return structuredClone({ random: this.lastUsed?.state.random, json });
  }

  set carriedState({ random, json }: CarriedState) {
    for (const kind of ['scripts', 'libraries'] as const) {
      const { sandbox } = this[kind];
      if (!sandbox) continue;
      Object.assign(sandbox.json, json[kind]);
      Object.assign(sandbox.lua.state.random, random);
    }
  }

  /**
   * Saves all but the keys that a run can change for later ones: random numbers, cjson's settings, and the variables
   * of libraries. To replay a run, call it from the observer's `started`, and restore once the run has ended.
   */
  saveState(): Restore {
    const restores = saveReachable([...this.libraries.functions.values()].map(({ callee }) => callee));
    restores.push(...this.saveSettings());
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
    const { readOnly, connection } = running;
    const restores = [saveFields(connection), ...this.saveSettings()];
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

  private saveSettings(): Restore[] {
    const sandboxes = [this.scripts.sandbox, this.libraries.sandbox].filter((sandbox) => sandbox !== undefined);
    return [saveFields(this.engine.random), ...sandboxes.map(saveSandbox)];
  }
}
