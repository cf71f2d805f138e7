import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { cached } from '../core/cached';
import { listCandidates, mayBeScript } from '../core/project/find-scripts';
import { ProjectIndex } from '../core/project/project-index';
import { BYTE_ORDER_MARK, fileError, readSource, type Source } from '../core/script/source';
import { isUserError, type UserError } from '../core/user-error';
import type { Report } from '../lint/check-script';
import { fixAll } from '../lint/fixes';
import { lintFiles } from '../lint/lint-files';
import { byteOrderMark } from '../lint/rules/byte-order-mark';
import { isWorthTuning, tuneV8 } from '../server/v8-tuning';
import { CANNOT_DO, reportFailure } from './failure';
import { FORMATS, type LintFormat, toRow } from './lint-formats';

export async function lint(paths: string[], options: { format: LintFormat; fix?: boolean }): Promise<number> {
  const given = paths.length > 0 ? paths : ['.'];
  const candidates = listCandidates(given);
  if (isWorthTuning(candidates.map(({ file }) => file))) await tuneV8();
  const unsaved = new Map<string, string>();
  const index = new ProjectIndex((file) => unsaved.get(file));
  let result = await lintFiles(candidates, index);
  const { fixed, unwritten } = await fixFiles(options.fix ? result.reports : [], index, unsaved);
  if (fixed > 0) result = await lintFiles(candidates, new ProjectIndex());

  const failures = candidates.flatMap(({ file }) => {
    const failure = index.failureOf(file);
    return failure && mayBeScript(file) ? failure : [];
  });
  const names = new Map<string, string>();
  const shown = (file: string): string =>
    cached(names, file, () => (given.every(path.isAbsolute) ? file : path.relative('.', file)));
  const rows = result.reports.map((report) => toRow(report, shown(report.range.file)));
  process.stdout.write(FORMATS[options.format](rows, { scripts: result.scriptCount, fixed }));
  for (const failure of [...failures, ...unwritten]) reportFailure(failure);
  if (failures.length + unwritten.length > 0) return CANNOT_DO;
  return rows.some(({ severity }) => severity !== 'hint') ? 1 : 0;
}

/** Gives the number of fixes made. A file that cannot be written does not keep the others from being fixed. */
async function fixFiles(
  reports: Report[],
  index: ProjectIndex,
  unsaved: Map<string, string>,
): Promise<{ fixed: number; unwritten: UserError[] }> {
  const fixable = reports.filter(({ fixes }) => fixes.some(({ certain }) => certain));
  const marked = new Set(fixable.flatMap(({ rule, range }) => (rule === byteOrderMark.id ? range.file : [])));
  let fixed = 0;
  const unwritten: UserError[] = [];
  for (const file of new Set(fixable.map(({ range }) => range.file))) {
    const { source, count } = await fixAll(readSource(file), async (text) => {
      unsaved.set(file, text);
      index.forgetContents();
      return (await lintFiles([{ file, named: true, origin: path.dirname(file) }], index)).reports;
    });
    unsaved.delete(file);
    const dropsMark = marked.has(file);
    try {
      if (count > 0 || dropsMark) save({ ...source, hasByteOrderMark: source.hasByteOrderMark && !dropsMark });
      fixed += count + Number(dropsMark);
    } catch (error) {
      if (!isUserError(error)) throw error;
      unwritten.push(error);
    }
  }
  return { fixed, unwritten };
}

/** Writes beside the file and renames, so that a full disk or an interrupt never leaves half a file. */
function save({ path: file, bytes, hasByteOrderMark }: Source): void {
  const target = realpathSync(file);
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    accessSync(target, constants.W_OK);
    writeFileSync(temporary, (hasByteOrderMark ? BYTE_ORDER_MARK : '') + bytes, { encoding: 'latin1', mode: 0o600 });
    const { mode, uid, gid } = statSync(target);
    // As root, in a container, the file would otherwise stop being its owner's.
    if (process.getuid?.() === 0) chownSync(temporary, uid, gid);
    chmodSync(temporary, mode);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw fileError('write', file, error);
  }
}
