import * as vscode from 'vscode';
import { RememberedInputs } from './inputs/remembered';
import { Language } from './language/language';
import { Panel } from './panel/panel';
import type { Run } from './running/run';
import type { DocumentScript } from './scripts/document-scripts';
import { ScriptIds } from './scripts/script-ids';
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
  scriptIds: ScriptIds;
  /** What Run Again repeats, whether it gave a result or not. */
  lastStarted?: Pick<Run, 'entryPoint' | 'savedCase' | 'showsProfile'>;
  /** Missing after a run that gave no result. */
  lastRun?: Run;
  /** The name of a debug session that started after the last run. */
  debuggedSinceRun?: string;
  /** What Profile Script has put beside the code. */
  profileMarks?: vscode.Disposable;
  lastLoaded?: DocumentScript;
}

/** It starts no process, thread or connection: each part does that when it is first used. */
export function createWorkbench(context: vscode.ExtensionContext): Workbench {
  const language = new Language();
  const servers = new ServerStore(context.secrets);
  const targets = new Targets(context.workspaceState, servers);
  const remembered = new RememberedInputs(context.workspaceState);
  const scriptIds = new ScriptIds(context.workspaceState, remembered);
  const panel = new Panel(vscode.Uri.joinPath(context.extensionUri, 'media'));
  const { onDidChangeConfiguration, onDidGrantWorkspaceTrust } = vscode.workspace;
  // Another window may have changed the selected server while this one was closed.
  targets.reload();
  context.subscriptions.push(
    targets,
    panel,
    onDidChangeConfiguration((event) => event.affectsConfiguration('redisLua.servers') && targets.reload()),
    onDidGrantWorkspaceTrust(() => targets.reload()),
  );
  return { context, language, servers, targets, remembered, scriptIds, panel };
}
