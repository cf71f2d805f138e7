import { existsSync } from 'node:fs';
import path from 'node:path';
import { serverKindOf } from '../core/dialect/releases';
import { findProject } from '../core/project/project';
import { loadRunnable } from '../core/script/load';
import { UserError } from '../core/user-error';
import { calleeOf } from '../runner/invocation';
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
    if (options.case !== undefined)
      return (await import('./run-case')).requestOfCase(file, options.case, typed, options);
    const callee = calleeOf(loadRunnable(file), options.function, '--function');
    return { ...typed, callee, serverKind: serverKindOf(findProject(path.dirname(callee.script.file))) };
  });
}
