import path from 'node:path';
import { alignColumns } from '../core/display';
import type { Coverage, LineCoverage } from '../runner/coverage/coverage';
import { countHit, formatLcov, type LcovRecord, toRecord } from '../runner/coverage/lcov';
import { reportedPath, writeReport } from './report-files';

/** The table lists this many places in a column. The LCOV file has all. */
const MAX_LISTED_PLACES = 12;

/** Writes `coverage/lcov.info`, and gives the table to print. */
export function reportCoverage(coverage: Coverage): string {
  const records = [...coverage]
    .map(([file, covered]) => toRecord(reportedPath(file), covered))
    .sort((first, second) => (first.file < second.file ? -1 : 1));
  writeReport(path.join('coverage', 'lcov.info'), formatLcov(records));
  return coverageTable(records);
}

function list(places: string[]): string {
  return places.slice(0, MAX_LISTED_PLACES).join(', ') + (places.length > MAX_LISTED_PLACES ? ', …' : '');
}

/** Such as `4, 9-12`. */
function gapsOf(lines: LineCoverage[]): string {
  const gaps: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const { line: first, hits } = lines[at];
    if (hits > 0) continue;
    while (lines[at + 1]?.hits === 0) at++;
    gaps.push(lines[at].line === first ? `${first}` : `${first}-${lines[at].line}`);
  }
  return list(gaps);
}

/** The lines that did not run, and then those with a condition that went only one way. */
function missedIn({ lines, branches }: LcovRecord): string {
  const oneWay = [...new Set(branches.filter(({ hits }) => hits === 0).map(({ line }) => `${line}`))];
  return [gapsOf(lines), oneWay.length > 0 ? `a branch of ${list(oneWay)}` : ''].filter(Boolean).join('; ');
}

/** It is rounded down, so that 100% means all. */
function share(items: { hits?: number }[]): string[] {
  const hit = countHit(items);
  return items.length > 0 ? [`${hit}/${items.length}`, `${Math.floor((100 * hit) / items.length)}%`] : ['-', ''];
}

function coverageTable(records: LcovRecord[]): string {
  const all = { lines: records.flatMap(({ lines }) => lines), branches: records.flatMap(({ branches }) => branches) };
  const rows = [
    ['File', 'Lines', '', 'Branches', '', 'Not run'],
    ...records.map((record) => [record.file, ...share(record.lines), ...share(record.branches), missedIn(record)]),
    ['All files', ...share(all.lines), ...share(all.branches), ''],
  ];
  return alignColumns(rows).join('\n');
}
