// The LCOV format, as its geninfo manual describes it.
import { cached } from '../../core/cached';
import { splitLines } from '../../core/script/lines';
import { UserError } from '../../core/user-error';
import { conditionsOf, type FileCoverage, type LineCoverage, linesOf } from './coverage';

export interface BranchCoverage {
  line: number;
  /** Branches of one line and block are the ways of one condition. */
  block: number;
  branch: number;
  /** Missing where the condition never ran. */
  hits?: number;
}

/** A file's coverage by line, which is all that LCOV can hold. */
export interface LcovRecord {
  file: string;
  lines: LineCoverage[];
  branches: BranchCoverage[];
}

/** Branch 0 of a condition is true, and branch 1 is false. */
export function toRecord(file: string, coverage: FileCoverage): LcovRecord {
  const branches = conditionsOf(coverage).flatMap(({ span: { line }, whenTrue, whenFalse }, block) =>
    [whenTrue, whenFalse].map((hits, branch) => ({
      line,
      block,
      branch,
      hits: whenTrue + whenFalse > 0 ? hits : undefined,
    })),
  );
  return { file, lines: linesOf(coverage), branches };
}

export function countHit(items: { hits?: number }[]): number {
  return items.filter(({ hits }) => hits).length;
}

export function formatLcov(records: LcovRecord[]): string {
  const format = ({ file, lines, branches }: LcovRecord): string[] => [
    'TN:',
    `SF:${file}`,
    ...lines.map(({ line, hits }) => `DA:${line},${hits}`),
    `LF:${lines.length}`,
    `LH:${countHit(lines)}`,
    ...branches.map(({ line, block, branch, hits }) => `BRDA:${line},${block},${branch},${hits ?? '-'}`),
    ...(branches.length > 0 ? [`BRF:${branches.length}`, `BRH:${countHit(branches)}`] : []),
    'end_of_record\n',
  ];
  return records.map((record) => format(record).join('\n')).join('');
}

/** Reads any tool's LCOV file, and sums the records of one source file. Throws a `UserError` for other text. */
export function parseLcov(text: string, lcovFile: string): LcovRecord[] {
  type Sums = { lines: Map<number, number>; branches: Map<string, BranchCoverage> };
  const files = new Map<string, Sums>();
  let sums: Sums | undefined;
  for (const [at, row] of splitLines(text).entries()) {
    const [, field, value] = /^\s*(SF|DA|BRDA):(.*?)\s*$/.exec(row) ?? [];
    if (field === 'SF') sums = cached(files, value, () => ({ lines: new Map(), branches: new Map() }));
    if (field === undefined || field === 'SF') continue;
    const match = (field === 'DA' ? /^(\d+),(\d+)(?:,|$)/ : /^(\d+),(\w+),(.+),(\d+|-)$/).exec(value);
    if (!match || !sums)
      throw new UserError(`this is not a valid ${field} line of LCOV`, { file: lcovFile, line: at + 1 });
    const line = Number(match[1]);
    if (field === 'DA') sums.lines.set(line, (sums.lines.get(line) ?? 0) + Number(match[2]));
    else {
      // Some tools give a branch a name in place of a number.
      const place = { line, block: Number(match[2].replace(/\D/g, '')), branch: Number(match[3]) || 0 };
      const branch = cached(sums.branches, match.slice(1, 4).join(), (): BranchCoverage => place);
      if (match[4] !== '-') branch.hits = (branch.hits ?? 0) + Number(match[4]);
    }
  }
  if (files.size === 0) throw new UserError(`${lcovFile} is not an LCOV file: it has no SF line`);
  return [...files].map(([file, { lines, branches }]) => ({
    file,
    lines: [...lines].map(([line, hits]) => ({ line, hits })),
    branches: [...branches.values()],
  }));
}
