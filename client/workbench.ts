import * as vscode from 'vscode';
import { RememberedInputs } from './inputs/remembered';
import { Language } from './language/language';
import { Panel } from './panel/panel';
import type { Run } from './running/run';
import type { DocumentScript } from './scripts/document-scripts';
import { ServerStore } from './targets/server-store';
import { Targets } from './targets/targets';

/** The state of one window, which each command and view is given. */
export interface Workbench {
  context: vscode.ExtensionContext;
  language: Language;
  servers: ServerStore;
  targets: Targets;
  remembered: RememberedInputs;
  panel: Panel;
  lastRun?: Run;
  lastLoaded?: DocumentScript;
}

/** It starts no process, thread or connection: each part does that when it is first used. */
export function createWorkbench(context: vscode.ExtensionContext): Workbench {
  const language = new Language();
  const servers = new ServerStore(context.secrets);
  const targets = new Targets(context.workspaceState, servers);
  const remembered = new RememberedInputs(context.workspaceState);
  const panel = new Panel(vscode.Uri.joinPath(context.extensionUri, 'media'));
  const { onDidChangeConfiguration, onDidGrantWorkspaceTrust, onDidCloseTextDocument } = vscode.workspace;
  context.subscriptions.push(
    targets,
    panel,
    onDidChangeConfiguration((event) => event.affectsConfiguration('redisLua.servers') && targets.reload()),
    onDidGrantWorkspaceTrust(() => targets.reload()),
    onDidCloseTextDocument(({ isUntitled, uri }) => isUntitled && remembered.forget(uri.toString())),
  );
  return { context, language, servers, targets, remembered, panel };
}
