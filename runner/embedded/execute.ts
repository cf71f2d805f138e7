import { type Bytes, toText } from '../../core/bytes';
import type { KeyChange } from '../../core/key-snapshot';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import type { Engine } from '../../engine/engine';
import type { Journal } from '../../engine/keyspace/journal';
import { SNAPSHOT_ROWS } from '../../engine/keyspace/snapshot';
import { finalChecks } from '../keys/final-checks';
import { KeysRead } from '../keys/keys-read';
import {
  type Call,
  DEFAULT_TIMEOUT_MS,
  earlierSteps,
  type RunRequest,
  type RunResult,
  SENT_SOURCE,
  type Step,
} from '../target';
import type { Limits } from './limits';
import { RunStart } from './replay';
import { portableReply, Session } from './session';
import { startTrace } from './trace';

/** A result lists at most this many changed keys. */
const MAX_CHANGED_KEYS = 1000;

interface EngineRunOptions {
  /** The database that the run starts in. */
  db?: number;
  /** Called when the request's own call begins. A saveable run passes its start, which the callee must release. */
  keepStart?(start: RunStart | undefined): void;
}

/** The first changed keys, and a note if there are more. They share `maxRows`, but each may show a few rows. */
export function listChanges(journal: Journal, now: number, maxRows = 0): { changes: KeyChange[]; notes: string[] } {
  const changes: KeyChange[] = [];
  let room = maxRows;
  for (const change of journal.changes(now, () => Math.max(Math.floor(room / 2), SNAPSHOT_ROWS))) {
    if (changes.length === MAX_CHANGED_KEYS) {
      return { changes, notes: [`Only the first ${MAX_CHANGED_KEYS} changed keys are shown.`] };
    }
    changes.push(change);
    room -= (change.before?.rows.length ?? 0) + (change.after?.rows.length ?? 0);
  }
  return { changes, notes: [] };
}

/** Does a whole run on this thread, in a session of its own. Each call has the request's time limit. */
export function runOnEngine(
  engine: Engine,
  limits: Limits,
  request: RunRequest,
  options: EngineRunOptions = {},
): RunResult {
  const { now, seed, serverKind, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
  const session = new Session(engine, { now, seed, serverKind, db: options.db });
  try {
    const earlier = takeEarlierSteps(session, request, (work) => limits.within(timeoutMs, work));
    const result = limits.within(timeoutMs, () => traceCall(session, request, request, options.keepStart));
    return earlier.length > 0 ? { ...result, earlier } : result;
  } finally {
    session.close();
  }
}

/** Gives the results of the calls among them. If they fail, the keys, settings and libraries are as they were. */
function takeEarlierSteps(session: Session, request: RunRequest, inTime: (work: () => void) => void): RunResult[] {
  const steps = earlierSteps(request);
  if (steps.length === 0) return [];
  const { keyspace, settings, scripting } = session.engine;
  const sources = (): string[] => [...scripting.libraries.byName.values()].map(({ source }) => source);
  const saved = { settings: { ...settings }, libraries: sources() };
  const journal = keyspace.openJournal();
  const results: RunResult[] = [];
  try {
    for (const step of steps) {
      inTime(() => {
        if (step.kind !== 'call') session.takeOrThrow(step);
        else results.push(traceCall(session, step, { ...request, saveable: false }));
      });
      if (results.at(-1)?.stopped === 'killed') throw new UserError('the case was stopped');
    }
    return results;
  } catch (error) {
    journal.rollBack();
    Object.assign(settings, saved.settings);
    if (`${sources()}` !== `${saved.libraries}`) scripting.libraries.restore(saved.libraries, 'flush');
    throw error;
  } finally {
    keyspace.closeJournal(journal);
  }
}

function traceCall(
  session: Session,
  call: Call,
  request: RunRequest,
  keepStart?: EngineRunOptions['keepStart'],
): RunResult {
  const { engine, connection } = session;
  const { keyspace } = engine;
  // Keys that are due expire now, so that this does not show as the script's work.
  engine.tick();
  const journal = request.trace ? keyspace.openJournal() : undefined;
  const keysRead = journal && request.saveable ? new KeysRead() : undefined;
  const start = journal && keysRead && keepStart && new RunStart(session, request, journal);
  keepStart?.(start);
  const { observer, logs, calls, notes } = startTrace(request.trace ?? false);
  engine.observer = observer;
  keyspace.onTouch = keysRead?.note;
  try {
    const startedAt = performance.now();
    const step: Step = { ...call, kind: 'call' };
    const answer = request.profile ? session.takeProfiled(step) : session.take(step);
    const result: RunResult = { ...answer, elapsedMs: performance.now() - startedAt, logs, calls, notes: notes() };
    if (answer.sentSource) result.notes.push(SENT_SOURCE);
    // If the script did not catch the error, the reply already shows it.
    if (answer.unsupported && !(isError(answer.reply) && answer.reply.text.startsWith(answer.unsupported))) {
      result.notes.push(`A server may answer differently: ${toText(answer.unsupported).replace(/^ERR /, '')}.`);
    }
    if (!journal) return result;
    const listed = listChanges(journal, engine.now, request.maxRows);
    result.changes = listed.changes;
    result.notes.push(...listed.notes);
    const setup = keysRead?.rebuild(journal, connection.db, engine.now);
    const checks = setup && !answer.stopped ? finalChecks(engine, journal, connection.db) : undefined;
    return keysRead ? { ...result, start: { now: engine.now, db: connection.db.index, setup }, checks } : result;
  } finally {
    engine.observer = undefined;
    keyspace.onTouch = undefined;
    if (journal && !start) keyspace.closeJournal(journal);
  }
}

/** Runs one command under the default time limit. */
export function commandOnEngine(connection: Connection, limits: Limits, argv: Bytes[]): Reply {
  return portableReply(limits.within(DEFAULT_TIMEOUT_MS, () => connection.engine.execute(connection, argv)));
}
