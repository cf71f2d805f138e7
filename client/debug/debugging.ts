import path from 'node:path';
import * as vscode from 'vscode';
import { UserError } from '../../core/user-error';
import type { DapSession, Environment } from '../../debugger/main';
import { fileOf, readShownText, uriOf } from '../documents';
import { askInputs, obtainInputs } from '../inputs/ask';
import { reportErrors } from '../messages';
import type { RunOptions } from '../running/execute';
import type { Run } from '../running/run';
import { callOf, chooseEntryPoint, referenceAt, type ScriptArgument, toReference } from '../scripts/choose';
import { requireTrust } from '../targets/server-store';
import { chooseCase, isAboutCase } from '../testing/choose-case';
import { completeStep } from '../walkthrough';
import type { Workbench } from '../workbench';
import { chosenRun, rememberChoice } from './chosen-run';
import { showInlineValues } from './inline-values';

const TYPE = 'redis-lua';
/**
 * F5 picks a debugger by the file's language alone, and most Lua and YAML is not ours. So the languages belong to this
 * second type, which package.json turns on only while the active file is ours. It hands over to the real one.
 */
const F5_TYPE = 'redis-lua-file';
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
  if (isAboutCase(argument)) {
    const chosen = await chooseCase(argument);
    return (
      chosen && {
        ...LAUNCH,
        name: chosen.caseName,
        program: fileOf(vscode.Uri.parse(chosen.uri)),
        case: chosen.caseName,
      }
    );
  }
  const entryPoint = await chooseEntryPoint(workbench, argument);
  const inputs =
    entryPoint &&
    (await (changeInputs ? askInputs : obtainInputs)(workbench, entryPoint, { verb: 'Debug', call: callOf(argument) }));
  workbench.panel.dropForm();
  if (!inputs) return undefined;
  const program = entryPoint.callee.script?.file;
  return { ...LAUNCH, name: entryPoint.title, program, target, chosen: rememberChoice(entryPoint) };
}

async function start(configuration: vscode.DebugConfiguration): Promise<void> {
  const folder = vscode.workspace.getWorkspaceFolder(uriOf(configuration.program));
  // Scripts are debugged as they are shown, so nothing needs saving.
  await vscode.debug.startDebugging(folder, configuration, { suppressSaveBeforeStart: true });
}

export async function debugScript(workbench: Workbench, argument: ScriptArgument, options?: RunOptions): Promise<void> {
  const { panel, lastRun } = workbench;
  if (!argument && !options?.changeInputs && panel.isPageActive && lastRun) return debugRun(workbench, lastRun);
  const configuration = await configure(workbench, argument, options);
  if (configuration) await start(configuration);
}

/** Replays a run from the keys and the clock that it began with. A live run can only start from the server's keys now. */
export async function debugRun(workbench: Workbench, run: Run): Promise<void> {
  const { entryPoint, destination, request, result, savedCase } = run;
  if (savedCase) return debugScript(workbench, savedCase);
  const program = entryPoint.callee.script?.file;
  if (!program) throw new UserError(`The source of ${entryPoint.title} is not known here.`);
  const replay =
    destination.kind === 'live' ? undefined : await (await workbench.targets.open(destination)).replay?.(result);
  const target = destination.kind === 'embedded' ? undefined : destination.server.name;
  await start({
    ...LAUNCH,
    name: entryPoint.title,
    program,
    target,
    chosen: rememberChoice(entryPoint, replay ?? { request }),
  });
}

/** With no launch.json, F5 gives an empty configuration. */
function fillEmptyConfiguration(_folder: unknown, given: vscode.DebugConfiguration): vscode.DebugConfiguration {
  return given.type === TYPE ? given : { ...given, ...LAUNCH, name: 'Redis script', askInputs: true };
}

function configurationProvider(workbench: Workbench): vscode.DebugConfigurationProvider {
  return {
    resolveDebugConfiguration: fillEmptyConfiguration,
    async resolveDebugConfigurationWithSubstitutedVariables(folder, given) {
      const { askInputs: asks, program, ...rest } = given;
      const cwd = given.cwd ? path.resolve(folder?.uri.fsPath ?? '', given.cwd) : folder?.uri.fsPath;
      if (!asks || given.request !== 'launch' || given.case) return { ...given, cwd };
      let chosen: vscode.DebugConfiguration | undefined;
      await reportErrors(async () => {
        const reference = program ? await referenceAt(path.resolve(cwd ?? '', program)) : toReference(undefined);
        chosen = await configure(workbench, { ...reference, functionName: given.function });
      });
      // The chosen script holds the function, and the adapter refuses a field that it does not use.
      return (
        chosen && {
          ...rest,
          function: undefined,
          ...chosen,
          cwd,
          ...((given.url || given.target) && { target: given.target }),
        }
      );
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

const adapters = new WeakMap<vscode.DebugSession, DapSession>();

/** The adapter of the debug session that has the focus, if that is one of ours. */
export function activeAdapter(): DapSession | undefined {
  const session = vscode.debug.activeDebugSession;
  return session && adapters.get(session);
}

export function registerDebugger(workbench: Workbench): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider(TYPE, configurationProvider(workbench)),
    vscode.debug.registerDebugConfigurationProvider(F5_TYPE, { resolveDebugConfiguration: fillEmptyConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      async createDebugAdapterDescriptor(session) {
        workbench.debuggedSinceRun = session.name;
        const { createSession } = await import('../../debugger/main');
        const adapter = createSession(environmentOf(workbench, session));
        adapters.set(session, adapter);
        return new vscode.DebugAdapterInlineImplementation(adapter);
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
