import * as vscode from 'vscode';
import { fileOf } from '../documents';
import type { Workbench } from '../workbench';

/** Saving may format the text, or change its line ends. */
const withoutSpace = (document: vscode.TextDocument): string => document.getText().replace(/\s/g, '');

/** Keeps a script's inputs when its untitled buffer is saved, and when its file is renamed. */
export function followFiles({ remembered, scriptIds }: Workbench): vscode.Disposable {
  const { workspace } = vscode;
  const move = (from: vscode.Uri, to: vscode.Uri): void => {
    remembered.move(fileOf(from), fileOf(to));
    scriptIds.moveFile(fileOf(from), fileOf(to));
  };
  return vscode.Disposable.from(
    // VS Code does not say which buffer a file was saved from, but the buffer is still open, with the same text.
    workspace.onDidSaveTextDocument((saved) => {
      const buffer = workspace.textDocuments.find(
        (other) => other.isUntitled && withoutSpace(other) === withoutSpace(saved),
      );
      if (buffer) move(buffer.uri, saved.uri);
    }),
    workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) move(oldUri, newUri);
    }),
    // The next untitled buffer gets the same name. A change of language also closes a document, and opens it again.
    workspace.onDidCloseTextDocument(({ isUntitled, isClosed, uri }) => {
      if (isUntitled && isClosed) remembered.forget(fileOf(uri));
    }),
  );
}
