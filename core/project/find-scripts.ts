import { statSync } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { sha1 } from '../bytes';
import { findHostScripts, isComplete, isHostFile } from '../hosts/hosts';
import { assembleScript } from '../script/assemble';
import type { Script } from '../script/script';
import { fileError, type ReadText, readSource, type Source } from '../script/source';
import { isUserError } from '../user-error';
import { isRedisLua } from './detect';
import { findProject, type Project } from './project';
import { listFiles } from './walk';

export function isLuaFile(file: string): boolean {
  return /\.lua$/i.test(file);
}

/** The scripts in files and folders, by absolute path: Lua files that nothing includes, and strings in host files. */
export function findScripts(paths: string[], read?: ReadText): Script[] {
  const scripts: Script[] = [];
  for (const given of paths) {
    let isFolder: boolean;
    try {
      isFolder = statSync(given).isDirectory();
    } catch (error) {
      throw fileError('read', given, error);
    }
    for (const file of isFolder
      ? listFiles(given, (name) => isLuaFile(name) || isHostFile(name))
      : [path.resolve(given)]) {
      let source: Source;
      try {
        source = readSource(file, read);
      } catch (error) {
        if (isFolder && isUserError(error)) continue;
        throw error;
      }
      if (isHostFile(file)) {
        scripts.push(...findHostScripts(file, source.text));
        continue;
      }
      const project = findProject(path.dirname(file), read);
      const script = assembleScript(source, project.prelude, read);
      if (!isFolder || isRedisLua(source.bytes) || isListed(project, file)) scripts.push(script);
    }
  }
  const fragments = new Set(scripts.flatMap(({ sources }) => sources.slice(1).map((source) => source.path)));
  return scripts.filter(({ file }) => !fragments.has(file));
}

function isListed({ root, scripts }: Project, file: string): boolean {
  return scripts.length > 0 && picomatch.isMatch(path.relative(root, file).replaceAll(path.sep, '/'), scripts);
}

/** The script under `root` whose bytes have this SHA1. */
export function findScriptBySha(root: string, sha: string, read?: ReadText): Script | undefined {
  return findScripts([root], read).find((script) => isComplete(script) && sha1(script.bytes) === sha.toLowerCase());
}
