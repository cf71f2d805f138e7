import * as vscode from 'vscode';
import { isError } from '../../core/reply';
import { succeeded } from '../../runner/replies';
import { plainText } from '../display';
import { ask, confirm, inform, withProgress } from '../messages';
import { describeDestination, destinationName } from '../targets/destination';
import type { RunningScript, Targets } from '../targets/targets';

const KILL_WARNING =
  'It stops whichever script the server is running, even that of another client, unless the script has written.';

/** Whether a script was running. */
async function kill(script: RunningScript): Promise<boolean> {
  const reply = await withProgress('Waiting for the server to take SCRIPT KILL', script.kill());
  if (isError(reply) && reply.text.startsWith('NOTBUSY')) return false;
  succeeded(reply);
  return true;
}

/** What Cancel does in a live run. It gives true where the user only wants to stop waiting. */
export async function offerKill(targets: Targets, script: RunningScript): Promise<boolean> {
  const question = `Send SCRIPT KILL to ${describeDestination(script.destination)}?`;
  const detail = `${KILL_WARNING} If you only stop waiting, the script goes on.`;
  const answer = await ask(question, detail, 'Stop Waiting', 'Kill Script');
  // The script may have ended while the question was open, and another client's may be running.
  if (!targets.running.has(script)) return false;
  if (answer === 'Kill Script') await kill(script);
  return answer === 'Stop Waiting';
}

/** What this window runs or, if it runs nothing, the servers that may be busy with a script that we do not wait for. */
function candidates(targets: Targets): RunningScript[] {
  if (targets.running.size > 0) return [...targets.running];
  const suspects = [targets.abandoned, targets.current].flatMap((at) =>
    at && at.kind !== 'embedded' ? at.server.name : [],
  );
  return targets
    .all()
    .filter((destination) => destination.kind === 'live' && suspects.includes(destination.server.name))
    .map((destination) => ({
      title: 'the running script',
      destination,
      kill: async () => (await targets.openQuietly(destination)).kill(),
    }));
}

/** Stops a running script where it runs. That need not be the selected target, which may have changed since. */
export async function killScript({ targets }: { targets: Targets }): Promise<void> {
  const choices = candidates(targets).map((script) => ({
    label: plainText(destinationName(script.destination)),
    description: plainText(script.title),
    script,
    isOurs: targets.running.has(script),
  }));
  if (choices.length === 0) {
    return inform('This window is running no script. To stop one on a server, select that server first.');
  }
  const choice =
    choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, { placeHolder: 'Which script?' });
  if (!choice) return;
  const { script, isOurs } = choice;
  const { title, destination } = script;
  const place = describeDestination(destination);
  // Also on a read-only server: a kill changes no data, and a read-only run can hang a server too.
  if (destination.kind === 'live' && !(await confirm(`Kill ${title} on ${place}?`, KILL_WARNING, 'Kill'))) return;
  if (isOurs && !targets.running.has(script)) return inform(`${title} has already ended.`);
  const wasRunning = await kill(script);
  if (!isOurs && targets.abandoned && destinationName(targets.abandoned) === destinationName(destination)) {
    targets.abandoned = undefined;
  }
  if (destination.kind === 'dry-run') inform(`Stopped the dry run of ${title}.`);
  else inform(wasRunning ? `Stopped ${title} on ${place}.` : `No script is running on ${place}.`);
}
