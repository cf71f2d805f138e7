import * as vscode from 'vscode';
import { DEBUG_COMMAND, RUN_COMMAND } from '../server/protocol';
import { debugScript, registerDebugger } from './debug/debugging';
import { trackEditors } from './documents';
import { followFiles } from './inputs/follow-files';
import { offerMetaFile, registerMetaFile } from './language/meta-file';
import { reportErrors } from './messages';
import { closeRestoredPanels } from './panel/panel';
import { clearingResultOnFailure } from './result/result-page';
import { copySha, flushScripts, loadScript, scriptExists } from './running/cache-commands';
import { killScript } from './running/kill';
import { callFunction, runAgain, runBySha, runScript } from './running/run-commands';
import type { ScriptArgument } from './scripts/choose';
import { findScriptBySha } from './scripts/find';
import { addServer, editServer, removeServer, selectTarget, testServer } from './targets/server-commands';
import { saveAsCase, useCase } from './testing/case-commands';
import { watchCaseFiles } from './testing/tests';
import { copyKeyName, copyValue, deleteKey, openKey, resetEngine, runCommand } from './views/keyspace-commands';
import { showKeyspaceView } from './views/keyspace-view';
import { showScriptsView } from './views/scripts-view';
import { showStatusBar, showTargetsView } from './views/targets-view';
import { openSample, watchSample } from './walkthrough';
import { createWorkbench, type Workbench } from './workbench';

/** Each is `redisLua.NAME` in package.json. It gets its first argument, and a `UserError` is shown to the user. */
const COMMANDS: Record<string, (workbench: Workbench, argument: never) => unknown> = {
  runScript: clearingResultOnFailure(runScript),
  runWithInputs: clearingResultOnFailure((workbench, argument: ScriptArgument) =>
    runScript(workbench, argument, { changeInputs: true }),
  ),
  profileScript: clearingResultOnFailure((workbench, argument: ScriptArgument) =>
    runScript(workbench, argument, { showsProfile: true }),
  ),
  debugScript,
  debugWithInputs: (workbench, argument: ScriptArgument) => debugScript(workbench, argument, { changeInputs: true }),
  runAgain: clearingResultOnFailure(runAgain),
  runCase: (workbench, argument: ScriptArgument) => useCase(workbench, argument, RUN_COMMAND),
  debugCase: (workbench, argument: ScriptArgument) => useCase(workbench, argument, DEBUG_COMMAND),
  saveAsCase,
  showCoverage: async (_, file?: vscode.Uri) => (await import('./testing/show-lcov')).showLcov(file),
  runBySha: clearingResultOnFailure(runBySha),
  callFunction: clearingResultOnFailure(callFunction),
  loadScript,
  copySha,
  scriptExists,
  flushScripts,
  killScript,
  findScriptBySha,
  selectTarget,
  addServer,
  editServer,
  testServer,
  removeServer,
  runCommand: clearingResultOnFailure(runCommand),
  resetEngine,
  openKey,
  copyKeyName,
  copyValue,
  deleteKey,
  refreshKeyspace: ({ targets }) => targets.dataChanged.fire(),
  registerMetaFile,
  // Only for quick fixes, so package.json does not list it.
  saveFile: async (_, uri: string) => (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save(),
  openSample,
};

/** The features that last as long as the window. Each must be quick to start, and load heavy code with `import()`. */
const FEATURES: ((workbench: Workbench) => vscode.Disposable)[] = [
  trackEditors,
  followFiles,
  closeRestoredPanels,
  watchSample,
  showStatusBar,
  showTargetsView,
  showKeyspaceView,
  showScriptsView,
  offerMetaFile,
  watchCaseFiles,
  registerDebugger,
  ({ language }) => language.watchDocuments(),
];

let active: Workbench | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const workbench = createWorkbench(context);
  active = workbench;
  for (const [name, handler] of Object.entries(COMMANDS)) {
    const handle = (argument: never): Promise<void> => reportErrors(() => handler(workbench, argument));
    context.subscriptions.push(vscode.commands.registerCommand(`redisLua.${name}`, handle));
  }
  context.subscriptions.push(...FEATURES.map((start) => start(workbench)));
}

export async function deactivate(): Promise<void> {
  await active?.language.stop();
}
