// The findings that a project has accepted for now, so that only new ones are reported.
import { statSync } from 'node:fs';
import path from 'node:path';
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { sha1, toBytes } from '../core/bytes';
import { cached } from '../core/cached';
import { lineStarts, positionIn } from '../core/script/lines';
import { sourceLines, sourceOf } from '../core/script/locations';
import { isFile, readSource, relativePath } from '../core/script/source';
import { isUserError, UserError } from '../core/user-error';
import type { Report } from './finding';

export const BASELINE_FILE = '.redis-lua-baseline.json';
const FORMAT = 1;

/** Of a long line, this many characters on each side of a finding's start identify it. */
const CODE_RADIUS = 80;

/** A finding, by what stays the same when its line moves. */
export interface BaselineEntry {
  /** From the baseline's folder, with forward slashes. */
  file: string;
  rule: string;
  /** Its line, with each run of white space as one space. */
  code: string;
  /** A hash of the lines around it. It only tells findings apart that have the same rule and code. */
  near: string;
}

interface Baseline {
  folder: string;
  /** By absolute path. */
  entries: Map<string, BaselineEntry[]>;
  failure?: UserError;
}

export function toEntry({ script, range, rule }: Report, folder: string): BaselineEntry {
  const source = sourceOf(script, range.file) ?? readSource(range.file);
  const starts = sourceLines(source);
  const { line } = positionIn(starts, range.start);
  const cut = (from: number, to: number): string => source.text.slice(from, to).replace(/\s+/g, ' ').trim();
  const [start, end = source.text.length] = starts.slice(line - 1, line + 1);
  // White space is dropped before a long line is cut, so that its indentation does not count.
  const reach = 8 * CODE_RADIUS;
  const before = source.text.slice(Math.max(start, range.start - reach), range.start).replace(/\s+/g, ' ');
  const after = source.text.slice(range.start, Math.min(end, range.start + reach)).replace(/\s+/g, ' ');
  const near =
    cut(Math.max(0, start - reach), start).slice(-CODE_RADIUS / 2) + cut(end, end + reach).slice(0, CODE_RADIUS / 2);
  return {
    file: relativePath(folder, range.file),
    rule,
    code: (before.slice(-CODE_RADIUS) + after.slice(0, CODE_RADIUS)).trim(),
    near: sha1(toBytes(near)).slice(0, 8),
  };
}

/** One finding a line, in a fixed order, so that version control shows what changed. */
export function formatBaseline(entries: BaselineEntry[]): string {
  const lines = entries
    .map(({ file, rule, code, near }) => `\n    ${JSON.stringify({ file, rule, code, near })}`)
    .sort();
  return `{\n  "format": ${FORMAT},\n  "findings": [${lines.join(',')}\n  ]\n}\n`;
}

/** Throws a `UserError` with the line where the file is damaged. */
export function readBaseline(file: string): BaselineEntry[] {
  const { text } = readSource(file);
  const fail = (offset: number, problem: string): never => {
    const message = `the baseline is damaged: ${problem}. Restore it, or write it anew with lint --write-baseline`;
    throw new UserError(message, { file, ...positionIn(lineStarts(text), offset) });
  };
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true });
  } catch {
    fail(0, 'it nests too deep');
  }
  if (errors.length > 0) fail(errors[0].offset, 'it is not valid JSON');
  const field = (node: Node | undefined, name: string): Node | undefined =>
    node?.children?.find(({ type, children }) => type === 'property' && children?.[0].value === name)?.children?.[1];
  const [format, findings] = ['format', 'findings'].map((name) => field(tree, name));
  if (format?.value !== FORMAT) fail(format?.offset ?? 0, `"format" must be ${FORMAT}`);
  if (findings?.type !== 'array') fail(findings?.offset ?? 0, '"findings" must be a list');
  return (findings?.children ?? []).map((item) => {
    const read = (name: string): string => {
      const value = field(item, name);
      return value?.type === 'string' ? value.value : fail(item.offset, `a finding needs a "${name}" that is text`);
    };
    return { file: read('file'), rule: read('rule'), code: read('code'), near: read('near') };
  });
}

/** The editor asks after each keystroke, so a file is parsed again only when it has changed. */
const parsed = new Map<string, { stamp: string; baseline: Baseline }>();

function baselineIn(folder: string): Baseline[] {
  const file = path.join(folder, BASELINE_FILE);
  if (!isFile(file)) return [];
  const { ctimeMs, size } = statSync(file);
  const stamp = `${ctimeMs} ${size}`;
  const known = parsed.get(file);
  if (known?.stamp === stamp) return [known.baseline];
  const baseline: Baseline = { folder, entries: new Map() };
  try {
    for (const entry of readBaseline(file))
      cached(baseline.entries, path.resolve(folder, entry.file), () => []).push(entry);
  } catch (error) {
    if (!isUserError(error)) throw error;
    baseline.failure = error;
  }
  parsed.set(file, { stamp, baseline });
  return [baseline];
}

/** Gives the baselines that may list a file: those above it, nearest first, and that of the current folder. */
function baselineFinder(): (file: string) => Baseline[] {
  const byFolder = new Map<string, Baseline[]>();
  const find = (folder: string): Baseline[] =>
    cached(byFolder, folder, () => {
      const above = path.dirname(folder);
      return [...baselineIn(folder), ...(above === folder ? baselineIn(process.cwd()) : find(above))];
    });
  return (file) => (path.isAbsolute(file) ? find(path.dirname(file)) : []);
}

/** Why baselines that may list these files cannot be read. */
export function baselineFailures(files: string[]): UserError[] {
  return [...new Set(files.flatMap(baselineFinder()).flatMap(({ failure }) => failure ?? []))];
}

/** The reports that no baseline lists. An entry covers one report, so a copy of an old mistake is new. */
export function notInBaseline(reports: Report[]): Report[] {
  const baselinesOf = baselineFinder();
  const byFile = new Map<string, Report[]>();
  for (const report of reports) cached(byFile, report.range.file, () => []).push(report);
  const covered = new Set<Report>();
  for (const [file, own] of byFile) {
    const baseline = baselinesOf(file).find(({ entries }) => entries.has(file));
    if (!baseline) continue;
    const found = own.map((report) => ({ report, entry: toEntry(report, baseline.folder) }));
    const unused = new Set(baseline.entries.get(file));
    // Those whose neighbours are unchanged go first, so that of two equal findings the new one is reported.
    for (const exact of [true, false]) {
      const keyOf = ({ rule, code, near }: BaselineEntry): string => `${rule} ${exact ? near : ''} ${code}`;
      const byKey = new Map<string, BaselineEntry[]>();
      for (const entry of unused) cached(byKey, keyOf(entry), () => []).push(entry);
      for (const { report, entry } of found) {
        const match = covered.has(report) ? undefined : byKey.get(keyOf(entry))?.pop();
        if (match && unused.delete(match)) covered.add(report);
      }
    }
  }
  return reports.filter((report) => !covered.has(report));
}
