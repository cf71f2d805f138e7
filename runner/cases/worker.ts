// The thread that cases run on.
import { cached } from '../../core/cached';
import { type Case, callsOf } from '../../core/cases/case';
import { isUserError } from '../../core/user-error';
import type { ScriptObserver } from '../../engine/scripting/observer';
import { ScriptCounters, type ScriptCounts } from '../coverage/counters';
import { Limits } from '../embedded/limits';
import { Channel } from '../thread/channel';
import type { CaseResult } from './judge';
import { judge, type Scripts } from './judge';
import { type PlayOptions, play } from './play';
import { planForServer, type ServerPlan } from './server-plan';

/** Results go back in batches: a message costs more than a small case. */
const BATCH_MS = 30;

export interface Job {
  cases: Case[];
  scripts: Scripts;
  timeoutMs: number;
  coverage: boolean;
  /** The clock of the server that the cases are to be planned for. */
  serverNow?: number;
}

export interface EngineResult extends CaseResult {
  serverPlan?: ServerPlan;
}

/** The next results, in the job's order. */
export interface Batch {
  results: EngineResult[];
  /** For coverage, with each script's key in `scripts`. */
  counts: [string, ScriptCounts][];
}

export type Methods = { run: typeof run };

const channel = new Channel<Batch>();

function runCase(testCase: Case, options: PlayOptions, serverNow: number | undefined): Omit<EngineResult, 'elapsedMs'> {
  try {
    const { results, trace } = play(testCase, options);
    const { step, ...verdict } = judge(testCase, results, options.scripts);
    if (serverNow === undefined) return step === undefined ? verdict : { ...verdict, trace: trace(step) };
    return { ...verdict, trace: trace(step), serverPlan: planForServer(testCase, options, serverNow) };
  } catch (error) {
    if (!isUserError(error)) throw error;
    return { status: 'error', message: error.message, location: error.location };
  }
}

function run({ cases, scripts, timeoutMs, coverage, serverNow }: Job): void {
  // Two files may hold the same bytes, so each has counters of its own.
  const counters = new Map<string, ScriptCounters>();
  const results: EngineResult[] = [];
  let due = performance.now() + BATCH_MS;

  function send(withCounts: boolean): void {
    const counts: Batch['counts'] = [];
    for (const [key, counter] of withCounts ? counters : [])
      for (const taken of counter.take()) counts.push([key, taken]);
    channel.post({ results: results.splice(0), counts });
    due = performance.now() + BATCH_MS;
  }

  for (const [at, testCase] of cases.entries()) {
    channel.progress = at;
    // Each case gets new limits, as a run that hits the memory limit raises it.
    const limits = new Limits();
    limits.onPoll = () => {
      if (results.length > 0 && performance.now() > due) send(false);
    };
    // A script that a setup command brings is not counted.
    const watch = (): ScriptObserver => ({
      counts(source, sha) {
        const call = callsOf(testCase).find(({ script }) => scripts.get(script)?.script.bytes === source);
        return call && cached(counters, call.script, () => new ScriptCounters()).counts(source, sha);
      },
    });
    const start = performance.now();
    const result = runCase(testCase, { scripts, limits, timeoutMs, watch: coverage ? watch : undefined }, serverNow);
    const end = performance.now();
    results.push({ ...result, elapsedMs: end - start });
    if (end > due || at === cases.length - 1) send(true);
  }
}

channel.serve({ run });
