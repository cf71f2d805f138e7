import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { UserError } from '../../core/user-error';
import { currentEditor } from '../documents';
import { inform, reportErrors } from '../messages';
import type { Workbench } from '../workbench';

const LUA_EXTENSION = 'sumneko.lua';
const DECLINED = 'metaFileDeclined';

/**
 * lua-language-server reads a `---@meta` file anywhere in its workspace but `.vscode`. So no setting is needed, which a
 * `.luarc.json` would override, and the file serves whoever checks it out, in any editor.
 */
const META_FILE = '.redis-lua.meta.lua';

async function writeMetaFile({ language }: Workbench, folder: vscode.WorkspaceFolder): Promise<void> {
  const { text } = await language.metaFile();
  await vscode.workspace.fs.writeFile(vscode.Uri.joinPath(folder.uri, META_FILE), Buffer.from(text));
  inform(`lua-language-server now knows the Redis API, through ${META_FILE}. Commit it to share it.`);
}

export async function registerMetaFile(workbench: Workbench): Promise<void> {
  const uri = currentEditor()?.document.uri;
  const folder = (uri && vscode.workspace.getWorkspaceFolder(uri)) ?? vscode.workspace.workspaceFolders?.[0];
  if (!folder) throw new UserError('Open a folder first: the file that describes the API goes into it.');
  await writeMetaFile(workbench, folder);
}

async function offer(workbench: Workbench, folder: vscode.WorkspaceFolder): Promise<void> {
  const { globalState } = workbench.context;
  if (globalState.get(DECLINED) || !vscode.workspace.isTrusted) return;
  if (existsSync(vscode.Uri.joinPath(folder.uri, META_FILE).fsPath)) return;
  const answer = await vscode.window.showInformationMessage(
    `Add ${META_FILE} to this folder, so that lua-language-server stops flagging redis, KEYS and ARGV?`,
    'Add File',
    'Never Ask',
  );
  if (answer === 'Add File') await writeMetaFile(workbench, folder);
  if (answer === 'Never Ask') await globalState.update(DECLINED, true);
}

/** Makes the offer once a window, when a Lua file that is a Redis script is open beside lua-language-server. */
export function offerMetaFile(workbench: Workbench): vscode.Disposable {
  const listener = workbench.language.scriptSeen.event(({ kind, uri }) => {
    const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri));
    if (kind === 'host' || kind === 'cases' || !folder || !vscode.extensions.getExtension(LUA_EXTENSION)) return;
    listener.dispose();
    reportErrors(() => offer(workbench, folder));
  });
  return listener;
}
