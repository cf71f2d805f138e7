import type { Coverage } from '../../runner/cases/result';
import { reportedPath } from './report-files';

/** The table lists this many runs of missed lines for a file. The LCOV file has all. */
const MAX_LISTED_GAPS = 12;

type Lines = [line: number, hits: number][];

function sorted(coverage: Coverage): [file: string, lines: Lines][] {
  return [...coverage]
    .map(([file, lines]): [string, Lines] => [reportedPath(file), [...lines].sort(([a], [b]) => a - b)])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

function countRun(lines: Lines): number {
  return lines.filter(([, hits]) => hits > 0).length;
}

/** Such as `4, 9-12`. */
function gapsOf(lines: Lines): string {
  const gaps: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [first, hits] = lines[at];
    if (hits > 0) continue;
    while (lines[at + 1]?.[1] === 0) at++;
    gaps.push(lines[at][0] === first ? `${first}` : `${first}-${lines[at][0]}`);
  }
  return gaps.slice(0, MAX_LISTED_GAPS).join(', ') + (gaps.length > MAX_LISTED_GAPS ? ', …' : '');
}

export function coverageTable(coverage: Coverage): string {
  const files = sorted(coverage);
  const row = (name: string, lines: Lines, gaps: string): string[] => {
    const run = countRun(lines);
    // Rounded down, so that 100% means every line.
    return [name, `${run}/${lines.length}`, `${lines.length > 0 ? Math.floor((100 * run) / lines.length) : 0}%`, gaps];
  };
  const rows = [
    ['File', 'Lines', 'Covered', 'Not run'],
    ...files.map(([file, lines]) => row(file, lines, gapsOf(lines))),
    row(
      'All files',
      files.flatMap(([, lines]) => lines),
      '',
    ),
  ];
  const widths = [0, 1, 2].map((column) => rows.reduce((most, cells) => Math.max(most, cells[column].length), 0));
  return rows
    .map(([name, lines, share, gaps]) =>
      `${name.padEnd(widths[0])}  ${lines.padStart(widths[1])}  ${share.padStart(widths[2])}  ${gaps}`.trimEnd(),
    )
    .join('\n');
}

export function lcov(coverage: Coverage): string {
  return sorted(coverage)
    .map(([file, lines]) => {
      const data = lines.map(([line, hits]) => `DA:${line},${hits}\n`).join('');
      return `TN:\nSF:${file}\n${data}LF:${lines.length}\nLH:${countRun(lines)}\nend_of_record\n`;
    })
    .join('');
}
