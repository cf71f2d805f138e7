import path from 'node:path';
import { CASE_SEED, type CallStep, type Case, DEFAULT_NOW, setsClock } from '../../core/cases/case';
import { findProject } from '../../core/project/project';
import { loadRunnable } from '../../core/script/load';
import type { Script } from '../../core/script/script';
import type { ReadText } from '../../core/script/source';
import { isUserError, type Location, UserError } from '../../core/user-error';
import { calleeOf } from '../callee';
import type { Callee, RunRequest, SetupCommand } from '../target';

/** A case's script, and the server that its project writes for. */
export interface CaseScript {
  script: Script;
  flavor: 'redis' | 'valkey';
}

export type CaseRequest = RunRequest & { callee: { script: Script } };

/** An error with no place of its own, such as a missing file, gets `namedAt`. */
export function loadCaseScript(file: string, namedAt: Location, read?: ReadText): CaseScript {
  try {
    return { script: loadRunnable(file, read), flavor: findProject(path.dirname(file), read).flavor };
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

export interface RequestOptions {
  read?: ReadText;
  onServerData?: boolean;
  /** Each takes the place of the case's own, but for `setup`, which runs before it. */
  overrides?: Partial<Pick<CallStep, 'keys' | 'args' | 'functionName'> & Pick<RunRequest, 'setup' | 'now'>>;
}

/**
 * A case as input for Run and Debug: one request for each call, to be run in turn on one fresh engine. What it
 * expects, and the commands after its last call, are left out. On a server's data, the clock is the server's unless
 * the case sets it. Throws a `UserError` where a script cannot be run.
 */
export function caseRequests(testCase: Case, options: RequestOptions = {}): CaseRequest[] {
  const { overrides = {} } = options;
  const requests: CaseRequest[] = [];
  const scripts = new Map<string, CaseScript>();
  let now = overrides.now ?? (options.onServerData && !setsClock(testCase) ? undefined : (testCase.now ?? DEFAULT_NOW));
  let setup = (overrides.setup ?? []).map((command): SetupCommand => ({ ...command, now }));
  for (const step of testCase.steps) {
    const location = { file: testCase.file, line: step.line };
    if (step.kind === 'advance') {
      now = (now as number) + step.ms;
    } else if (step.kind === 'command') {
      setup.push({ argv: step.argv, location, now, mayFail: step.check !== undefined });
    } else {
      const known = scripts.get(step.script);
      const { script, flavor } = known ?? loadCaseScript(step.script, location, options.read);
      scripts.set(step.script, { script, flavor });
      const { keys = step.keys, args = step.args, functionName = step.functionName } = overrides;
      const callee = calleeOfStep(testCase, { ...step, functionName }, script);
      const seed = requests.length === 0 ? CASE_SEED : undefined;
      requests.push({ callee, keys, args, setup, now, seed, flavor, keepLibrary: !!known });
      setup = [];
    }
  }
  return requests;
}
