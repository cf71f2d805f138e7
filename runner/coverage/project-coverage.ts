// The coverage of a whole project. It is loaded only when it is needed, as it holds the Lua compiler.
import { statSync } from 'node:fs';
import { cached } from '../../core/cached';
import { findScripts, listCandidates } from '../../core/project/find-scripts';
import { ProjectIndex } from '../../core/project/project-index';
import { plainScript } from '../../core/script/assemble';
import type { Script, SourceFile } from '../../core/script/script';
import { readSource } from '../../core/script/source';
import { withStandIns } from '../../core/source-map/pattern';
import { projectSources } from '../../core/source-map/source-matcher';
import { zeroCounts } from './counters';
import { addCounts, type Coverage } from './coverage';

/**
 * Adds each script in those paths that are folders, so that the scripts that never ran count too. With `sources`, from
 * `readSources`, no host file is parsed again.
 */
export function addProjectScripts(coverage: Coverage, paths: string[], sources?: Script[]): void {
  const strings = new Map<string, Script[]>();
  for (const script of sources ?? []) if (script.host) cached(strings, script.file, () => []).push(script);
  const folders = paths.filter((given) => statSync(given).isDirectory());
  const add = (script: Script): boolean => {
    const counts = zeroCounts(script.bytes, '') ?? zeroCounts(withStandIns(script.bytes), '');
    if (counts) addCounts(coverage, [script], counts);
    return counts !== undefined;
  };
  // A file that many scripts include is compiled once, by itself. That is wrong only where it is not whole Lua, or
  // where a project's own include may read as a statement.
  const index = new ProjectIndex();
  const compiles = new Map<string, boolean>();
  const addFile = ({ path }: SourceFile): boolean => cached(compiles, path, () => add(plainScript(readSource(path))));
  for (const script of findScripts(folders, undefined, index, sources && (({ file }) => strings.get(file) ?? []))) {
    if (script.host || index.project(script.file).includes.length > 0 || !script.sources.every(addFile)) add(script);
  }
}

/** All that an application could send from the files in these paths, for a `SourceMatcher`. */
export function readSources(paths: string[]): Script[] {
  return projectSources(listCandidates(paths).map(({ file }) => file));
}
