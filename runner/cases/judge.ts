import path from 'node:path';
import { type Bytes, toText } from '../../core/bytes';
import { type CallStep, type Case, type CommandStep, isChecked } from '../../core/cases/case';
import { contrast } from '../../core/cases/contrast';
import { matches } from '../../core/cases/match';
import { count, MAX_SHOWN_BYTES, showWords } from '../../core/display';
import { formatMs } from '../../core/profile/profile';
import { profileLines } from '../../core/profile/report';
import { isError } from '../../core/reply';
import { stopCause } from '../../core/script/error-text';
import { locateError } from '../../core/script/locations';
import type { Location } from '../../core/user-error';
import type { StepResult } from '../target';
import type { CaseScript } from './requests';

/** `unchecked`: it expects nothing. `error`: it could not be run, as with a bad setup command or a refusal. */
export type CaseStatus = 'passed' | 'failed' | 'unchecked' | 'skipped' | 'error';

/** A command or log line of a script, written for people. */
export interface TraceLine {
  text: string;
  location?: Location;
}

export interface CaseResult {
  status: CaseStatus;
  elapsedMs: number;
  /** Why it did not pass, and the place that this is about. */
  message?: string;
  location?: Location;
  expected?: string;
  actual?: string;
  /** Where the script raised an error, or was stopped. */
  raisedAt?: Location;
  /** It failed only by its budget, which a server cannot check. */
  isOverBudget?: boolean;
  trace?: TraceLine[];
}

export type Scripts = ReadonlyMap<string, CaseScript>;

/** `step` is the index of the step that it is about. */
export type Verdict = Omit<CaseResult, 'elapsedMs'> & { step?: number };

export interface CaseStepResult extends StepResult {
  /** The script does not compile, or its library lacks the function. */
  neverRan?: boolean;
}

/** The error of a step that never ran, met a limit, or needs what is not implemented. No expectation holds then. */
export function engineFault({ reply, stopped, neverRan, unsupported }: CaseStepResult): Bytes | undefined {
  return (stopped || neverRan) && isError(reply) ? reply.text : unsupported;
}

function nameOf(step: CallStep | CommandStep): string {
  if (step.kind === 'call') return step.functionName === undefined ? 'the script' : `the function ${step.functionName}`;
  return showWords(step.argv, 6, 60);
}

/** The first call that costs more than its budget. The results of a server have no profile. */
function judgeBudgets(
  { file, steps }: Case,
  results: readonly CaseStepResult[],
  scripts: Scripts,
): Verdict | undefined {
  for (const [at, step] of steps.entries()) {
    const profile = results[at]?.profile;
    if (step.kind !== 'call' || !step.budget || !profile) continue;
    const { commands = Infinity, ms = Infinity, line } = step.budget;
    const byCommands = profile.commands > commands;
    if (!byCommands && profile.ns <= ms * 1e6) continue;
    const lines = profileLines(profile.nodes, scripts.get(step.script)?.script);
    const [worst] = byCommands ? lines.sort((first, second) => second.commands - first.commands) : lines;
    const excess = byCommands
      ? `made ${count(profile.commands, 'command')}, over its budget of ${commands}. Most are`
      : `has an estimated time on Redis of ${formatMs(profile.ns)} ms, over its budget of ${ms} ms. The largest part is`;
    const message = `${nameOf(step)} ${excess} at ${path.basename(worst.location.file)}:${worst.location.line}`;
    return { step: at, location: { file, line }, status: 'failed', isOverBudget: true, message };
  }
  return undefined;
}

/** Compares the reply of each step, from the engine or a server, with what the case expects. The first fault counts. */
export function judge(testCase: Case, results: readonly CaseStepResult[], scripts: Scripts): Verdict {
  const checked = isChecked(testCase);
  for (const [at, step] of testCase.steps.entries()) {
    if (step.kind === 'advance') continue;
    const { reply, errorOffset } = results[at];
    const { check } = step;
    const stopped = engineFault(results[at]);
    if (!stopped && (check ? matches(check.expected, reply) : !isError(reply))) continue;
    const script = step.kind === 'call' ? scripts.get(step.script)?.script : undefined;
    const error = isError(reply) ? toText(reply.text.slice(0, MAX_SHOWN_BYTES)) : '';
    const fault = {
      step: at,
      location: { file: testCase.file, line: check?.line ?? step.line },
      raisedAt: script && locateError(script, error, errorOffset),
    };
    if (stopped) return { ...fault, status: 'failed', message: stopCause(stopped) };
    if (check) {
      return {
        ...fault,
        status: 'failed',
        message: `unexpected reply from ${nameOf(step)}`,
        ...contrast(check.expected, reply),
      };
    }
    if (step.kind === 'command') return { ...fault, status: 'error', message: `the setup command failed: ${error}` };
    return { ...fault, status: checked ? 'failed' : 'unchecked', message: `${nameOf(step)} failed: ${error}` };
  }
  return judgeBudgets(testCase, results, scripts) ?? { status: checked ? 'passed' : 'unchecked' };
}
