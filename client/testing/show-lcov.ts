import path from 'node:path';
import * as vscode from 'vscode';
import { cached } from '../../core/cached';
import { isFile, readSource } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import { type BranchCoverage, type LcovRecord, parseLcov } from '../../runner/coverage/lcov';
import { plainText } from '../display';
import { addFileCoverage, detailsOf } from './coverage';

const LCOV_GLOB = '**/{lcov.info,*.lcov}';

/** VS Code shows coverage only as the result of a test run, so this one has a run for each file that is shown. */
let profile: { controller: vscode.TestController; coverage: vscode.TestRunProfile } | undefined;

async function chooseFile(): Promise<vscode.Uri | undefined> {
  const found = await vscode.workspace.findFiles(LCOV_GLOB, '**/node_modules/**', 100);
  if (found.length === 1) return found[0];
  const items = found.map((uri) => ({ label: plainText(vscode.workspace.asRelativePath(uri)), uri }));
  if (found.length > 1)
    return (await vscode.window.showQuickPick(items, { placeHolder: 'The LCOV file to show' }))?.uri;
  return (await vscode.window.showOpenDialog({ title: 'The LCOV file to show' }))?.[0];
}

function statementsOf({ lines, branches }: LcovRecord): vscode.StatementCoverage[] {
  const byLine = new Map<number, BranchCoverage[]>();
  for (const branch of branches) cached(byLine, branch.line, (): BranchCoverage[] => []).push(branch);
  return lines.map(({ line, hits }) => {
    const ways = byLine.get(line)?.map((branch) => new vscode.BranchCoverage(branch.hits ?? 0));
    return new vscode.StatementCoverage(hits, new vscode.Position(Math.max(line - 1, 0), 0), ways);
  });
}

/** Shows an LCOV file in the gutter and in the Test Coverage view. */
export async function showLcov(given?: vscode.Uri): Promise<void> {
  const lcov = (given ?? (await chooseFile()))?.fsPath;
  if (!lcov) return;
  // Its paths start where the tests ran, which is usually the folder above `coverage`.
  const roots = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const folders = [path.resolve(lcov, '../..'), path.dirname(lcov), ...roots];
  const records = parseLcov(readSource(lcov).text, lcov);
  const found = records.flatMap((record) => {
    const file = folders.map((folder) => path.resolve(folder, record.file)).find(isFile);
    return file ? { ...record, file } : [];
  });
  if (found.length === 0) throw new UserError(`None of the files in ${lcov} was found, such as ${records[0].file}.`);
  if (!profile) {
    const controller = vscode.tests.createTestController('redisLua.lcov', 'Redis Lua: LCOV');
    const coverage = controller.createRunProfile('LCOV file', vscode.TestRunProfileKind.Coverage, () => {}, false);
    coverage.loadDetailedCoverage = async (_, file) => detailsOf(file);
    profile = { controller, coverage };
  }
  const request = new vscode.TestRunRequest([], undefined, profile.coverage);
  const run = profile.controller.createTestRun(request, plainText(vscode.workspace.asRelativePath(lcov)), false);
  for (const record of found) addFileCoverage(run, record.file, statementsOf(record));
  run.end();
  await vscode.commands.executeCommand('testing.openCoverage');
}
