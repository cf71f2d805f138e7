// A bundle of its own, as it holds all that finds a project's scripts.
import { type Bytes, toText } from '../../core/bytes';
import { BytesMap } from '../../core/bytes-map';
import { cached } from '../../core/cached';
import { count, printable } from '../../core/display';
import { toCpuProfile } from '../../core/profile/cpu-profile';
import { formatProfile } from '../../core/profile/format-profile';
import { describeEstimate, formatMs } from '../../core/profile/profile';
import { addressOf } from '../../core/script/address';
import { withoutScriptName } from '../../core/script/error-text';
import { splitLines } from '../../core/script/lines';
import { locateError, sourceOf } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { SourceMatcher } from '../../core/source-map/source-matcher';
import { MAX_FAILURES, type ScriptFailure } from '../../listener/failures';
import type { ServeReport } from '../../listener/worker';
import { addCounts, type Coverage } from '../../runner/coverage/coverage';
import { addProjectScripts, readSources } from '../../runner/coverage/project-coverage';
import { reportCoverage } from '../coverage-report';
import { reportedPath, writeReport } from '../report-files';
import type { ServeOptions } from '../serve';

const PROJECT = ['.'];
/** The printed report shows this many scripts. The file of --profile-file has all of them. */
const MAX_PROFILED_SCRIPTS = 50;
const MAX_PROFILED_LINES = 10;

type Match = (source: Bytes) => Script[];

/** Writes the report files, and prints the report. */
export type ScriptReporter = (report: ServeReport) => void;

/** Reads the project, which is most of a report's work. */
export function prepareReport(options: ServeOptions): ScriptReporter {
  const sources = readSources(PROJECT);
  const matcher = new SourceMatcher(sources);
  const matches = new BytesMap<Script[]>();
  const match: Match = (source) => cached(matches, source, () => matcher.match(source));
  const coverage: Coverage = new Map();
  if (options.coverage) addProjectScripts(coverage, PROJECT, sources);
  return ({ counts, failures, profiles }) => {
    if (options.profile) print(process.stderr, listProfiles(profiles, match));
    if (options.profileFile !== undefined) {
      const scripts = profiles.map(({ profile, source }) => ({ profile, script: match(source)[0] }));
      writeReport(options.profileFile, toCpuProfile(scripts));
    }
    // Without --coverage, stdout belongs to the command.
    if (failures.length > 0) print(options.coverage ? process.stdout : process.stderr, listFailures(failures, match));
    if (!options.coverage) return;
    for (const script of counts) addCounts(coverage, match(script.source), script);
    print(process.stdout, reportCoverage(coverage));
    const unknown = counts.filter(({ source }) => match(source).every(hasNoSource)).length;
    if (unknown > 0) print(process.stdout, `Not counted: ${count(unknown, 'script')} with no source in this folder.`);
  };
}

function print(stream: NodeJS.WriteStream, text: string): void {
  stream.write(`\n${text}\n`);
}

/** The estimate for all runs, and then the costliest scripts, each with its costliest lines. */
function listProfiles(profiles: ServeReport['profiles'], match: Match): string {
  const sorted = profiles.toSorted((first, second) => second.profile.ns - first.profile.ns);
  const ns = profiles.reduce((sum, { profile }) => sum + profile.ns, 0);
  const sections = sorted.slice(0, MAX_PROFILED_SCRIPTS).map(({ source, profile }) => {
    const [script] = match(source);
    const showPath = (file: string): string => (file === script.sentSource ? file : reportedPath(file));
    const name = printable(showPath(addressOf(script)));
    const each = `${formatMs(profile.ns / Math.max(profile.runs, 1))} ms each`;
    const heading = `Script ${name}: ${formatMs(profile.ns)} ms in ${count(profile.runs, 'run')}, ${each}`;
    return [heading, ...formatProfile(profile, script, { showPath, limit: MAX_PROFILED_LINES })].join('\n');
  });
  const rest = sorted.length - sections.length;
  return [describeEstimate({ ns }), ...sections, ...(rest > 0 ? [`And ${count(rest, 'cheaper script')}.`] : [])].join(
    '\n\n',
  );
}

function hasNoSource({ sources, sentSource }: Script): boolean {
  return sources.every(({ path }) => path === sentSource);
}

function listFailures(failures: ScriptFailure[], match: Match): string {
  const lines = failures.flatMap(({ source, offset, text, times }) => {
    const [script] = match(source);
    const { file, line } = locateError(script, text, offset) ?? { file: script.file, line: 1 };
    const code = splitLines(sourceOf(script, file)?.text ?? '')[line - 1] ?? '';
    const message = withoutScriptName(toText(text)).replace(/\buser_(script|function):\d+: /g, '');
    const place = `${file === script.sentSource ? file : reportedPath(file)}:${line}`;
    return [`  ${place}: ${message}${times > 1 ? ` (${times} times)` : ''}`, `    ${code.trim().slice(0, 200)}`];
  });
  const heading =
    failures.length < MAX_FAILURES ? 'Scripts that failed:' : `The first ${MAX_FAILURES} places where scripts failed:`;
  return [heading, ...lines.map(printable)].join('\n');
}
