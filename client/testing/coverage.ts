import * as vscode from 'vscode';
import type { Span } from '../../core/script/locations';
import type { Coverage, FileCoverage } from '../../runner/coverage/coverage';

const details = new WeakMap<vscode.FileCoverage, vscode.StatementCoverage[]>();

export function addFileCoverage(run: vscode.TestRun, file: string, statements: vscode.StatementCoverage[]): void {
  const summary = vscode.FileCoverage.fromDetails(vscode.Uri.file(file), statements);
  details.set(summary, statements);
  run.addCoverage(summary);
}

export function detailsOf(file: vscode.FileCoverage): vscode.StatementCoverage[] {
  return details.get(file) ?? [];
}

export function reportCoverage(run: vscode.TestRun, coverage: Coverage): void {
  for (const [file, covered] of coverage) addFileCoverage(run, file, statementsOf(covered));
}

function rangeOf({ line, column, endLine, endColumn }: Span): vscode.Range {
  return new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
}

function statementsOf({ statements, conditions }: FileCoverage): vscode.StatementCoverage[] {
  const shown = [...statements.values()]
    .map(({ span, hits }) => ({ range: rangeOf(span), hits, branches: [] as vscode.BranchCoverage[] }))
    .sort((first, second) => first.range.start.compareTo(second.range.start));
  for (const { span, whenTrue, whenFalse } of conditions.values()) {
    const range = rangeOf(span);
    const ways = [
      new vscode.BranchCoverage(whenTrue, range, 'true'),
      new vscode.BranchCoverage(whenFalse, range, 'false'),
    ];
    shown.findLast((statement) => statement.range.contains(range.start))?.branches.push(...ways);
  }
  // A statement that holds a function would otherwise paint over the statements of that function.
  return shown.map(({ range, hits, branches }, at) => {
    const inner = shown[at + 1]?.range.start;
    return new vscode.StatementCoverage(
      hits,
      inner?.isBefore(range.end) ? range.with({ end: inner }) : range,
      branches,
    );
  });
}
