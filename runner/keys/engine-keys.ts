import { receiveMessageOnPort } from 'node:worker_threads';
import { type Bytes, toBytes } from '../../core/bytes';
import { formatWord } from '../../core/quoting';
import { isError } from '../../core/reply';
import { Engine } from '../../engine/engine';
import type { Stored } from '../../engine/keyspace/database';
import type { Loader } from '../../engine/keyspace/keyspace';
import { Abort } from '../../engine/watchdog';
import type { FetchAnswer, KeyBridge } from '../embedded/key-bridge';
import type { Limits } from '../embedded/limits';

/** The worker's side of a key bridge. */
export function bridgeLoader({ port, answered }: KeyBridge, limits: Limits, now: () => number): Loader {
  return (db, key) => {
    const answer = limits.uncounted((): FetchAnswer => {
      Atomics.store(answered, 0, 0);
      port.postMessage([db, key]);
      Atomics.wait(answered, 0, 0);
      return receiveMessageOnPort(port)?.message;
    });
    if ('refusal' in answer) throw new Abort(`ERR ${toBytes(answer.refusal)}`);
    return rebuildKey(key, answer.commands, now);
  };
}

/** Runs a key's commands in a scratch engine, and takes it from there. */
export function rebuildKey(key: Bytes, commands: Bytes[][], now: () => number): Stored | undefined {
  if (commands.length === 0) return undefined;
  const scratch = new Engine({ clock: now, seed: 0 });
  const connection = scratch.connect();
  for (const argv of commands) {
    const reply = scratch.execute(connection, argv);
    if (isError(reply)) throw new Abort(`ERR could not copy the key ${formatWord(key)}: ${reply.text}`);
  }
  return connection.db.deleteWithoutNotify(key);
}
