// Keeps the scripts of each syntax tree, so that the search for their calls need not find them again.
import type { ReadText } from '../script/source';
import { type FoundScript, findScriptsIn } from './find';
import type { HostFile } from './syntax/tree';

const latest = new WeakMap<HostFile, FoundScript[]>();

/** Always searches, as another file may have changed a constant. */
export function findScriptsAnew(file: HostFile, read?: ReadText): FoundScript[] {
  const found = findScriptsIn(file, read);
  latest.set(file, found);
  return found;
}

export function scriptsFoundIn(file: HostFile, read?: ReadText): FoundScript[] {
  return latest.get(file) ?? findScriptsAnew(file, read);
}
