import { CASE_SEED, type Case, callsOf, DEFAULT_NOW } from '../../core/cases/case';
import { isError } from '../../core/reply';
import { locateLine } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { Engine } from '../../engine/engine';
import { ChunkCache } from '../../engine/lua/runtime';
import type { ScriptObserver } from '../../engine/scripting/observer';
import type { Limits } from '../embedded/limits';
import { Session } from '../embedded/session';
import { systemOptions } from '../embedded/system';
import { startTrace } from '../embedded/trace';
import { formatCall, formatLog } from '../format-trace';
import type { Call, LogLine, TracedCall } from '../target';
import type { TraceLine } from './judge';
import { type CaseStepResult, engineFault, type Scripts } from './judge';
import { type CaseScript, sessionStep } from './requests';

/** A report shows the last of a case's commands and log lines. `redis-lua run --case --trace` shows more. */
const MAX_REPORTED_CALLS = 50;

const chunks = new ChunkCache();

export interface PlayOptions {
  scripts: Scripts;
  limits: Limits;
  /** For the whole case. */
  timeoutMs: number;
  /** A clock that stands still here, whatever the case says, as a server's does in a transaction. */
  frozenAt?: number;
  /** Called with the fresh engine. It returns an observer for that engine's scripts. */
  watch?(engine: Engine): ScriptObserver;
}

interface Played {
  /** One for each step, up to one that the engine could not do. */
  results: CaseStepResult[];
  /** What the scripts did, up to and with a step. */
  trace(step?: number): TraceLine[];
}

function cannotStart(session: Session, call: Call): boolean {
  const { callee } = call;
  if (callee.kind === 'function') return !session.engine.scripting.libraries.functions.has(callee.name.toLowerCase());
  return callee.script !== undefined && isError(session.load(callee.script));
}

/** Takes a case's steps on a fresh engine. Throws a `UserError` where a call does not suit its script. */
export function play(testCase: Case, { scripts, limits, timeoutMs, frozenAt, watch }: PlayOptions): Played {
  const serverKind = scripts.get(callsOf(testCase)[0]?.script)?.serverKind;
  const engine = new Engine({ ...systemOptions(limits), chunks, serverKind });
  const session = new Session(engine, { now: frozenAt ?? testCase.now ?? DEFAULT_NOW, seed: CASE_SEED });
  const { observer, calls = [], logs, notes } = startTrace(true);
  engine.observer = { ...observer, ...watch?.(engine) };
  const results: CaseStepResult[] = [];
  const ends: { script?: Script; calls: number; logs: number }[] = [];

  limits.within(timeoutMs, () => {
    for (const written of testCase.steps) {
      const step = sessionStep(testCase, written, ({ script }) => scripts.get(script) as CaseScript);
      const taken = step.kind === 'advance' && frozenAt !== undefined ? { ...step, ms: 0 } : step;
      const result: CaseStepResult =
        written.kind === 'call' && written.budget ? session.takeProfiled(taken) : session.take(taken);
      if (step.kind === 'call' && isError(result.reply) && !result.stopped)
        result.neverRan = cannotStart(session, step);
      results.push(result);
      ends.push({
        script: step.kind === 'call' ? step.callee.script : undefined,
        calls: calls.length,
        logs: logs.length,
      });
      if (engineFault(result) !== undefined) break;
    }
  });

  function trace(step: number = ends.length - 1): TraceLine[] {
    const entries = ends.slice(0, step + 1).flatMap(({ script, ...end }, at) =>
      [...calls.slice(ends[at - 1]?.calls, end.calls), ...logs.slice(ends[at - 1]?.logs, end.logs)].map((entry) => ({
        script,
        entry,
      })),
    );
    const format = (entry: TracedCall | LogLine): string =>
      'argv' in entry ? formatCall(entry) : formatLog({ ...entry, message: entry.message.slice(0, 1000) });
    const lines = entries.slice(-MAX_REPORTED_CALLS).map(
      ({ script, entry }): TraceLine => ({
        text: format(entry),
        location: script && locateLine(script, entry.line, entry.offset),
      }),
    );
    const earlier = entries.length - lines.length;
    const cut = notes().length > 0 ? [{ text: '… and more' }] : [];
    return [...(earlier > 0 ? [{ text: `… ${earlier} earlier` }] : []), ...lines, ...cut];
  }

  return { results, trace };
}
