import { randomUUID } from 'node:crypto';
import { UserError } from '../../core/user-error';
import type { ChosenRun } from '../../debugger/main';
import { encodeInputs, NO_INPUTS } from '../inputs/inputs';
import { readAgain } from '../scripts/choose';
import type { EntryPoint } from '../scripts/entry-point';
import type { Workbench } from '../workbench';

/** A debug configuration is JSON, so it names its script by an id. */
const choices = new Map<string, { entryPoint: EntryPoint; replay?: ChosenRun }>();
/** Only the last replay is kept, as it holds a copy of the keys. */
let lastReplayId = '';

export function rememberChoice(entryPoint: EntryPoint, replay?: ChosenRun): string {
  const id = replay ? randomUUID() : entryPoint.id;
  if (replay) {
    choices.delete(lastReplayId);
    lastReplayId = id;
  }
  choices.set(id, { entryPoint, replay });
  return id;
}

/**
 * What a session runs, also at a restart. The script is as it is shown. The inputs and keys are those of the replayed
 * run, or else those that Run would use now.
 */
export async function chosenRun(workbench: Workbench, id: string, onServerData: boolean): Promise<ChosenRun> {
  const { remembered, targets } = workbench;
  const choice = choices.get(id);
  const entryPoint = choice && (await readAgain(workbench, choice.entryPoint));
  const script = entryPoint?.callee.script;
  if (!entryPoint || !script) throw new UserError('the script of this session is not known any more');
  const callee = { ...entryPoint.callee, script };
  if (choice.replay) return { ...choice.replay, request: { ...choice.replay.request, callee } };
  const { keys, args, setup } = encodeInputs(remembered.last(entryPoint) ?? NO_INPUTS);
  const request = { callee, keys, args, serverKind: entryPoint.serverKind };
  // Setup would hide what a server's data does.
  if (onServerData) return { request };
  return { request: { ...request, setup }, keys: await (await targets.startedEngine)?.copyKeys() };
}
