import * as vscode from 'vscode';
import type { Coverage } from '../../runner/cases/result';

const details = new WeakMap<vscode.FileCoverage, vscode.StatementCoverage[]>();

export function reportCoverage(run: vscode.TestRun, coverage: Coverage): void {
  for (const [file, lines] of coverage) {
    const statements = [...lines].map(
      ([line, hits]) => new vscode.StatementCoverage(hits, new vscode.Position(line - 1, 0)),
    );
    const summary = vscode.FileCoverage.fromDetails(vscode.Uri.file(file), statements);
    details.set(summary, statements);
    run.addCoverage(summary);
  }
}

export function detailsOf(file: vscode.FileCoverage): vscode.StatementCoverage[] {
  return details.get(file) ?? [];
}
