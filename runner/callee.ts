import { toBytes } from '../core/bytes';
import type { Script } from '../core/script/script';
import { isLibrary } from '../core/script/shebang';
import { inferSignature } from '../core/script/signature';
import { UserError } from '../core/user-error';
import type { Callee } from './target';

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
