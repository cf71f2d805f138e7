import { type Bytes, toText } from '../../core/bytes';
import { isError } from '../../core/reply';
import { locateError } from '../../core/script/locations';
import { UserError } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import type { Engine } from '../../engine/engine';
import type { CaseRequest } from '../../runner/cases/requests';
import { runSetup } from '../../runner/embedded/execute';
import { loadCommand } from '../../runner/invocation';
import { rebuildKey } from '../../runner/keys/engine-keys';

/** A key that a run starts with, as the commands that rebuild it. */
export interface CopiedKey {
  db: number;
  key: Bytes;
  commands: Bytes[][];
}

export function putKeys({ engine }: Connection, keys: readonly CopiedKey[]): void {
  for (const { db, key, commands } of keys)
    engine.keyspace.databases[db].setRaw(key, rebuildKey(key, commands, engine.clock));
}

/** For setup, where a script must not stop. */
export function unobserved<T>(engine: Engine, work: () => T): T {
  const { observer } = engine;
  engine.observer = undefined;
  try {
    return work();
  } finally {
    engine.observer = observer;
  }
}

/** Does all that comes before a call. Throws a `UserError` where the call cannot be made. */
export function prepareCall(connection: Connection, request: CaseRequest): void {
  const { engine } = connection;
  const { callee, now, seed, flavor = 'redis', setup = [], keepLibrary } = request;
  if (now !== undefined) engine.clock = () => now;
  engine.random.state = seed ?? engine.random.state;
  engine.flavor = flavor;
  const loaded = unobserved(engine, () => {
    runSetup(connection, setup);
    return keepLibrary ? null : engine.execute(connection, loadCommand(callee.script));
  });
  if (isError(loaded)) throw new UserError(toText(loaded.text), locateError(callee.script, loaded.text));
  if (callee.kind === 'function' && !engine.scripting.libraries.find(callee.name)) {
    const names = [...engine.scripting.libraries.functions.values()].map(({ functionName }) => functionName);
    throw new UserError(`the library has no function named ${toText(callee.name)}. It has: ${names.join(', ')}`);
  }
}
