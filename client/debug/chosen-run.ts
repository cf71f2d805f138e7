import { UserError } from '../../core/user-error';
import type { ChosenRun } from '../../debugger/main';
import { encodeInputs, NO_INPUTS } from '../inputs/inputs';
import { refresh } from '../scripts/choose';
import type { Runnable } from '../scripts/entry-point';
import type { Workbench } from '../workbench';

/** A debug configuration is JSON, so it names its script by id. */
const runnables = new Map<string, Runnable>();

export function remember(runnable: Runnable): string {
  runnables.set(runnable.id, runnable);
  return runnable.id;
}

/** What Run would do now, also at a restart: the script as it is shown, its last inputs, and the engine's keys. */
export async function chosenRun(
  { remembered, targets }: Workbench,
  id: string,
  onServerData: boolean,
): Promise<ChosenRun> {
  const known = runnables.get(id);
  const runnable = known && (await refresh(known));
  const script = runnable?.callee.script;
  if (!runnable || !script) throw new UserError('the script of this session is not known any more');
  const { keys, args, setup } = encodeInputs(remembered.last(runnable) ?? NO_INPUTS);
  const request = { callee: { ...runnable.callee, script }, keys, args, flavor: runnable.flavor };
  // Setup would hide what a server's data does.
  if (onServerData) return { requests: [request] };
  const engine = await targets.startedEngine;
  const copied = engine && (await (await import('./engine-keys')).copyKeys(engine));
  return { requests: [{ ...request, setup }], keys: copied };
}
