import path from 'node:path';
import * as vscode from 'vscode';
import { toText } from '../../core/bytes';
import { UserError } from '../../core/user-error';
import type { ScriptReference } from '../../server/protocol';
import { plainText } from '../display';
import { fileOf, showLocation } from '../documents';
import { NO_INPUTS } from '../inputs/inputs';
import { withProgress } from '../messages';
import { showResult } from '../result/result-page';
import { configuredTimeout } from '../running/timeout';
import { chooseScript, entryPointsOf, type ScriptArgument } from '../scripts/choose';
import { scriptAtCursor } from '../scripts/find';
import { EMBEDDED } from '../targets/destination';
import type { Workbench } from '../workbench';

/** Asks for one of a script's cases, and hands it to Run Script or Debug Script. */
export async function pickCase(workbench: Workbench, argument: ScriptArgument, command: string): Promise<void> {
  const script = await chooseScript(workbench, argument);
  if (!script) return;
  const { file } = script.script;
  const functionName = argument && 'functionName' in argument ? argument.functionName : undefined;
  const names = (await import('./saved-cases')).caseNames(file, functionName);
  if (names.length === 0) throw new UserError(`${script.title} has no cases. Run it, and choose Save as Case.`);
  const choices = names.map((name) => ({ label: plainText(name), name }));
  const choice =
    choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, { placeHolder: 'Which case?' });
  if (choice)
    await vscode.commands.executeCommand(command, { uri: vscode.Uri.file(file).toString(), caseName: choice.name });
}

/** Runs a case as saved input, on a fresh engine whatever the target is, and shows its last call. */
export async function runCase(workbench: Workbench, uri: string, caseName: string): Promise<void> {
  const savedCase: ScriptReference = { uri, caseName };
  const { requestOfCase } = await import('./saved-cases');
  const request = { ...requestOfCase(fileOf(vscode.Uri.parse(uri)), caseName), trace: true, saveable: true };
  const { callee } = request;
  const engine = new (await import('../../runner/embedded/embedded-target')).EmbeddedTarget();
  const running = engine.run({ ...request, timeoutMs: configuredTimeout() }).finally(() => engine.close());
  const result = await withProgress(`Running the case "${caseName}"`, running, () => engine.kill());
  const calls = result.earlier ? `This is the last of its ${result.earlier.length + 1} calls. ` : '';
  result.notes.push(`The case "${caseName}" ran on a fresh engine. ${calls}The Testing view checks what it expects.`);
  const { file } = callee.script;
  const entryPoints = await entryPointsOf({ id: file, title: path.basename(file), script: callee.script });
  const entryPoint =
    entryPoints.find(({ id }) => callee.kind === 'function' && id.endsWith(`#${toText(callee.name)}`)) ??
    entryPoints[0];
  workbench.panel.cancelForm();
  showResult(workbench, {
    entryPoint,
    inputs: NO_INPUTS,
    destination: EMBEDDED,
    request,
    result,
    finishedAt: Date.now(),
    savedCase,
  });
}

/** From the palette, it must be clear which run is meant. */
export async function saveAsCase(workbench: Workbench, { fromResult = false } = {}): Promise<void> {
  const { lastRun, debuggedSinceRun, panel } = workbench;
  if (!fromResult && !panel.isPageActive) {
    if (debuggedSinceRun) {
      throw new UserError(`A debug session cannot be saved as a case. Run ${debuggedSinceRun}, and save that run.`);
    }
    const shown = await scriptAtCursor(workbench);
    const ran = lastRun?.entryPoint;
    const isPart = ran?.callee.script?.sources.some((source) => source.path === shown?.id);
    if (shown && ran && !isPart && !`${ran.id}#`.startsWith(`${shown.id}#`)) {
      throw new UserError(`The last run was of ${ran.title}. Run ${shown.title} first, to save a case for it.`);
    }
  }
  if (!lastRun) throw new UserError('There is no result to save. Run a script first.');
  const saved = await (await import('./save-as-case')).saveRun(lastRun);
  if (saved) await showLocation(saved);
}
