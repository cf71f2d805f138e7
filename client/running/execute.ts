import { toText } from '../../core/bytes';
import { isError } from '../../core/reply';
import { isUserError, UserError } from '../../core/user-error';
import { MAX_TIMEOUT_MS, type RunRequest, type RunResult, type Target } from '../../runner/target';
import { askInputs } from '../inputs/ask';
import { type Inputs, SETUP_FIELD } from '../inputs/inputs';
import { ask, reportErrors, withProgress } from '../messages';
import { showResult } from '../result/result-page';
import { readAgain } from '../scripts/choose';
import type { EntryPoint } from '../scripts/entry-point';
import { type Destination, describeDestination, destinationId, destinationName } from '../targets/destination';
import type { Targets } from '../targets/targets';
import type { Workbench } from '../workbench';
import { confirmRun } from './confirm';
import { buildRequest } from './run';
import { configuredTimeout } from './timeout';

export interface RunOptions {
  /** Shows the form even where inputs are remembered. */
  changeInputs?: boolean;
}

export const KILL_WARNING =
  'It stops whichever script the server is running, even that of another client, unless the script has written.';

/** Gets the inputs, asks the write question, runs, and shows the result. */
export async function run(workbench: Workbench, entryPoint: EntryPoint, options: RunOptions = {}): Promise<void> {
  const { targets, panel } = workbench;
  // The engine's thread starts while the user fills in the form.
  if (targets.current.kind === 'embedded') targets.engine();
  try {
    await runWithForm(workbench, entryPoint, options);
  } finally {
    panel.dropForm();
  }
}

/** A setup command that fails brings the form back. */
async function runWithForm(workbench: Workbench, entryPoint: EntryPoint, options: RunOptions): Promise<void> {
  const ready = options.changeInputs ? undefined : workbench.remembered.reusable(entryPoint);
  if (ready) workbench.panel.cancelForm();
  let inputs = ready ?? (await askInputs(workbench, entryPoint));
  while (inputs) {
    try {
      // The form is not modal, so the script may have changed meanwhile.
      return await runWith(workbench, inputs === ready ? entryPoint : await readAgain(entryPoint), inputs);
    } catch (error) {
      if (!isUserError(error) || error.location?.file !== SETUP_FIELD) throw error;
      inputs = await askInputs(workbench, entryPoint, { problem: error });
    }
  }
}

async function runWith(workbench: Workbench, entryPoint: EntryPoint, inputs: Inputs): Promise<void> {
  const destination = await confirmRun(entryPoint, inputs, workbench.targets.current);
  if (!destination) return;
  const { targets } = workbench;
  const request = buildRequest(entryPoint, inputs, destination);
  const opening = targets.open(destination);
  targets.busy.add(destinationId(destination));
  try {
    const result = await send(targets, await opening, destination, entryPoint.title, request);
    showResult(workbench, { entryPoint, inputs, destination, request, result, finishedAt: Date.now() });
  } finally {
    targets.busy.delete(destinationId(destination));
    targets.dataChanged.fire();
  }
}

async function send(
  targets: Targets,
  target: Target,
  destination: Destination,
  title: string,
  request: RunRequest,
): Promise<RunResult> {
  // A live server goes on whatever we do, so we wait for it until the user says otherwise.
  const timeoutMs = target.kind === 'live' ? MAX_TIMEOUT_MS : configuredTimeout();
  let over = false;
  const running = target.run({ ...request, timeoutMs }).finally(() => {
    over = true;
  });
  const stop = (): Promise<unknown> =>
    target.kind === 'live' ? reportErrors(() => offerKill(target, destination, targets, () => over)) : target.kill();
  return withProgress(`Running ${title} on ${destinationName(destination)}`, running, stop);
}

async function offerKill(
  target: Target,
  destination: Destination,
  targets: Targets,
  isOver: () => boolean,
): Promise<void> {
  const question = `Send SCRIPT KILL to ${describeDestination(destination)}?`;
  const detail = `${KILL_WARNING} If you only stop waiting, the script goes on.`;
  const answer = await ask(question, detail, 'Stop Waiting', 'Kill Script');
  // The script may have ended while the question was open, and another client's may be running.
  if (isOver()) return;
  if (answer === 'Stop Waiting') targets.disconnect(destination);
  if (answer !== 'Kill Script') return;
  const reply = await withProgress('Waiting for the server to take SCRIPT KILL', target.kill());
  if (isError(reply) && !reply.text.startsWith('NOTBUSY')) throw new UserError(toText(reply.text));
}
