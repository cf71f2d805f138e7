import path from 'node:path';
import * as vscode from 'vscode';
import type { Environment } from '../../debugger/main';
import { currentEditor, fileOf, readShownText, uriOf } from '../documents';
import { askInputs, obtainInputs } from '../inputs/ask';
import { reportErrors } from '../messages';
import type { RunOptions } from '../running/execute';
import { chooseEntryPoint, type ScriptArgument } from '../scripts/choose';
import { requireTrust } from '../targets/server-store';
import { completeStep } from '../walkthrough';
import type { Workbench } from '../workbench';
import { chosenRun, remember } from './chosen-run';
import { showInlineValues } from './inline-values';

const TYPE = 'redis-lua';
/** The reply is shown in the console, so each session opens it. */
const LAUNCH = { type: TYPE, request: 'launch', internalConsoleOptions: 'openOnSessionStart' };

/** Chooses a script, its inputs and its target as Run does. It gives nothing where the user cancels. */
async function configure(
  workbench: Workbench,
  argument: ScriptArgument,
  { changeInputs }: RunOptions = {},
): Promise<vscode.DebugConfiguration | undefined> {
  const { current } = workbench.targets;
  const target = current.kind === 'embedded' ? undefined : current.server.name;
  if (argument && 'caseName' in argument && argument.caseName !== undefined) {
    const program = fileOf(vscode.Uri.parse(argument.uri));
    return { ...LAUNCH, name: argument.caseName, program, case: argument.caseName };
  }
  const entryPoint = await chooseEntryPoint(workbench, argument);
  const inputs =
    entryPoint && (await (changeInputs ? askInputs : obtainInputs)(workbench, entryPoint, { verb: 'Debug' }));
  workbench.panel.dropForm();
  if (!inputs) return undefined;
  const program = entryPoint.callee.script?.file;
  return { ...LAUNCH, name: entryPoint.title, program, target, chosen: remember(entryPoint) };
}

export async function debugScript(workbench: Workbench, argument: ScriptArgument, options?: RunOptions): Promise<void> {
  const configuration = await configure(workbench, argument, options);
  if (!configuration) return;
  const folder = vscode.workspace.getWorkspaceFolder(uriOf(configuration.program));
  // Scripts are debugged as they are shown, so nothing needs saving.
  await vscode.debug.startDebugging(folder, configuration, { suppressSaveBeforeStart: true });
}

function configurationProvider(workbench: Workbench): vscode.DebugConfigurationProvider {
  return {
    /** With no launch.json, F5 gives an empty configuration. */
    resolveDebugConfiguration(_folder, given) {
      return given.type ? given : { ...given, ...LAUNCH, name: 'Redis script', askInputs: true };
    },
    async resolveDebugConfigurationWithSubstitutedVariables(folder, given) {
      const { askInputs: asks, program, ...rest } = given;
      const cwd = given.cwd ? path.resolve(folder?.uri.fsPath ?? '', given.cwd) : folder?.uri.fsPath;
      if (!asks || given.request !== 'launch' || given.case) return { ...given, cwd };
      const uri = program ? vscode.Uri.file(path.resolve(cwd ?? '', program)) : currentEditor()?.document.uri;
      let chosen: vscode.DebugConfiguration | undefined;
      await reportErrors(async () => {
        chosen = await configure(workbench, uri && { uri: uri.toString(), functionName: given.function });
      });
      return chosen && { ...rest, ...chosen, cwd, ...((given.url || given.target) && { target: given.target }) };
    },
  };
}

/** The adapter runs in this process, so it can be handed unsaved text and passwords, which no DAP message holds. */
function environmentOf(workbench: Workbench, { configuration }: vscode.DebugSession): Environment {
  const { servers } = workbench;
  const { chosen, url, target } = configuration;
  return {
    read: readShownText,
    savedServer: (name) => servers.addressWithPasswords(servers.named(name)),
    checkLiveAllowed: requireTrust,
    chosenRun: chosen && (() => chosenRun(workbench, chosen, Boolean(url || target))),
  };
}

export function registerDebugger(workbench: Workbench): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider(TYPE, configurationProvider(workbench)),
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      async createDebugAdapterDescriptor(session) {
        workbench.debuggedSinceRun = session.name;
        const { createSession } = await import('../../debugger/main');
        return new vscode.DebugAdapterInlineImplementation(createSession(environmentOf(workbench, session)));
      },
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(TYPE, {
      createDebugAdapterTracker: () => ({
        onDidSendMessage: ({ event }) => event === 'stopped' && completeStep('debug'),
      }),
    }),
    showInlineValues(TYPE),
  );
}
