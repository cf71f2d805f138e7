import { toBuffer } from '../core/bytes';
import { loadRunnable } from '../core/script/load';

/** Prints the bytes that Redis gets, and nothing else, so that their SHA1 is the script's. */
export function bundle(file: string): number {
  process.stdout.write(toBuffer(loadRunnable(file).bytes));
  return 0;
}
