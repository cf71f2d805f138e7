import { findCase } from '../core/cases/case-files';
import { caseRequest } from '../runner/cases/requests';
import type { RunRequest } from '../runner/target';
import type { RunOptions } from './run';

/** The request of `run --case`. What the command line also gives takes the place of the case's own. */
export function requestOfCase(file: string, name: string, typed: Partial<RunRequest>, options: RunOptions): RunRequest {
  const inputs = typed.keys?.length || typed.args?.length ? { keys: typed.keys ?? [], args: typed.args ?? [] } : {};
  const overrides = { ...inputs, functionName: options.function, setup: typed.setup, now: options.now };
  return { ...typed, ...caseRequest(findCase(file, name), { onServerData: options.url !== undefined, overrides }) };
}
