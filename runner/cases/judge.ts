import { type Bytes, toText } from '../../core/bytes';
import { type CallStep, type Case, type CommandStep, isChecked } from '../../core/cases/case';
import { contrast } from '../../core/cases/contrast';
import { matches } from '../../core/cases/match';
import { MAX_SHOWN_BYTES, showWord } from '../../core/display';
import { isError } from '../../core/reply';
import { locateError } from '../../core/script/locations';
import type { StepResult } from '../target';
import type { CaseScript } from './requests';
import type { CaseResult } from './result';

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
  return (
    step.argv
      .slice(0, 6)
      .map((word) => showWord(word, 60))
      .join(' ') + (step.argv.length > 6 ? ' …' : '')
  );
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
    if (stopped)
      return { ...fault, status: 'failed', message: toText(stopped).replace(/^ERR | script: \w+(, on .*)?\.$/g, '') };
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
  return { status: checked ? 'passed' : 'unchecked' };
}
