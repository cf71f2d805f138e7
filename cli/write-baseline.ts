import path from 'node:path';
import { cached } from '../core/cached';
import { count } from '../core/display';
import type { Candidate } from '../core/project/find-scripts';
import type { ProjectIndex } from '../core/project/project-index';
import { isFile } from '../core/script/source';
import { BASELINE_FILE, type BaselineEntry, formatBaseline, readBaseline, toEntry } from '../lint/baseline';
import type { Report } from '../lint/finding';
import { writeReport } from './report-files';

/** Writes a baseline beside each project file, or in the current folder. Entries for files that were not checked stay. */
export function writeBaselines(reports: Report[], paths: string[], candidates: Candidate[], index: ProjectIndex): void {
  const folderOf = (file: string): string => path.dirname(index.project(file).file ?? path.resolve(BASELINE_FILE));
  const byFolder = new Map<string, BaselineEntry[]>();
  for (const origin of paths.map((given) => path.resolve(given))) {
    byFolder.set(folderOf(isFile(origin) ? origin : path.join(origin, BASELINE_FILE)), []);
  }
  // A nested project whose findings are all gone must lose them too.
  for (const { file } of candidates) {
    const folder = folderOf(file);
    if (!byFolder.has(folder) && isFile(path.join(folder, BASELINE_FILE))) byFolder.set(folder, []);
  }
  for (const report of reports) {
    const folder = folderOf(report.range.file);
    cached(byFolder, folder, () => []).push(toEntry(report, folder));
  }
  const wasChecked = (file: string): boolean =>
    paths.some((given) => {
      const way = path.relative(given, file);
      return way.split(path.sep)[0] !== '..' && !path.isAbsolute(way);
    });
  for (const [folder, entries] of byFolder) {
    const file = path.join(folder, BASELINE_FILE);
    // The findings in an include that was not asked for are found again through its users.
    const found = new Set(entries.map((entry) => `${entry.file} ${entry.rule} ${entry.code}`));
    const kept = (isFile(file) && !wasChecked(folder) ? readBaseline(file) : []).filter((entry) => {
      const source = path.resolve(folder, entry.file);
      return isFile(source) && !wasChecked(source) && !found.has(`${entry.file} ${entry.rule} ${entry.code}`);
    });
    writeReport(file, formatBaseline([...kept, ...entries]));
    process.stderr.write(`Wrote ${count(kept.length + entries.length, 'finding')} to ${path.relative('', file)}.\n`);
  }
}
