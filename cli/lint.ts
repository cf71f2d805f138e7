import { accessSync, chmodSync, constants, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { listCandidates } from '../core/project/find-scripts';
import { Survey } from '../core/project/survey';
import { BYTE_ORDER_MARK, fileError, readSource, type Source } from '../core/script/source';
import { placedMessage } from '../core/user-error';
import type { Report } from '../server/lint/check-script';
import { fixAll } from '../server/lint/fixes';
import { lintFiles } from '../server/lint/lint-files';
import { writeError } from './failure';
import { FORMATS, type LintFormat, toRow } from './lint-formats';

/** Fewer files are done before V8's optimizer starts. */
const MANY_FILES = 30;

/** By default the optimizer spends more CPU on inlining than the whole run takes, which a busy machine feels. */
async function tuneForShortRun(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
  setFlagsFromString('--semi-space-growth-factor=16');
}

export async function lint(paths: string[], options: { format: LintFormat; fix?: boolean }): Promise<number> {
  const given = paths.length > 0 ? paths : ['.'];
  const candidates = listCandidates(given);
  if (candidates.length > MANY_FILES) await tuneForShortRun();
  const unsaved = new Map<string, string>();
  const survey = new Survey((file) => unsaved.get(file));
  let result = await lintFiles(candidates, survey);
  const fixed = options.fix ? await fixFiles(result.reports, survey, unsaved) : 0;
  if (fixed > 0) result = await lintFiles(candidates, new Survey());

  for (const { file } of candidates) {
    const failure = survey.failureOf(file);
    if (failure) writeError(placedMessage(`skipped: ${failure.message}`, failure.location));
  }
  const shown = (file: string): string => (given.every(path.isAbsolute) ? file : path.relative('.', file));
  const rows = result.reports.map((report) => toRow(report, shown(report.range.file)));
  process.stdout.write(FORMATS[options.format](rows, { scripts: result.scriptCount, fixed }));
  return rows.some(({ severity }) => severity !== 'hint') ? 1 : 0;
}

/** Gives the number of fixes made. */
async function fixFiles(reports: Report[], survey: Survey, unsaved: Map<string, string>): Promise<number> {
  const fixable = reports.filter(({ fixes }) => fixes.some(({ certain }) => certain));
  let total = 0;
  for (const file of new Set(fixable.map(({ range }) => range.file))) {
    const { source, count } = await fixAll(readSource(file), async (text) => {
      unsaved.set(file, text);
      survey.forgetContents();
      return (await lintFiles([{ file, named: true, origin: path.dirname(file) }], survey)).reports;
    });
    unsaved.delete(file);
    if (count > 0) save(source);
    total += count;
  }
  return total;
}

/** Writes beside the file and renames, so that a full disk or an interrupt never leaves half a file. */
function save({ path: file, bytes, hasByteOrderMark }: Source): void {
  const target = realpathSync(file);
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    accessSync(target, constants.W_OK);
    writeFileSync(temporary, (hasByteOrderMark ? BYTE_ORDER_MARK : '') + bytes, { encoding: 'latin1', mode: 0o600 });
    chmodSync(temporary, statSync(target).mode);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw fileError('write', file, error);
  }
}
