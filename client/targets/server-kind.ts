import path from 'node:path';
import * as vscode from 'vscode';
import { type ServerKind, serverKindOf } from '../../core/dialect/releases';
import { findProject } from '../../core/project/project';
import { unlessUserError } from '../../core/user-error';

/** What the project of the active file sets, or else that of the first folder. */
export function activeServerKind(): ServerKind {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const folder = uri?.scheme === 'file' ? path.dirname(uri.fsPath) : vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  if (folder === undefined) return {};
  // A wrong project file has a diagnostic of its own.
  return unlessUserError(() => serverKindOf(findProject(folder))) ?? {};
}
