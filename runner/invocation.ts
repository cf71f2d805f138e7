import { type Bytes, toBytes } from '../core/bytes';
import type { Script } from '../core/script/script';
import { isLibrary } from '../core/script/shebang';
import { inferSignature } from '../core/script/signature';
import { UserError } from '../core/user-error';
import type { Call, Callee } from './target';

/** The command that puts a script or a Function library on a target. */
export function loadCommand({ bytes }: Script): Bytes[] {
  return isLibrary(bytes) ? ['FUNCTION', 'LOAD', 'REPLACE', bytes] : ['SCRIPT', 'LOAD', bytes];
}

/** The command that makes a request's call. */
export function callCommand({ callee, keys, args }: Call): Bytes[] {
  const inputs = [`${keys.length}`, ...keys, ...args];
  if (callee.kind === 'script') return ['EVAL', callee.script.bytes, ...inputs];
  return callee.kind === 'sha' ? ['EVALSHA', callee.sha, ...inputs] : ['FCALL', callee.name, ...inputs];
}

/** A script, or the function `name` of a library. `option` is where the user gives that name. */
export function calleeOf(script: Script, name: string | undefined, option: string): Callee & { script: Script } {
  const firstLine = { file: script.file, line: 1 };
  if (!isLibrary(script.bytes)) {
    if (name === undefined) return { kind: 'script', script };
    throw new UserError(`${option} needs a Function library, which starts with #!lua name=NAME`, firstLine);
  }
  if (name !== undefined) return { kind: 'function', name: toBytes(name), script };
  const names = inferSignature(script).functions.map((registered) => registered.name);
  const choice = names.length > 0 ? `: ${names.join(', ')}` : '';
  throw new UserError(`this is a Function library, so ${option} must name one of its functions${choice}`, firstLine);
}
