import { CASE_SEED, type Case, DEFAULT_NOW } from '../../core/cases/case';
import { isError, type Reply } from '../../core/reply';
import { locateLine } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { Engine } from '../../engine/engine';
import { ChunkCache } from '../../engine/lua/runtime';
import type { ScriptObserver } from '../../engine/scripting/observer';
import { makeCall } from '../embedded/execute';
import type { Limits } from '../embedded/limits';
import { portableReply } from '../embedded/portable-reply';
import { cpuTime } from '../embedded/system';
import { startTrace } from '../embedded/trace';
import { formatCall, formatLog } from '../format-trace';
import type { LogLine, TracedCall } from '../target';
import { hitLimit, type Scripts } from './judge';
import { type CaseScript, calleeOfStep } from './requests';
import type { TraceLine } from './result';

/** A report shows the last of a case's commands and log lines. `redis-lua run --case --trace` shows more. */
export const MAX_REPORTED_CALLS = 50;

const chunks = new ChunkCache();

export interface PlayOptions {
  scripts: Scripts;
  limits: Limits;
  /** For the whole case. */
  timeoutMs: number;
  /** A clock that stands still here, whatever the case says, as a server's does in a transaction. */
  frozenAt?: number;
  /** Is shown the fresh engine, and may follow its scripts. */
  watch?(engine: Engine): ScriptObserver;
}

export interface Played {
  /** One for each step, up to one that met a limit. */
  replies: Reply[];
  /** What the scripts did, up to and with a step. */
  trace(step?: number): TraceLine[];
}

/** Takes a case's steps on a fresh engine. Throws a `UserError` where a call does not suit its script. */
export function play(testCase: Case, { scripts, limits, timeoutMs, frozenAt, watch }: PlayOptions): Played {
  let now = testCase.now ?? DEFAULT_NOW;
  const engine = new Engine({ clock: () => frozenAt ?? now, cpuTime, seed: CASE_SEED, watchdog: limits, chunks });
  const connection = engine.connect();
  const { observer, calls = [], logs, notes } = startTrace(true);
  engine.observer = { ...observer, ...watch?.(engine) };
  const replies: Reply[] = [];
  const ends: { script?: Script; calls: number; logs: number }[] = [];
  const loaded = new Set<Script>();

  limits.within(timeoutMs, () => {
    for (const step of testCase.steps) {
      let reply: Reply = null;
      let script: Script | undefined;
      if (step.kind === 'advance') {
        now += step.ms;
      } else if (step.kind === 'command') {
        reply = engine.execute(connection, step.argv);
      } else {
        ({ script, flavor: engine.flavor } = scripts.get(step.script) as CaseScript);
        const callee = calleeOfStep(testCase, step, script);
        reply = makeCall(connection, { callee, keys: step.keys, args: step.args, keepLibrary: loaded.has(script) });
        if (!isError(reply) || engine.scripting.libraries.find(step.functionName ?? '')?.source === script.bytes)
          loaded.add(script);
      }
      replies.push(portableReply(reply));
      ends.push({ script, calls: calls.length, logs: logs.length });
      if (hitLimit(replies[replies.length - 1])) break;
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
    const lines = entries
      .slice(-MAX_REPORTED_CALLS)
      .map(
        ({ script, entry }): TraceLine => ({ text: format(entry), location: script && locateLine(script, entry.line) }),
      );
    const earlier = entries.length - lines.length;
    const cut = notes().length > 0 ? [{ text: '… and more' }] : [];
    return [...(earlier > 0 ? [{ text: `… ${earlier} earlier` }] : []), ...lines, ...cut];
  }

  return { replies, trace };
}
