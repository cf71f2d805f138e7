import path from 'node:path';
import { cached } from '../core/cached';
import type { ServerKind } from '../core/dialect/releases';
import { listCandidates, mayBeScript } from '../core/project/find-scripts';
import { findProject, type Project } from '../core/project/project';
import { ProjectIndex } from '../core/project/project-index';
import type { ReadText } from '../core/script/source';
import { isUserError, type UserError } from '../core/user-error';
import { baselineFailures, notInBaseline } from '../lint/baseline';
import type { Report } from '../lint/finding';
import { hasCertainFix } from '../lint/finding';
import { fixFile } from '../lint/fix-file';
import { lintFiles } from '../lint/lint-files';
import { byteOrderMark } from '../lint/rules/byte-order-mark';
import { CANNOT_DO, reportFailure } from './failure';
import { FORMATS, type LintFormat, toRow } from './lint-formats';
import { lintQuickly } from './lint-thread';
import { writeBaselines } from './write-baseline';

export interface LintOptions extends ServerKind {
  format: LintFormat;
  fix?: boolean;
  failOn: 'error' | 'warning';
  writeBaseline?: boolean;
}

export async function lint(paths: string[], options: LintOptions): Promise<number> {
  const given = paths.length > 0 ? paths : ['.'];
  const candidates = listCandidates(given);
  const unsaved = new Map<string, string>();
  const projectOf = (folder: string, read?: ReadText): Project => {
    const project = findProject(folder, read);
    return { ...project, target: options.target ?? project.target, cluster: options.cluster ?? project.cluster };
  };
  const index = new ProjectIndex((file) => unsaved.get(file), projectOf);
  let result = await lintQuickly(candidates, index);
  const [damage] = baselineFailures(candidates.map(({ file }) => file));
  // --write-baseline replaces a damaged baseline. --fix cannot go on, as the baseline says what it must leave alone.
  if (damage && (options.fix || !options.writeBaseline)) throw damage;
  const { fixed, unwritten } = await fixFiles(options.fix ? notInBaseline(result.reports) : [], index, unsaved);
  if (options.fix && result.reports.length > 0)
    result = await lintFiles(candidates, new ProjectIndex(undefined, projectOf));
  if (options.writeBaseline) writeBaselines(result.reports, given, candidates, index);

  const failures = candidates.flatMap(({ file }) => {
    const failure = index.failureOf(file);
    return failure && mayBeScript(file) ? failure : [];
  });
  const names = new Map<string, string>();
  const shown = (file: string): string =>
    cached(names, file, () => (given.every(path.isAbsolute) ? file : path.relative('.', file)));
  const rows = notInBaseline(result.reports).map((report) => toRow(report, shown(report.range.file)));
  const inBaseline = result.reports.length - rows.length;
  process.stdout.write(FORMATS[options.format](rows, { scripts: result.scriptCount, fixed, inBaseline }));
  for (const failure of [...failures, ...unwritten]) reportFailure(failure);
  if (failures.length + unwritten.length > 0) return CANNOT_DO;
  return rows.some(({ severity }) => severity === 'error' || severity === options.failOn) ? 1 : 0;
}

/** Gives the number of fixes made. A file that cannot be written does not keep the others from being fixed. */
async function fixFiles(
  reports: Report[],
  index: ProjectIndex,
  unsaved: Map<string, string>,
): Promise<{ fixed: number; unwritten: UserError[] }> {
  const fixable = reports.filter(hasCertainFix);
  const marked = new Set(fixable.flatMap(({ rule, range }) => (rule === byteOrderMark.id ? range.file : [])));
  let fixed = 0;
  const unwritten: UserError[] = [];
  for (const file of new Set(fixable.map(({ range }) => range.file))) {
    try {
      fixed += await fixFile(file, marked.has(file), async (text) => {
        unsaved.set(file, text);
        index.forgetContents();
        return notInBaseline((await lintFiles([{ file, named: true, origin: path.dirname(file) }], index)).reports);
      });
    } catch (error) {
      if (!isUserError(error)) throw error;
      unwritten.push(error);
    }
    unsaved.delete(file);
  }
  return { fixed, unwritten };
}
