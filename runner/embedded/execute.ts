import { toText } from '../../core/bytes';
import type { KeyChange } from '../../core/key-snapshot';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import type { Journal } from '../../engine/keyspace/journal';
import type { ScriptObserver } from '../../engine/scripting/observer';
import { callCommand, isNoScript, loadCommand } from '../invocation';
import { KeysRead } from '../keys/keys-read';
import type { RunRequest, RunResult, SetupCommand } from '../target';
import { portableReply } from './portable-reply';
import { startTrace } from './trace';

/** More changed keys than anyone reads. */
export const MAX_CHANGED_KEYS = 1000;

/** Runs setup commands, and throws a `UserError` with the place of the first that fails. */
export function runSetup(connection: Connection, setup: readonly SetupCommand[]): void {
  const { engine } = connection;
  const { clock } = engine;
  for (const { argv, location, now, mayFail } of setup) {
    if (now !== undefined) engine.clock = () => now;
    const reply = engine.execute(connection, argv);
    engine.clock = clock;
    if (isError(reply) && !mayFail) throw new UserError(`the setup command failed: ${toText(reply.text)}`, location);
  }
}

/** Makes a request's call, after loading a Function's library or a script that the engine lacks. */
export function makeCall(
  connection: Connection,
  request: Pick<RunRequest, 'callee' | 'keys' | 'args' | 'keepLibrary'>,
): Reply {
  const { engine } = connection;
  const { kind, script } = request.callee;
  if (kind === 'function' && script && !request.keepLibrary) {
    const loaded = engine.execute(connection, loadCommand(script));
    if (isError(loaded)) return loaded;
  }
  const reply = engine.execute(connection, callCommand(request));
  if (kind !== 'sha' || !script || !isNoScript(reply)) return reply;
  return makeCall(connection, { ...request, callee: { kind: 'script', script } });
}

/** The first changed keys, and a note if there are more. */
export function listChanges(journal: Journal, now: number): { changes: KeyChange[]; notes: string[] } {
  const changes: KeyChange[] = [];
  for (const change of journal.changes(now)) {
    if (changes.length === MAX_CHANGED_KEYS) {
      return { changes, notes: [`Only the first ${MAX_CHANGED_KEYS} changed keys are shown.`] };
    }
    changes.push(change);
  }
  return { changes, notes: [] };
}

/** Does a whole run on this thread: clock, setup, call and trace. The caller applies the time limit. */
export function runOnEngine(connection: Connection, request: RunRequest, observer?: ScriptObserver): RunResult {
  const { engine } = connection;
  const { clock, keyspace } = engine;
  const { now } = request;
  let journal: Journal | undefined;
  try {
    if (now !== undefined) engine.clock = () => now;
    engine.flavor = request.flavor ?? 'redis';
    engine.random.state = request.seed ?? engine.random.state;
    runSetup(connection, request.setup ?? []);
    // One reading serves the whole call, so that a key that expires meanwhile does not show as the script's work.
    engine.tick();
    const { time } = engine;
    engine.clock = () => time;
    journal = request.trace ? keyspace.openJournal() : undefined;
    const trace = startTrace(request.trace ?? false);
    engine.observer = { ...trace.observer, ...observer };
    const keysRead = request.saveable ? new KeysRead() : undefined;
    keyspace.onTouch = keysRead?.note;
    const start = performance.now();
    const reply = portableReply(makeCall(connection, request));
    const elapsedMs = performance.now() - start;
    const { changes, notes = [] } = journal ? listChanges(journal, engine.now) : {};
    const result = {
      reply,
      elapsedMs,
      logs: trace.logs,
      calls: trace.calls,
      changes,
      notes: [...trace.notes(), ...notes],
    };
    if (!journal || !keysRead) return result;
    const setup = keysRead.rebuild(journal, connection.db, engine.now);
    return { ...result, start: { now: engine.now, db: connection.db.index, setup } };
  } finally {
    engine.clock = clock;
    engine.observer = undefined;
    keyspace.onTouch = undefined;
    if (journal) keyspace.closeJournal(journal);
  }
}
