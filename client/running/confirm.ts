import { UserError } from '../../core/user-error';
import { needsReplace } from '../../runner/target';
import type { Inputs } from '../inputs/inputs';
import { ask, confirm } from '../messages';
import type { EntryPoint } from '../scripts/entry-point';
import { type Destination, describeDestination } from '../targets/destination';
import { describeInputs, writeQuestion } from './write-question';

/** Asks before a run that may write. It gives the chosen destination, its dry run, or nothing after a no. */
export async function confirmRun(
  { title, callee }: EntryPoint,
  inputs: Inputs,
  chosen: Destination,
): Promise<Destination | undefined> {
  if (chosen.kind !== 'live') return chosen;
  const { mayWrite } = await import('../../runner/live/may-write');
  const asked = writeQuestion(title, callee, !callee.script || mayWrite(callee.script), chosen);
  if (!asked) return chosen;
  const answer = await ask(asked.question, asked.detail + describeInputs(inputs), ...Object.keys(asked.answers));
  return answer === undefined ? undefined : asked.answers[answer];
}

/** Whether a change other than a run may go ahead. `action` is such as `Flush the script cache`. */
export async function confirmChange(destination: Destination, action: string, detail: string): Promise<boolean> {
  if (destination.kind === 'embedded') return true;
  const { name, writes } = destination.server;
  if (destination.kind === 'dry-run') throw new UserError(`A dry run changes nothing. Select ${name} itself for this.`);
  if (writes === 'never') throw new UserError(`The server ${name} is marked read-only.`);
  return (
    writes === 'allow' || confirm(`${action} on ${describeDestination(destination)}?`, detail, action.split(' ')[0])
  );
}

/** Does a job that may load a library. Where that would drop live functions, it asks, and gives nothing after a no. */
export async function confirmingReplace<Result>(
  destination: Destination,
  job: (replace: boolean) => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await job(false);
  } catch (error) {
    if (!needsReplace(error)) throw error;
    const question = `Replace the library on ${describeDestination(destination)}?`;
    const detail = `${error.loss} Clients that call a dropped function will get an error.`;
    return (await confirm(question, detail, 'Replace')) ? job(true) : undefined;
  }
}
