import { UserError } from '../../core/user-error';
import type { ChosenRun } from '../../debugger/main';
import { encodeInputs, NO_INPUTS } from '../inputs/inputs';
import { readAgain } from '../scripts/choose';
import type { EntryPoint } from '../scripts/entry-point';
import type { Workbench } from '../workbench';

/** A debug configuration is JSON, so it names its script by id. */
const entryPoints = new Map<string, EntryPoint>();

export function remember(entryPoint: EntryPoint): string {
  entryPoints.set(entryPoint.id, entryPoint);
  return entryPoint.id;
}

/** What Run would do now, also at a restart: the script as it is shown, its last inputs, and the engine's keys. */
export async function chosenRun(workbench: Workbench, id: string, onServerData: boolean): Promise<ChosenRun> {
  const { remembered, targets } = workbench;
  const known = entryPoints.get(id);
  const entryPoint = known && (await readAgain(workbench, known));
  const script = entryPoint?.callee.script;
  if (!entryPoint || !script) throw new UserError('the script of this session is not known any more');
  const { keys, args, setup } = encodeInputs(remembered.last(entryPoint) ?? NO_INPUTS);
  const request = { callee: { ...entryPoint.callee, script }, keys, args, flavor: entryPoint.flavor };
  // Setup would hide what a server's data does.
  if (onServerData) return { request };
  return { request: { ...request, setup }, keys: await (await targets.startedEngine)?.copyKeys() };
}
