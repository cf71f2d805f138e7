import { cached } from '../../core/cached';
import { CASE_SEED, type CallStep, type Case, type CaseStep, DEFAULT_NOW, setsClock } from '../../core/cases/case';
import type { ServerKind } from '../../core/dialect/releases';
import { serverKindFor } from '../../core/project/project';
import { loadRunnable } from '../../core/script/load';
import type { Script } from '../../core/script/script';
import type { ReadText } from '../../core/script/source';
import { isUserError, type Location, UserError } from '../../core/user-error';
import { calleeOf } from '../invocation';
import type { Callee, RunRequest, Step } from '../target';

/** A case's script, and the server that its project writes for. */
export interface CaseScript {
  script: Script;
  serverKind: ServerKind;
}

export type CaseRequest = RunRequest & { callee: { script: Script } };

/** An error with no place of its own, such as a missing file, gets `namedAt`. */
export function loadCaseScript(
  address: string,
  namedAt: Location,
  read?: ReadText,
  overrides?: ServerKind,
): CaseScript {
  try {
    const script = loadRunnable(address, read);
    return { script, serverKind: serverKindFor(script, read, overrides) };
  } catch (error) {
    throw isUserError(error) ? new UserError(error.message, error.location ?? namedAt) : error;
  }
}

export function calleeOfStep({ file }: Case, step: CallStep, script: Script): Callee & { script: Script } {
  try {
    return calleeOf(script, step.functionName, '"function"');
  } catch (error) {
    throw isUserError(error) ? new UserError(error.message, { file, line: step.line }) : error;
  }
}

/** A case's step as a session takes it. */
export function sessionStep(testCase: Case, step: CaseStep, scriptOf: (call: CallStep) => CaseScript): Step {
  if (step.kind === 'advance') return step;
  const location = { file: testCase.file, line: step.line };
  if (step.kind === 'command') return { kind: step.check ? 'command' : 'setup', argv: step.argv, location };
  const { script, serverKind } = scriptOf(step);
  return { kind: 'call', callee: calleeOfStep(testCase, step, script), keys: step.keys, args: step.args, serverKind };
}

export interface RequestOptions {
  read?: ReadText;
  onServerData?: boolean;
  /** Each takes the place of the case's own, but for `setup`, which runs before it. */
  overrides?: Partial<Pick<CallStep, 'keys' | 'args' | 'functionName'> & Pick<RunRequest, 'setup' | 'now'>>;
}

/**
 * A case as input for Run and Debug, on a fresh engine: its last call, with the steps before it. What it expects, and
 * the commands after that call, are left out. On a server's data, the clock is the server's unless the case sets it.
 * Throws a `UserError` where a script cannot be run.
 */
export function caseRequest(testCase: Case, { read, onServerData, overrides = {} }: RequestOptions = {}): CaseRequest {
  const scripts = new Map<string, CaseScript>();
  const scriptOf = ({ script, line }: CallStep): CaseScript =>
    cached(scripts, script, () => loadCaseScript(script, { file: testCase.file, line }, read));
  const overridden = (call: CallStep): CallStep => {
    const { keys = call.keys, args = call.args, functionName = call.functionName } = overrides;
    return { ...call, keys, args, functionName };
  };
  const before = testCase.steps
    .slice(0, testCase.steps.findLastIndex(({ kind }) => kind === 'call') + 1)
    .map((step) => sessionStep(testCase, step.kind === 'call' ? overridden(step) : step, scriptOf));
  const now = overrides.now ?? (onServerData && !setsClock(testCase) ? undefined : (testCase.now ?? DEFAULT_NOW));
  return { ...(before.pop() as CaseRequest), setup: overrides.setup, before, now, seed: CASE_SEED };
}
