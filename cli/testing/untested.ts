// A bundle of its own, as it holds the Lua compiler.
import { statSync } from 'node:fs';
import { isHostFile } from '../../core/hosts/hosts';
import { findScripts } from '../../core/project/find-scripts';
import { LineCounter } from '../../runner/cases/line-counter';
import type { Coverage } from '../../runner/cases/result';

/** The lines of all scripts in those paths that are folders, as not run. A string in another language can have no case. */
export function unrunLines(paths: string[]): Coverage {
  const folders = paths.filter((given) => statSync(given).isDirectory());
  const counter = new LineCounter();
  counter.observe(findScripts(folders).filter(({ file }) => !isHostFile(file)));
  return counter.take();
}
