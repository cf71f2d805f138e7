import * as vscode from 'vscode';
import { sha1, toText } from '../../core/bytes';
import { isLibrary } from '../../core/script/shebang';
import { UserError } from '../../core/user-error';
import { succeeded } from '../../runner/replies';
import { plainText } from '../display';
import { inform, withProgress } from '../messages';
import { chooseScript, type ScriptArgument } from '../scripts/choose';
import { type Destination, describeDestination } from '../targets/destination';
import type { Workbench } from '../workbench';
import { confirmChange, confirmingReplace } from './confirm';

/** A dry run has no script cache of its own: questions about one go to its server. */
export function cacheOwner(destination: Destination): Destination {
  return destination.kind === 'dry-run' ? { ...destination, kind: 'live' } : destination;
}

export async function loadScript(workbench: Workbench, argument: ScriptArgument): Promise<void> {
  const chosen = await chooseScript(workbench, argument);
  if (!chosen) return;
  const { title, script } = chosen;
  const { targets } = workbench;
  const destination = targets.current;
  const library = isLibrary(script.bytes);
  // SCRIPT LOAD changes no data and no behaviour, so it needs no question.
  if (library || destination.kind === 'dry-run') {
    const detail = 'It replaces a library of the same name, for every client of this live server.';
    if (!(await confirmChange(destination, `Load ${title}`, detail))) return;
  }
  const target = await targets.open(destination);
  const reply = await confirmingReplace(destination, (replace) =>
    withProgress(`Loading ${title}`, target.load(script, replace)),
  );
  if (reply === undefined) return;
  const name = toText(`${succeeded(reply, script)}`);
  targets.dataChanged.fire();
  if (!library) workbench.lastLoaded = chosen;
  const message = `Loaded ${title} on ${describeDestination(destination)} as ${name}`;
  const answer = await vscode.window.showInformationMessage(
    plainText(message),
    ...(library ? ['Call Function'] : ['Run by SHA', 'Copy SHA']),
  );
  if (answer === 'Call Function') await vscode.commands.executeCommand('redisLua.callFunction');
  if (answer === 'Run by SHA') await vscode.commands.executeCommand('redisLua.runBySha', { sha: name });
  if (answer === 'Copy SHA') await vscode.env.clipboard.writeText(name);
}

async function chooseCacheable(
  workbench: Workbench,
  argument: ScriptArgument,
): Promise<{ title: string; sha: string } | undefined> {
  const chosen = await chooseScript(workbench, argument);
  if (chosen && isLibrary(chosen.script.bytes)) throw new UserError('A Function library has a name, and no SHA.');
  return chosen && { title: chosen.title, sha: sha1(chosen.script.bytes) };
}

export async function copySha(workbench: Workbench, argument: ScriptArgument): Promise<void> {
  const chosen = await chooseCacheable(workbench, argument);
  if (!chosen) return;
  await vscode.env.clipboard.writeText(chosen.sha);
  inform(`Copied ${chosen.sha}, the SHA of ${chosen.title}.`);
}

export async function scriptExists(workbench: Workbench, argument: ScriptArgument): Promise<void> {
  const { targets } = workbench;
  const chosen = await chooseCacheable(workbench, argument);
  if (!chosen) return;
  const destination = cacheOwner(targets.current);
  const target = await targets.open(destination);
  const [cached] = succeeded(await target.send(['SCRIPT', 'EXISTS', chosen.sha])) as number[];
  inform(
    `${chosen.title} is ${cached ? '' : 'not '}cached on ${describeDestination(destination)}. Its SHA is ${chosen.sha}.`,
  );
}

export async function flushScripts({ targets }: Workbench): Promise<void> {
  const destination = targets.current;
  const detail =
    'EVALSHA then fails with NOSCRIPT for every client of this live server, until it sends its scripts again.';
  if (!(await confirmChange(destination, 'Flush the script cache', detail))) return;
  succeeded(await (await targets.open(destination)).send(['SCRIPT', 'FLUSH']));
  targets.dataChanged.fire();
  inform(`Flushed the script cache on ${describeDestination(destination)}.`);
}
