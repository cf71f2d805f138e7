import * as vscode from 'vscode';
import { CASE_FILE_SUFFIX } from '../../core/cases/case';
import { CASE_FILE_GLOB } from '../../server/protocol';
import { reportErrors } from '../messages';
import type { Explorer } from './explorer';

/** Keeps the Test Explorer up to date. A workspace with no case file loads none of it, and gets no Testing view. */
export function watchCaseFiles(): vscode.Disposable {
  const { workspace } = vscode;
  let explorer: Promise<Explorer> | undefined;

  function update(uri: vscode.Uri): void {
    if (uri.scheme !== 'file' || !CASE_FILE_SUFFIX.test(uri.path) || uri.path.includes('/node_modules/')) return;
    explorer ??= import('./explorer').then((bundle) => new bundle.Explorer(search));
    reportErrors(async () => (await explorer)?.update(uri));
  }

  async function search(): Promise<void> {
    (await explorer)?.prune();
    for (const uri of await workspace.findFiles(CASE_FILE_GLOB, '**/node_modules/**')) update(uri);
  }

  const caseFiles = workspace.createFileSystemWatcher(CASE_FILE_GLOB, false, false, true);
  // A folder that is deleted or renamed gives no event for its files.
  const deletions = workspace.createFileSystemWatcher('**/*', true, true, false);
  for (const { uri } of workspace.textDocuments) update(uri);
  search();
  return vscode.Disposable.from(
    caseFiles,
    deletions,
    caseFiles.onDidCreate(update),
    caseFiles.onDidChange(update),
    deletions.onDidDelete(async (uri) => (await explorer)?.prune(uri)),
    workspace.onDidRenameFiles(search),
    workspace.onDidChangeWorkspaceFolders(search),
    workspace.onDidOpenTextDocument(({ uri }) => update(uri)),
    workspace.onDidChangeTextDocument(({ document }) => update(document.uri)),
    workspace.onDidCloseTextDocument(({ uri }) => update(uri)),
    { dispose: () => explorer?.then((started) => started.dispose()) },
  );
}
