import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Case, CaseProblem } from '../../core/cases/case';
import { printable } from '../../core/display';
import type { Location } from '../../core/user-error';
import { CaseThread } from '../../runner/cases/case-thread';
import type { CaseResult } from '../../runner/cases/judge';
import { runCases } from '../../runner/cases/run-cases';
import { readShownText } from '../documents';
import { showPlace } from '../messages';
import { configuredTimeout } from '../running/timeout';
import { reportCoverage } from './coverage';

export interface Selection {
  cases: Map<Case, vscode.TestItem>;
  problems: Map<vscode.TestItem, CaseProblem[]>;
}

export function lineRange(line: number): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, 0);
}

function locationOf({ file, line }: Location): vscode.Location {
  return new vscode.Location(vscode.Uri.file(file), lineRange(line));
}

function messageOf({ message = '', location, expected, actual }: Partial<CaseResult>): vscode.TestMessage {
  const shown =
    expected === undefined || actual === undefined
      ? new vscode.TestMessage(message)
      : vscode.TestMessage.diff(message, expected, actual);
  shown.location = location && locationOf(location);
  return shown;
}

function report(run: vscode.TestRun, item: vscode.TestItem, testCase: Case, result: CaseResult): void {
  const { status, message, elapsedMs, raisedAt, trace = [] } = result;
  if (status === 'passed') {
    run.appendOutput(`${printable(testCase.name)}: passed\r\n`);
    run.passed(item, elapsedMs);
    return;
  }
  const summary =
    status === 'unchecked' ? `not checked, as it expects nothing${message ? ` (${message})` : ''}` : message;
  const commands = trace.map(({ text, location }) => `  ${location ? `${showPlace(location)}: ` : ''}${text}`);
  // The output is a terminal.
  run.appendOutput(
    [`${testCase.name}: ${summary}`, ...commands].map((line) => `${printable(line)}\r\n`).join(''),
    undefined,
    item,
  );
  const messages = [messageOf(result)];
  if (raisedAt) messages.push(messageOf({ message: result.actual ?? message, location: raisedAt }));
  if (status === 'failed') run.failed(item, messages, elapsedMs);
  else if (status === 'error') run.errored(item, messages, elapsedMs);
  else run.skipped(item);
}

/** Waits for the debug session to end. It gives false if none started. */
async function debugCase({ file, name }: Case, testRun: vscode.TestRun): Promise<boolean> {
  const testId = randomUUID();
  const listeners: vscode.Disposable[] = [];
  const isOurs = ({ configuration }: vscode.DebugSession): boolean => configuration.testId === testId;
  const ended = new Promise<void>((resolve) => {
    vscode.debug.onDidTerminateDebugSession((session) => isOurs(session) && resolve(), undefined, listeners);
  });
  // For a session that belongs to a test run, VS Code's Stop only cancels that run.
  const stopOnCancel = (session: vscode.DebugSession): unknown =>
    isOurs(session) &&
    testRun.token.onCancellationRequested(() => vscode.debug.stopDebugging(session), undefined, listeners);
  vscode.debug.onDidStartDebugSession(stopOnCancel, undefined, listeners);
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file));
  const configuration = { type: 'redis-lua', request: 'launch', name, program: file, case: name, testId };
  try {
    const started = await vscode.debug.startDebugging(folder, configuration, {
      testRun,
      suppressSaveBeforeStart: true,
    });
    if (started) await ended;
    return started;
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}

export async function runTests(
  controller: vscode.TestController,
  request: vscode.TestRunRequest,
  { cases, problems }: Selection,
  token: vscode.CancellationToken,
): Promise<void> {
  const run = controller.createTestRun(request);
  const thread = new CaseThread();
  const cancellation = new AbortController();
  for (const source of [token, run.token]) source.onCancellationRequested(() => cancellation.abort());
  const { signal } = cancellation;
  const kind = request.profile?.kind;
  const options = {
    thread,
    signal,
    timeoutMs: configuredTimeout(),
    coverage: kind === vscode.TestRunProfileKind.Coverage,
    read: readShownText,
    finished: (testCase: Case, result: CaseResult) =>
      report(run, cases.get(testCase) as vscode.TestItem, testCase, result),
  };
  try {
    for (const [item, found] of problems) run.errored(item, found.map(messageOf));
    for (const item of cases.values()) run.enqueued(item);
    if (kind !== vscode.TestRunProfileKind.Debug)
      return reportCoverage(run, await runCases([...cases.keys()], options));
    for (const [testCase, item] of cases) {
      run.started(item);
      if (!(await debugCase(testCase, run)) || signal.aborted) return;
      // A separate run decides whether the case passes, as the user may have changed variables in the debugger.
      await runCases([testCase], options);
    }
  } finally {
    run.end();
    await thread.close();
  }
}
