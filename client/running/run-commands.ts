import * as vscode from 'vscode';
import { sha1 } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import { isLibrary } from '../../core/script/shebang';
import { isUserError, UserError } from '../../core/user-error';
import { fieldsOf, succeeded } from '../../runner/replies';
import { plainText } from '../display';
import { callOf, chooseEntryPoint, entryPointsOf, findAgain, type ScriptArgument } from '../scripts/choose';
import { type EntryPoint, UNKNOWN_SIGNATURE } from '../scripts/entry-point';
import { findBySha, findFunction, scriptAtCursor } from '../scripts/find';
import { describeDestination } from '../targets/destination';
import { runCase } from '../testing/case-commands';
import { chooseCase, isAboutCase } from '../testing/choose-case';
import type { Workbench } from '../workbench';
import { type RunOptions, run } from './execute';

export async function runScript(workbench: Workbench, argument: ScriptArgument, options?: RunOptions): Promise<void> {
  const { panel, lastStarted } = workbench;
  // An open form may belong to a real run, which Profile Script must never start.
  const form = options?.showsProfile ? undefined : panel.waitingForm;
  // In the panel, the run key submits the form, or repeats the run that is shown.
  if (!argument && form?.isActive) return form.scriptId && !options?.changeInputs ? panel.submitForm() : undefined;
  if (!argument && panel.isPageActive && lastStarted) return runAgain(workbench, options);
  if (isAboutCase(argument)) {
    const chosen = await chooseCase(argument);
    return chosen && runCase(workbench, chosen, options?.showsProfile);
  }
  const entryPoint = await chooseEntryPoint(workbench, argument);
  if (entryPoint) await run(workbench, entryPoint, { ...options, call: callOf(argument) });
}

export async function runAgain(workbench: Workbench, given?: RunOptions): Promise<void> {
  if (!workbench.lastStarted) throw new UserError('No script has run yet.');
  const { entryPoint, savedCase, showsProfile } = workbench.lastStarted;
  // A profile is repeated as one, so that a dry run does not turn into a real one.
  const options = { showsProfile, ...given };
  if (savedCase && !options.changeInputs) return runScript(workbench, savedCase, options);
  const found = await findAgain(workbench, entryPoint);
  if (found) await run(workbench, found, options);
}

async function askSha(workbench: Workbench): Promise<string | undefined> {
  const [suggested] = [await scriptAtCursor(workbench), workbench.lastLoaded].filter(
    (at) => at && !isLibrary(at.script.bytes),
  );
  return vscode.window.showInputBox({
    prompt: plainText(`The SHA1 to run on ${describeDestination(workbench.targets.current)}`),
    value: suggested && sha1(suggested.script.bytes),
    ignoreFocusOut: true,
    validateInput: (text) => (/^[0-9a-f]{40}$/i.test(text.trim()) ? undefined : 'A SHA1 is 40 hexadecimal digits.'),
  });
}

/** If a script of the workspace has the SHA, we use its inputs and lines, and send it to a target that lacks it. */
export async function runBySha(workbench: Workbench, given?: { sha?: string }): Promise<void> {
  const sha = (given?.sha ?? (await askSha(workbench)))?.trim().toLowerCase();
  if (!sha) return;
  const known = await findBySha(workbench, [sha]);
  const [source] = known ? await entryPointsOf(known) : [];
  const entryPoint: EntryPoint = source
    ? { ...source, title: `${source.title} by SHA`, callee: { kind: 'sha', sha, script: known?.script } }
    : { id: `sha:${sha}`, title: sha, callee: { kind: 'sha', sha }, signature: UNKNOWN_SIGNATURE };
  await run(workbench, entryPoint);
}

/** FCALL of a function that the target has, with no library loaded first. */
export async function callFunction(workbench: Workbench): Promise<void> {
  const destination = workbench.targets.current;
  if (destination.kind === 'dry-run') throw new UserError("A dry run needs the library's file: use Run Script in it.");
  const target = await workbench.targets.open(destination);
  const libraries = succeeded(await target.send(['FUNCTION', 'LIST'])) as Reply[];
  const choices = libraries
    .map(fieldsOf)
    .flatMap(({ library_name, functions }) =>
      (functions as Reply[]).map((entry) => ({ label: `${fieldsOf(entry).name}`, description: `${library_name}` })),
    );
  if (choices.length === 0) {
    throw new UserError(
      `There is no function on ${describeDestination(destination)}. Load a library with Load Script.`,
    );
  }
  const name = (await vscode.window.showQuickPick(choices, { placeHolder: 'Which function?' }))?.label;
  if (!name) return;
  // The target's version may differ from ours, so ours only names the inputs.
  const ours = await findFunction(workbench, name).catch((error) =>
    isUserError(error) ? undefined : Promise.reject(error),
  );
  const { id = `function:${name}`, signature = UNKNOWN_SIGNATURE } = ours ?? {};
  await run(workbench, { id, title: name, callee: { kind: 'function', name }, signature });
}
