import type { Bytes } from '../core/bytes';
import type { Script } from '../core/script/script';
import { isLibrary } from '../core/script/shebang';
import type { Call } from './target';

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
