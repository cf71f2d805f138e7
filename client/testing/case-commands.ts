import path from 'node:path';
import * as vscode from 'vscode';
import { toText } from '../../core/bytes';
import { UserError } from '../../core/user-error';
import { activeAdapter } from '../debug/debugging';
import { fileOf, readShownText, showLocation } from '../documents';
import { withCallNames } from '../inputs/ask';
import { NO_INPUTS } from '../inputs/inputs';
import { withProgress } from '../messages';
import { showResult } from '../result/result-page';
import { FULL_RESULT } from '../running/run';
import { configuredTimeout } from '../running/timeout';
import { chooseScript, entryPointsOf, type ScriptArgument, toReference } from '../scripts/choose';
import { scriptAtCursor } from '../scripts/find';
import { EMBEDDED } from '../targets/destination';
import type { Workbench } from '../workbench';
import { type CaseReference, chooseCase, isAboutCase, pickCase } from './choose-case';

/** Asks for one of the cases of a script or a case file, and hands it to Run Script or Debug Script. */
export async function useCase(workbench: Workbench, argument: ScriptArgument, command: string): Promise<void> {
  const chosen = await (isAboutCase(argument) ? chooseCase(argument) : chooseCaseOfScript(workbench, argument));
  if (chosen) await vscode.commands.executeCommand(command, chosen);
}

async function chooseCaseOfScript(workbench: Workbench, argument: ScriptArgument): Promise<CaseReference | undefined> {
  const script = await chooseScript(workbench, argument, { needsText: false });
  if (!script) return undefined;
  const { file } = script.script;
  const cases = (await import('./saved-cases')).casesOfScript(script.script, toReference(argument).functionName);
  if (cases.length === 0) throw new UserError(`${script.title} has no cases. Run it, and choose Save as Case.`);
  return pickCase(vscode.Uri.file(file).toString(), cases);
}

/** Runs a case as saved input, on a fresh engine whatever the target is, and shows its last call. */
export async function runCase(workbench: Workbench, savedCase: CaseReference, showsProfile?: boolean): Promise<void> {
  const { uri, caseName } = savedCase;
  const { requestOfCase } = await import('../../runner/cases/named-case');
  const request = {
    ...requestOfCase(fileOf(vscode.Uri.parse(uri)), caseName, { read: readShownText }),
    ...FULL_RESULT,
  };
  const { callee } = request;
  const engine = new (await import('../../runner/embedded/embedded-target')).EmbeddedTarget();
  const script = {
    title: `the case "${caseName}"`,
    destination: EMBEDDED,
    isOnOwnEngine: true,
    kill: () => engine.kill(),
  };
  const running = workbench.targets.whileRunning(script, () =>
    engine.run({ ...request, timeoutMs: configuredTimeout() }),
  );
  const result = await withProgress(`Running ${script.title}`, running, script.kill).finally(() => engine.close());
  const calls = result.earlier ? `This is the last of its ${result.earlier.length + 1} calls. ` : '';
  result.notes.push(`The case "${caseName}" ran on a fresh engine. ${calls}The Testing view checks what it expects.`);
  const { file } = callee.script;
  const entryPoints = await entryPointsOf({ id: file, title: path.basename(file), script: callee.script });
  const entryPoint =
    entryPoints.find(({ id }) => callee.kind === 'function' && id.endsWith(`#${toText(callee.name)}`)) ??
    entryPoints[0];
  const named = await withCallNames(workbench, entryPoint);
  workbench.panel.cancelForm();
  showResult(workbench, {
    entryPoint: named,
    inputs: NO_INPUTS,
    destination: EMBEDDED,
    request,
    result,
    finishedAt: Date.now(),
    savedCase,
    showsProfile,
  });
}

/** From the palette, it must be clear which run is meant. During a debug session, that is the paused call. */
export async function saveAsCase(workbench: Workbench, argument?: { fromResult?: boolean } | null): Promise<void> {
  // The debug toolbar passes null.
  const fromResult = argument?.fromResult;
  const { lastRun, debuggedSinceRun, panel } = workbench;
  const adapter = fromResult ? undefined : activeAdapter();
  if (!adapter && !fromResult && !panel.isPageActive) {
    if (debuggedSinceRun) {
      throw new UserError(
        `The debug session has ended. Save as Case works from a stop, or after you run ${debuggedSinceRun}.`,
      );
    }
    const shown = await scriptAtCursor(workbench);
    const ran = lastRun?.entryPoint;
    const isPart = ran?.callee.script?.sources.some((source) => source.path === shown?.id);
    if (shown && ran && !isPart && !`${ran.id}#`.startsWith(`${shown.id}#`)) {
      throw new UserError(`The last run was of ${ran.title}. Run ${shown.title} first, to save a case for it.`);
    }
  }
  const run = adapter ? await adapter.finishCall() : lastRun;
  if (!run) throw new UserError('There is no result to save. Run a script first.');
  const saved = await (await import('./save-as-case')).saveRun(run);
  if (saved) await showLocation(saved);
}
