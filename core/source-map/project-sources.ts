import { isHostFile } from '../hosts/hosts';
import { plainScript } from '../script/assemble';
import { loadScripts } from '../script/load';
import type { Script } from '../script/script';
import { type ReadText, readSource } from '../script/source';
import { unlessUserError } from '../user-error';

/**
 * All that an application could send from these files, for a `SourceMatcher`: each string, and each Lua file both with
 * its includes and alone. A file that cannot be read is passed over.
 */
export function projectSources(files: string[], read?: ReadText): Script[] {
  const sourcesIn = (file: string): Script[] => {
    const scripts = loadScripts(file, read);
    if (isHostFile(file) || scripts[0].host) return scripts;
    const alone = plainScript(readSource(file, read));
    return scripts.some(({ bytes }) => bytes === alone.bytes) ? scripts : [...scripts, alone];
  };
  return files.flatMap((file) => unlessUserError(() => sourcesIn(file)) ?? []);
}
