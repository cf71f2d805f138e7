import { cached } from '../core/cached';
import type { HostUses } from '../core/hosts/calls/call';
import { withUnknownRest } from '../core/hosts/holes';
import { ignoredByProject } from '../core/project/ignored';
import { type Piece, PieceFinder, templateAt } from '../core/project/pieces';
import type { ProjectIndex } from '../core/project/project-index';
import type { FileRange, Script } from '../core/script/script';
import { isFile } from '../core/script/source';
import { notInBaseline } from './baseline';
import { lintCalls } from './calls/lint-calls';
import {
  type Finding,
  hasCertainFix,
  type LintJob,
  type LintOptions,
  type Report,
  withUncertainFixes,
} from './finding';
import { lintScript } from './lint-script';
import { partialScript, partialScriptFinding } from './rules/partial-script';

/** So few scripts may not be all those of their folder. */
const FEW_SCRIPTS = 3;
const MAX_HELPER_BYTES = 64 * 1024;

/** Gives the findings of each job. */
export type LintJobs = (jobs: LintJob[]) => Promise<Finding[][]>;

interface PipelineOptions {
  /** Lints the scripts all at once, in place of one after another. */
  lintJobs?: LintJobs;
  /** Where it says no between two scripts, the rest are left out. */
  mayContinue?(): Promise<boolean>;
  /** For the command line, which counts and writes the baseline, and checks each file that is named. */
  keepsAll?: boolean;
  /** What the host files that were asked about do with scripts. */
  hostUses?: HostUses[];
}

/**
 * The one way from scripts to reports, for the CLI, the editor and their fix-all. `isAsked` tells the files that the
 * user asked about: a script of another file is reported on only within those. Findings in ignored files and in a
 * baseline are left out.
 */
export async function lintScripts(
  scripts: Script[],
  index: ProjectIndex,
  isAsked: (file: string) => boolean,
  { lintJobs, mayContinue, keepsAll, hostUses = [] }: PipelineOptions = {},
): Promise<Report[]> {
  const asWholes = await (lintJobs ? lintAtOnce(scripts, index, lintJobs) : lintInTurn(scripts, index, mayContinue));
  // Looking for pieces parses a whole folder again. Where many scripts lack no name, an unused local is no one's helper.
  const mayHaveHelpers = scripts.length <= FEW_SCRIPTS || asWholes.some((found) => found.some(lacksSomething));
  const pieces = new PieceFinder(index);
  const reports: Report[][] = [];
  for (const [at, asWhole] of asWholes.entries()) {
    const script = scripts[at];
    const mayBeHelper = mayHaveHelpers && script.bytes.length <= MAX_HELPER_BYTES;
    const mayBePiece = asWhole.some(
      (report) => lacksSomething(report) || (mayBeHelper && report.rule === 'unused-local'),
    );
    const piece = (mayBePiece ? pieces.pieceOf(script) : undefined) ?? asWhole.map(templateBehind).find(Boolean);
    const found = piece ? await lintPiece(script, index, piece) : asWhole;
    reports.push(isAsked(script.file) ? found : found.filter(({ range }) => isAsked(range.file)));
  }
  const isIgnored = ignoredByProject(index.read);
  const atCalls = hostUses.flatMap((uses) => lintCalls(uses, index.project(uses.source.path)));
  const merged = mergeReports(scripts, [...reports.flat(), ...atCalls]).filter(
    ({ range: { file } }) => (keepsAll && isAsked(file)) || !isIgnored(file),
  );
  return keepsAll ? merged : notInBaseline(merged);
}

/** What a piece of a script is most often wrongly blamed for. */
function lacksSomething({ rule }: Report): boolean {
  return rule === 'syntax' || rule === 'undefined-global' || rule === 'global-write';
}

/** A wrong command or argument may be a place that the program fills in. */
function templateBehind({ rule, script, range }: Report): Piece | undefined {
  return rule === 'unknown-command' || rule === 'invalid-argument' ? templateAt(script, range) : undefined;
}

