import { findCase } from '../core/cases/case-files';
import { UserError } from '../core/user-error';
import { caseRequests } from '../runner/cases/requests';
import type { RunRequest } from '../runner/target';
import type { RunOptions } from './run';

/** The calls of `run --case`. What the command line also gives takes the place of the case's own. */
export function requestsOfCase(
  file: string,
  name: string,
  typed: Partial<RunRequest>,
  options: RunOptions,
): RunRequest[] {
  const saved = findCase(file, name);
  const inputs = typed.keys?.length || typed.args?.length ? { keys: typed.keys, args: typed.args } : {};
  const steps = saved.steps.map((step) =>
    step.kind === 'call' ? { ...step, functionName: options.function ?? step.functionName } : step,
  );
  const one = { ...saved, steps, now: options.now ?? saved.now };
  const requests = caseRequests(one, { onServerData: options.url !== undefined });
  if (options.dryRun && requests.length > 1) {
    throw new UserError('a dry run makes one call, and this case makes several', { file: one.file, line: one.line });
  }
  const [first] = requests;
  first.setup = [
    ...(typed.setup ?? []).map((command) => ({ ...command, now: one.now ?? first.now })),
    ...(first.setup ?? []),
  ];
  return requests.map((request) => ({ ...typed, ...request, ...inputs }) as RunRequest);
}
