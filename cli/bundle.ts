import { toBuffer } from '../core/bytes';
import { isHostFile } from '../core/hosts/hosts';
import { loadRunnable } from '../core/script/load';
import { UserError } from '../core/user-error';

/** Prints the bytes that Redis gets, and nothing else, so that their SHA1 is the script's. */
export function bundle(file: string): number {
  if (isHostFile(file)) throw new UserError(`${file} is not a Lua file`);
  process.stdout.write(toBuffer(loadRunnable(file).bytes));
  return 0;
}
