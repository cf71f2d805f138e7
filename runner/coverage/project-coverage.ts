// The coverage of a whole project. It is loaded only when it is needed, as it holds the Lua compiler.
import { statSync } from 'node:fs';
import { findScripts, listCandidates } from '../../core/project/find-scripts';
import { projectSources } from '../../core/source-map/project-sources';
import { SourceMatcher } from '../../core/source-map/source-matcher';
import { zeroCounts } from './counters';
import { addCounts, type Coverage } from './coverage';

/** Adds each script in those paths that are folders, so that the scripts that never ran count too. */
export function addProjectScripts(coverage: Coverage, paths: string[]): void {
  for (const script of findScripts(paths.filter((given) => statSync(given).isDirectory()))) {
    const counts = zeroCounts(script.bytes, '');
    if (counts) addCounts(coverage, [script], counts);
  }
}

/** Finds the sources of what an application sent, among the files in these paths. */
export function projectMatcher(paths: string[]): SourceMatcher {
  return new SourceMatcher(projectSources(listCandidates(paths).map(({ file }) => file)));
}
