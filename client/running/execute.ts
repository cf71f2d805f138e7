import { isUserError } from '../../core/user-error';
import { MAX_TIMEOUT_MS, type RunRequest, type RunResult, type Target } from '../../runner/target';
import type { CallValues } from '../../server/protocol';
import { askInputs, readyInputs, withCallNames } from '../inputs/ask';
import { type Inputs, SETUP_FIELD } from '../inputs/inputs';
import { reportErrors, withProgress } from '../messages';
import { showNoResult, showResult } from '../result/result-page';
import { readAgain } from '../scripts/choose';
import type { EntryPoint } from '../scripts/entry-point';
import { type Destination, describeDestination, destinationName } from '../targets/destination';
import type { RunningScript, Targets } from '../targets/targets';
import type { Workbench } from '../workbench';
import { confirmingReplace, confirmRun } from './confirm';
import { offerKill } from './kill';
import { buildRequest } from './run';
import { configuredTimeout } from './timeout';

export interface RunOptions {
  /** Shows the form even where inputs are remembered. */
  changeInputs?: boolean;
  /** Shows the cost of each line. A live server cannot tell that, so it gets a dry run. */
  showsProfile?: boolean;
  /** The host program's call that the inputs start from. */
  call?: CallValues;
}

/** Gets the inputs, asks the write question, runs, and shows the result. */
export async function run(workbench: Workbench, entryPoint: EntryPoint, options: RunOptions = {}): Promise<void> {
  const { targets, panel } = workbench;
  // What is typed in this script's open form counts, and not the inputs of its last run.
  const usesOpenForm = !options.changeInputs && !options.showsProfile && !options.call;
  if (usesOpenForm && panel.waitingForm?.scriptId === entryPoint.id) return panel.submitForm();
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
  const ready = options.changeInputs ? undefined : await readyInputs(workbench, entryPoint, options.call);
  if (ready) workbench.panel.cancelForm();
  let inputs = ready ?? (await askInputs(workbench, entryPoint, { call: options.call }));
  while (inputs) {
    try {
      // The form is not modal, so the script may have changed meanwhile.
      return await runWith(
        workbench,
        inputs === ready ? entryPoint : await readAgain(workbench, entryPoint),
        inputs,
        options,
      );
    } catch (error) {
      if (!isUserError(error) || error.location?.file !== SETUP_FIELD) throw error;
      inputs = await askInputs(workbench, entryPoint, { problem: error });
    }
  }
}

async function runWith(
  workbench: Workbench,
  entryPoint: EntryPoint,
  inputs: Inputs,
  { showsProfile, call }: RunOptions,
): Promise<void> {
  const { targets } = workbench;
  const { current } = targets;
  const chosen: Destination = showsProfile && current.kind === 'live' ? { ...current, kind: 'dry-run' } : current;
  const destination = await confirmRun(entryPoint, inputs, chosen);
  if (!destination) return;
  workbench.lastStarted = { entryPoint, showsProfile };
  const request = buildRequest(entryPoint, inputs, destination);
  const opening = targets.open(destination);
  const script = { title: entryPoint.title, destination, kill: async () => (await opening).kill() };
  const sent = await confirmingReplace(destination, async (replace) => ({
    result: await targets.whileRunning(script, async () =>
      send(targets, await opening, script, { ...request, replace }),
    ),
  }));
  if (!sent) return;
  const { result } = sent;
  if (result)
    return showResult(workbench, {
      entryPoint: await withCallNames(workbench, entryPoint, call),
      inputs,
      destination,
      request,
      result,
      finishedAt: Date.now(),
      showsProfile,
    });
  const place = describeDestination(destination);
  showNoResult(
    workbench,
    'Stopped waiting',
    `${script.title} may still be running on ${place}. Kill Running Script stops it, unless it has written.`,
  );
}

/** It gives nothing where the user stops waiting for a live server. */
async function send(
  targets: Targets,
  target: Target,
  script: RunningScript,
  request: RunRequest,
): Promise<RunResult | undefined> {
  const { title, destination } = script;
  const isLive = destination.kind === 'live';
  let isAbandoned = false;
  // A live server goes on whatever we do, so we wait for it until the user says otherwise.
  const running = target
    .run({ ...request, timeoutMs: isLive ? MAX_TIMEOUT_MS : configuredTimeout() })
    .catch((error) => (isAbandoned ? undefined : Promise.reject(error)));
  const cancelLiveRun = async (): Promise<void> => {
    isAbandoned = await offerKill(targets, script);
    if (!isAbandoned) return;
    targets.abandoned = destination;
    targets.disconnect(destination);
  };
  const cancel = isLive ? () => reportErrors(cancelLiveRun) : script.kill;
  return withProgress(`Running ${title} on ${destinationName(destination)}`, running, cancel);
}
