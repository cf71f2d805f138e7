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
  const one = findCase(file, name);
  const inputs = typed.keys?.length || typed.args?.length ? { keys: typed.keys ?? [], args: typed.args ?? [] } : {};
  const overrides = { ...inputs, functionName: options.function, setup: typed.setup, now: options.now };
  const requests = caseRequests(one, { onServerData: options.url !== undefined, overrides });
  if (options.dryRun && requests.length > 1) {
    throw new UserError('a dry run makes one call, and this case makes several', { file: one.file, line: one.line });
  }
  return requests.map((request) => ({ ...typed, ...request }) as RunRequest);
}
