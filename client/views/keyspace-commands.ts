import * as vscode from 'vscode';
import { type Bytes, isText, toText } from '../../core/bytes';
import { showBytes, showWord } from '../../core/display';
import { readableReply } from '../../core/format-reply';
import { UserError } from '../../core/user-error';
import { succeeded } from '../../runner/replies';
import { parseSetupLine } from '../../runner/setup';
import { showText } from '../documents';
import { confirm, withProgress } from '../messages';
import { button, element } from '../panel/markup';
import { renderReply } from '../result/render-reply';
import { snapshotText } from '../result/result-text';
import { MAX_TEXT_ROWS } from '../running/run';
import { EMBEDDED } from '../targets/destination';
import type { Workbench } from '../workbench';
import type { KeyspaceNode } from './keyspace-view';

/** Always on the embedded engine, whatever target is selected. */
export async function runCommand(workbench: Workbench, last?: unknown): Promise<void> {
  const { targets, panel } = workbench;
  const text = await vscode.window.showInputBox({
    prompt: 'A command for the embedded engine, as typed in redis-cli',
    placeHolder: 'HSET user:7 name "Ada L"',
    value: typeof last === 'string' ? last : undefined,
  });
  const command = parseSetupLine(text ?? '');
  if (!text || !command) return;
  panel.cancelForm();
  const engine = await targets.engineForProject();
  const script = { title: 'the command', destination: EMBEDDED, kill: () => engine.kill() };
  const sending = targets.whileRunning(script, () => engine.command(command.argv));
  const reply = await withProgress('Running the command', sending, script.kill);
  const body = element('article', [
    element('h1', text),
    element('p', element('span.tag', 'Embedded engine')),
    element('div.actions', [button('Run a Command', 'again', { look: 'primary' }), button('Open as Text', 'text')]),
    element('h2', 'Reply'),
    element('div.reply', renderReply(reply)),
  ]);
  panel.show({
    title: 'Command',
    body,
    onAction: ({ name }) => (name === 'again' ? runCommand(workbench, text) : showText(readableReply(reply))),
  });
}

export async function resetEngine({ targets }: Workbench): Promise<void> {
  const detail = 'Its keys, cached scripts and functions are forgotten. No server is touched.';
  if (!(await confirm('Reset the embedded engine?', detail, 'Reset'))) return;
  await (await targets.startedEngine)?.reset();
  targets.dataChanged.fire();
}

export async function openKey({ targets }: Workbench, node?: KeyspaceNode): Promise<void> {
  if (node?.kind !== 'key') return;
  const { db, key } = node.key;
  const snapshot = await (await targets.engine()).inspect(db, key, 0, MAX_TEXT_ROWS);
  if (!snapshot) throw new UserError('The key is gone.');
  await showText(`${showWord(key, Infinity)}: ${snapshotText(snapshot)}\n`);
}

/** Text is copied as it is, and other bytes as redis-cli would take them. */
function copy(bytes: Bytes): Thenable<void> {
  return vscode.env.clipboard.writeText(isText(bytes) ? toText(bytes) : showBytes(bytes, Infinity));
}

export async function copyKeyName(_: Workbench, node?: KeyspaceNode): Promise<void> {
  if (node?.kind === 'key') await copy(node.key.key);
}

export async function copyValue(_: Workbench, node?: KeyspaceNode): Promise<void> {
  if (node?.kind === 'row') await copy(node.row.value);
}

export async function deleteKey({ targets }: Workbench, node?: KeyspaceNode): Promise<void> {
  if (node?.kind !== 'key') return;
  const { db, key } = node.key;
  const detail = 'It is deleted from the embedded engine. No server is touched.';
  if (!(await confirm(`Delete ${showWord(key, 100)}?`, detail, 'Delete'))) return;
  succeeded(await (await targets.engine()).send(['DEL', key], db));
  targets.dataChanged.fire();
}