/** A file that is not sent as it is gets one hint, and no finding that the rest of the script may make untrue. */
async function lintPiece(script: Script, index: ProjectIndex, piece: Piece): Promise<Report[]> {
  const level = index.project(script.file).rules[partialScript.id] ?? partialScript.severity;
  const hint = level === 'off' ? [] : [partialScriptFinding(piece, level)];
  // Another piece may add to Lua's libraries, as old servers allow.
  const rest = (await lintInProject(withUnknownRest(script), index)).filter(
    (report) => report.rule !== 'unavailable-api' && !templateBehind({ ...report, script }),
  );
  return [...hint, ...rest].map((finding) => ({ ...finding, script }));
}

async function lintInTurn(
  scripts: Script[],
  index: ProjectIndex,
  mayContinue: PipelineOptions['mayContinue'],
): Promise<Report[][]> {
  const reports: Report[][] = [];
  for (const script of scripts) {
    if (mayContinue && reports.length > 0 && !(await mayContinue())) break;
    reports.push(await lintInProject(script, index));
  }
  return reports;
}

async function lintAtOnce(scripts: Script[], index: ProjectIndex, lintJobs: LintJobs): Promise<Report[][]> {
  const jobs: LintJob[] = [];
  for (const script of scripts) jobs.push({ script, options: await optionsFor(script, index) });
  return (await lintJobs(jobs)).map((findings, at) => asReports(scripts[at], findings));
}

async function lintInProject(script: Script, index: ProjectIndex): Promise<Report[]> {
  return asReports(script, lintScript(script, await optionsFor(script, index)));
}

function asReports(script: Script, findings: Finding[]): Report[] {
  return findings.map((finding) => ({ script, ...finding }));
}

/** A script is linted with its project's settings, and against its case file. */
async function optionsFor(script: Script, index: ProjectIndex): Promise<LintOptions> {
  const { target, cluster, rules } = index.project(script.file);
  // The YAML parser is loaded only for a script that has cases.
  const hasCases = ['yaml', 'yml'].some((ending) => isFile(`${script.file.replace(/\.lua$/i, '')}.test.${ending}`));
  const cases = hasCases ? (await import('./case-inputs')).caseInputs(script, index.read) : undefined;
  return { target, cluster, rules, cases };
}

/** Gives each finding in shared text once, however many scripts use that text. */
function mergeReports(scripts: Script[], reports: Report[]): Report[] {
  const places = new Map<string, { reports: Report[]; scripts: Set<Script> }>();
  for (const report of reports) {
    const { file, start, end } = report.range;
    const place = cached(places, `${report.rule} ${start} ${end} ${file}`, () => ({
      reports: [],
      scripts: new Set<Script>(),
    }));
    if (place.scripts.add(report.script).size === 1) place.reports.push(report);
  }
  let shared: ReturnType<typeof sharedText> | undefined;
  const holdsForAll = (report: Report, finders: Set<Script>): boolean => {
    shared ??= sharedText(scripts);
    const { file, start } = report.range;
    return !shared
      .get(file)
      ?.some(({ script, range }) => range.start <= start && start < range.end && !finders.has(script));
  };
  return [...places.values()]
    .flatMap((place) =>
      // What fixes it for one script may break it for another.
      place.reports.map((report) =>
        hasCertainFix(report) && !holdsForAll(report, place.scripts) ? withUncertainFixes(report) : report,
      ),
    )
    .sort(({ range: a }, { range: b }) => (a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1));
}

/** By file, the text that scripts take from includes, preludes and constants. */
function sharedText(scripts: Script[]): Map<string, { script: Script; range: FileRange }[]> {
  const shared = new Map<string, { script: Script; range: FileRange }[]>();
  for (const script of scripts) {
    const { file, host } = script;
    for (const { source: range } of script.segments) {
      const isOwn = range.file === file && (!host || (host.start <= range.start && range.end <= host.end));
      if (!isOwn) cached(shared, range.file, () => []).push({ script, range });
    }
  }
  return shared;
}
