import { existsSync } from 'node:fs';
import { serverKindFor } from '../core/project/project';
import { loadRunnable } from '../core/script/load';
import { UserError } from '../core/user-error';
import { calleeOf } from '../runner/invocation';
import type { RunRequest } from '../runner/target';
import { call } from './call';
import { COMMA_ADVICE } from './inputs';
import type { CallOptions } from './options';

export interface RunOptions extends CallOptions {
  function?: string;
  case?: string;
}

export function run(file: string, inputs: string[], options: RunOptions): Promise<number> {
  if (!inputs.includes(',') && file.includes(' ') && !existsSync(file) && existsSync(file.split(' ')[0])) {
    throw new UserError(`there is no file '${file}'. ${COMMA_ADVICE}`);
  }
  return call(inputs, options, async (typed) => {
    if (options.case !== undefined) return withCase(file, options.case, typed, options);
    const callee = calleeOf(loadRunnable(file), options.function, '--function');
    return { ...typed, callee, serverKind: serverKindFor(callee.script) };
  });
}

/** What the command line also gives takes the place of the case's own. */
async function withCase(
  file: string,
  name: string,
  typed: Omit<RunRequest, 'callee'>,
  options: RunOptions,
): Promise<RunRequest> {
  const { keys, args, setup, now } = typed;
  const overrides = {
    ...(keys.length + args.length > 0 && { keys, args }),
    functionName: options.function,
    setup,
    now,
  };
  const { requestOfCase } = await import('../runner/cases/named-case');
  return { ...typed, ...requestOfCase(file, name, { onServerData: options.url !== undefined, overrides }) };
}
