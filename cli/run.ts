import path from 'node:path';
import { toBytes } from '../core/bytes';
import { findProject } from '../core/project/project';
import { loadRunnable } from '../core/script/load';
import type { Script } from '../core/script/script';
import { isLibrary } from '../core/script/shebang';
import { inferSignature } from '../core/script/signature';
import { UserError } from '../core/user-error';
import type { Callee } from '../runner/target';
import { call } from './call';
import type { CallOptions } from './options';

export interface RunOptions extends CallOptions {
  function?: string;
}

export function run(file: string, inputs: string[], options: RunOptions): Promise<number> {
  return call(inputs, options, async () => ({
    callee: calleeOf(loadRunnable(file), options.function),
    flavor: findProject(path.dirname(file)).flavor,
  }));
}

function calleeOf(script: Script, name: string | undefined): Callee {
  const firstLine = { file: script.file, line: 1 };
  if (!isLibrary(script.bytes)) {
    if (name === undefined) return { kind: 'script', script };
    throw new UserError('--function needs a Function library, which starts with #!lua name=NAME', firstLine);
  }
  if (name !== undefined) return { kind: 'function', name: toBytes(name), script };
  const names = inferSignature(script).functions.map((registered) => registered.name);
  const choice = names.length > 0 ? `: ${names.join(', ')}` : '';
  throw new UserError(`this is a Function library, so --function must name one of its functions${choice}`, firstLine);
}
