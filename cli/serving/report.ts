// A bundle of its own, as it holds all that finds a project's scripts.
import { type Bytes, toText } from '../../core/bytes';
import { BytesMap } from '../../core/bytes-map';
import { cached } from '../../core/cached';
import { count, printable } from '../../core/display';
import { locateError } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { MAX_FAILURES, type ScriptFailure } from '../../listener/failures';
import type { EngineSetup, ServeReport } from '../../listener/worker';
import { addCounts, type Coverage } from '../../runner/coverage/coverage';
import { addProjectScripts, projectMatcher } from '../../runner/coverage/project-coverage';
import { reportCoverage } from '../testing/coverage-report';
import { reportedPath } from '../testing/report-files';

const PROJECT = ['.'];

type Match = (source: Bytes) => Script[];

/** Writes the report files, and gives the parts to print. */
export type ScriptReporter = (report: ServeReport) => string[];

/** Reads the project, which is most of a report's work. */
export function prepareReport(options: EngineSetup): ScriptReporter {
  const matcher = projectMatcher(PROJECT);
  const matches = new BytesMap<Script[]>();
  const match: Match = (source) => cached(matches, source, () => matcher.match(source));
  const coverage: Coverage = new Map();
  if (options.coverage) addProjectScripts(coverage, PROJECT);
  return ({ counts, failures }) => {
    const parts = failures.length > 0 ? [listFailures(failures, match)] : [];
    if (options.coverage) {
      for (const script of counts) addCounts(coverage, match(script.source), script);
      parts.push(reportCoverage(coverage));
      const unknown = counts.filter(({ source }) => match(source).every(hasNoSource)).length;
      if (unknown > 0) parts.push(`Not counted: ${count(unknown, 'script')} with no source in this folder.`);
    }
    return parts;
  };
}

function hasNoSource({ sources, sentSource }: Script): boolean {
  return sources.every(({ path }) => path === sentSource);
}

function listFailures(failures: ScriptFailure[], match: Match): string {
  const lines = failures.flatMap(({ source, offset, text, times }) => {
    const [script] = match(source);
    const { file, line } = locateError(script, text, offset) ?? { file: script.file, line: 1 };
    const code = script.sources.find(({ path }) => path === file)?.text.split(/\r\n?|\n/)[line - 1] ?? '';
    const message = toText(text).replace(/ script: \w+(, on .*)?\.$|\buser_(script|function):\d+: /g, '');
    const place = `${file === script.sentSource ? file : reportedPath(file)}:${line}`;
    return [`  ${place}: ${message}${times > 1 ? ` (${times} times)` : ''}`, `    ${code.trim().slice(0, 200)}`];
  });
  const heading =
    failures.length < MAX_FAILURES ? 'Scripts that failed:' : `The first ${MAX_FAILURES} places where scripts failed:`;
  return [heading, ...lines.map(printable)].join('\n');
}
