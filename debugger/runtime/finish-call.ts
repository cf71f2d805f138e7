import { toBytes } from '../../core/bytes';
import { showWord } from '../../core/display';
import { isError } from '../../core/reply';
import { stopCause } from '../../core/script/error-text';
import type { Script } from '../../core/script/script';
import { UserError } from '../../core/user-error';
import { Engine } from '../../engine/engine';
import type { Loader } from '../../engine/keyspace/keyspace';
import { Abort } from '../../engine/watchdog';
import { runOnEngine } from '../../runner/embedded/execute';
import { Limits } from '../../runner/embedded/limits';
import { systemOptions } from '../../runner/embedded/system';
import { copyStored, restoreCopy } from '../../runner/keys/engine-keys';
import type { Callee, RunRequest, RunResult } from '../../runner/target';
import type { Execution } from './execution';

export interface FinishedCall {
  request: RunRequest;
  result: RunResult;
}

/**
 * Makes the paused call again, to its end, on an engine of its own that gets each key as the call found it.
 * The paused script and its keys stay as they are, and what the user changed in them is left out.
 */
export function finishCall({ run, checkpoint: { journal }, firstDb }: Execution, script: Script): FinishedCall {
  const { engine, now } = run.connection;
  const loader: Loader = (index, key) => {
    const db = engine.keyspace.databases[index];
    if (journal.skipped.get(db)?.has(key)) {
      throw new Abort(toBytes(`ERR no copy was kept of the large key ${showWord(key, 100)}`), 'server-data');
    }
    // The paused engine may have to get it from a server first.
    db.readWithoutTouch(key);
    const stored = journal.original(db, key);
    return stored && restoreCopy(key, copyStored(key, stored, now), now);
  };
  const { functionName: name, keys, args } = run;
  const callee: Callee = name === undefined ? { kind: 'script', script } : { kind: 'function', name, script };
  const request = { callee, keys, args, now, serverKind: engine.serverKind, trace: true, saveable: true };
  const limits = new Limits();
  const result = runOnEngine(new Engine({ ...systemOptions(limits), loader }), limits, request, { db: firstDb });
  if (result.stopped && isError(result.reply)) {
    throw new UserError(
      `This call cannot be saved as a case, as a dry run of it stopped: ${stopCause(result.reply.text)}.`,
    );
  }
  return { request, result };
}
