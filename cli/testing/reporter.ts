import type { Case, CaseFile } from '../../core/cases/case';
import { printable } from '../../core/display';
import type { CaseResult, CaseStatus } from '../../runner/cases/judge';
import { reportedPath } from '../report-files';
import { explain, placed } from './explain';

const LABELS = { passed: 'PASS', failed: 'FAIL', error: 'ERROR', skipped: 'SKIP', unchecked: 'NOT CHECKED' };
const WORDS = {
  passed: 'passed',
  failed: 'failed',
  error: 'could not be run',
  skipped: 'skipped',
  unchecked: 'not checked',
};
const COLOURS = { passed: 32, failed: 31, error: 31, skipped: 33, unchecked: 33 };

/** A terminal has one line that is rewritten. A log gets a new one, and so far less often. */
const PROGRESS_MS = { terminal: 250, log: 3000 };
const CLEAR_LINE = '\r\x1b[K';

/** Prints results as they come: a line for each case on stdout, and on stderr the mistakes in files and progress. */
export class Reporter {
  private readonly results = new Map<Case, CaseResult>();
  readonly counts: Record<CaseStatus, number> = { passed: 0, failed: 0, error: 0, skipped: 0, unchecked: 0 };
  private readonly start = performance.now();
  private readonly colours = process.stdout.isTTY && process.stdout.hasColors();
  private readonly timer = setInterval(
    () => this.showProgress(),
    PROGRESS_MS[process.stderr.isTTY ? 'terminal' : 'log'],
  );
  private pending: string[] = [];
  private lastFile?: string;
  private showsProgress = false;

  constructor(
    files: CaseFile[],
    private readonly cases: Case[],
  ) {
    for (const { message, location } of files.flatMap(({ problems }) => problems)) {
      this.counts.error++;
      process.stderr.write(`${placed(message, location)}\n`);
    }
  }

  add(testCase: Case, result: CaseResult): void {
    const { status, message } = result;
    this.results.set(testCase, result);
    this.counts[status]++;
    if (this.pending.length === 0) queueMicrotask(() => this.flush());
    if (testCase.file !== this.lastFile) this.pending.push(printable(reportedPath(testCase.file)));
    this.lastFile = testCase.file;
    const label = this.colours ? `\x1b[${COLOURS[status]}m${LABELS[status]}\x1b[0m` : LABELS[status];
    const isFault = status === 'failed' || status === 'error';
    this.pending.push(
      `  ${label}  ${printable(isFault || message === undefined ? testCase.name : `${testCase.name} (${message})`)}`,
    );
    if (status === 'failed') this.pending.push(...explain(result).map((line) => `        ${line}`), '');
    if (status !== 'error') return;
    this.flush();
    process.stderr.write(`${placed(message ?? '', result.location)}\n`);
  }

  stop(): void {
    clearInterval(this.timer);
    this.flush();
  }

  /** With an error for each case that the run did not reach. */
  allResults(whyNotRun: string): Map<Case, CaseResult> {
    const notRun: CaseResult = { status: 'error', elapsedMs: 0, message: `not run: ${whyNotRun}` };
    return new Map(this.cases.map((testCase) => [testCase, this.results.get(testCase) ?? notRun]));
  }

  summarize(): void {
    const parts = Object.entries(this.counts).flatMap(([status, count]) =>
      count > 0 || status === 'passed' ? `${count} ${WORDS[status as CaseStatus]}` : [],
    );
    const left = this.cases.length - this.results.size;
    if (left > 0) parts.push(`${left} left when interrupted`);
    process.stdout.write(`\n${parts.join(', ')} (${((performance.now() - this.start) / 1000).toFixed(2)} s)\n`);
  }

  private flush(): void {
    if (this.showsProgress) process.stderr.write(CLEAR_LINE);
    this.showsProgress = false;
    if (this.pending.length > 0) process.stdout.write(`${this.pending.join('\n')}\n`);
    this.pending = [];
  }

  private showProgress(): void {
    const progress = `${this.results.size} of ${this.cases.length} cases done`;
    this.showsProgress = process.stderr.isTTY === true;
    process.stderr.write(this.showsProgress ? CLEAR_LINE + progress : `${progress}\n`);
  }
}
