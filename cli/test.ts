import type { Case, CaseFile } from '../core/cases/case';
import { findCaseFiles, loadCaseFile } from '../core/cases/case-files';
import type { ServerKind } from '../core/dialect/releases';
import { UserError } from '../core/user-error';
import { CaseThread } from '../runner/cases/case-thread';
import { runCases } from '../runner/cases/run-cases';
import { reportCoverage } from './coverage-report';
import { CANNOT_DO } from './failure';
import type { ServerOptions } from './options';
import { writeReport } from './report-files';
import { serverFromOptions } from './target';
import { junit } from './testing/junit';
import { Reporter } from './testing/reporter';

interface TestOptions extends ServerOptions, ServerKind {
  filter?: string;
  coverage?: boolean;
  junit?: string;
  watch?: boolean;
  timeout: number;
}

const INTERRUPTED = 130;

export async function test(given: string[], options: TestOptions): Promise<number> {
  const paths = given.length > 0 ? given : ['.'];
  const thread = new CaseThread();
  // A run ends in order, so that a live server is left as it was found. A second signal ends it at once.
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, interrupt);
  // A terminal that closes sends this twice: once itself, and once through the shell.
  process.on('SIGHUP', interrupt);
  if (options.watch) process.stdout.on('error', interrupt);
  const { signal } = interruption;
  try {
    const runOnce = (): Promise<number> => runFiles(paths, options, thread, signal);
    if (!options.watch) return await runOnce();
    await (await import('./testing/watch')).watch(paths, runOnce, signal);
    return 0;
  } finally {
    await thread.close();
  }
}

async function runFiles(
  paths: string[],
  options: TestOptions,
  thread: CaseThread,
  signal: AbortSignal,
): Promise<number> {
  const server = serverFromOptions(options);
  const files = findCaseFiles(paths).map((file) => loadCaseFile(file));
  const cases = chooseCases(files, paths, options.filter);
  const reporter = new Reporter(files, cases);
  // CI must never find an older report, or one in which cases are silently missing.
  const writeJunit = (whyNotRun: string): void => {
    if (options.junit !== undefined) writeReport(options.junit, junit(files, reporter.allResults(whyNotRun)));
  };
  const coverage = await runCases(cases, {
    thread,
    server,
    signal,
    serverKind: options,
    timeoutMs: options.timeout,
    coverage: options.coverage,
    finished: (testCase, result) => reporter.add(testCase, result),
  })
    .finally(() => reporter.stop())
    .catch((error: Error) => {
      writeJunit(error.message);
      throw error;
    });
  reporter.summarize();
  writeJunit('the run was interrupted');
  if (signal.aborted) return INTERRUPTED;
  if (options.coverage) {
    if (options.filter === undefined)
      (await import('../runner/coverage/project-coverage')).addProjectScripts(coverage, paths);
    process.stdout.write(`\n${reportCoverage(coverage)}\n`);
  }
  if (reporter.counts.error > 0) return CANNOT_DO;
  if (reporter.counts.failed > 0) return 1;
  if (server && reporter.counts.passed === 0) {
    throw new UserError('the server confirmed nothing: each case was skipped, or expects nothing');
  }
  return 0;
}

function chooseCases(files: CaseFile[], paths: string[], filter: string | undefined): Case[] {
  const all = files.flatMap(({ cases }) => cases);
  const part = filter?.toLowerCase() ?? '';
  const chosen = all.filter(({ name }) => name.toLowerCase().includes(part));
  if (chosen.length > 0 || files.some(({ problems }) => problems.length > 0)) return chosen;
  if (all.length > 0) throw new UserError(`found no cases with ${JSON.stringify(filter)} in their name`);
  throw new UserError(`found no cases in ${paths.join(', ')} (those of NAME.lua go in NAME.test.yaml)`);
}
