import * as vscode from 'vscode';
import { UserError } from '../../core/user-error';
import { inform, reportErrors } from '../messages';
import type { Workbench } from '../workbench';

const LUA_EXTENSION = 'sumneko.lua';
const DECLINED = 'metaFileDeclined';

const libraryFolder = ({ context }: Workbench): vscode.Uri => vscode.Uri.joinPath(context.globalStorageUri, 'meta');
const libraries = (): string[] => vscode.workspace.getConfiguration('Lua').get('workspace.library', []);

async function writeMetaFile(workbench: Workbench): Promise<void> {
  const { name, text } = await workbench.language.metaFile();
  await vscode.workspace.fs.writeFile(vscode.Uri.joinPath(libraryFolder(workbench), name), Buffer.from(text));
}

/** It goes into the workspace's settings, so that the user's other Lua projects do not get Redis's globals. */
export async function registerMetaFile(workbench: Workbench): Promise<void> {
  if (!vscode.extensions.getExtension(LUA_EXTENSION)) {
    throw new UserError(`The Lua extension (${LUA_EXTENSION}) is not installed, so there is nothing to register with.`);
  }
  await writeMetaFile(workbench);
  const folders = new Set([...libraries(), libraryFolder(workbench).fsPath]);
  await vscode.workspace
    .getConfiguration('Lua')
    .update('workspace.library', [...folders], !vscode.workspace.workspaceFolders);
  inform('lua-language-server now knows the Redis API, through the setting Lua.workspace.library.');
}

async function offer(workbench: Workbench): Promise<void> {
  const { globalState } = workbench.context;
  // A new release may know more of the API.
  if (libraries().includes(libraryFolder(workbench).fsPath)) return writeMetaFile(workbench);
  if (globalState.get(DECLINED) || !vscode.workspace.isTrusted) return;
  const answer = await vscode.window.showInformationMessage(
    'Tell lua-language-server about the Redis API, so that it stops flagging redis, KEYS and ARGV?',
    'Register',
    'Never Ask',
  );
  if (answer === 'Register') await registerMetaFile(workbench);
  if (answer === 'Never Ask') await globalState.update(DECLINED, true);
}

/** Makes the offer once a window, when a Lua file that is a Redis script is open beside lua-language-server. */
export function offerMetaFile(workbench: Workbench): vscode.Disposable {
  const listener = workbench.language.scriptSeen.event(({ kind }) => {
    if (kind === 'host' || !vscode.extensions.getExtension(LUA_EXTENSION)) return;
    listener.dispose();
    reportErrors(() => offer(workbench));
  });
  return listener;
}
