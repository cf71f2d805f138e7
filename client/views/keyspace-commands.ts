import * as vscode from 'vscode';
import { formatReply } from '../../core/format-reply';
import { formatWord } from '../../core/quoting';
import { UserError } from '../../core/user-error';
import { parseSetupLine } from '../../runner/setup';
import { showText } from '../documents';
import { confirm, withProgress } from '../messages';
import { button, element } from '../panel/markup';
import { renderReply } from '../result/render-reply';
import { snapshotText } from '../result/result-text';
import type { Workbench } from '../workbench';
import type { KeyspaceNode } from './keyspace-view';

/** About as many lines as an editor opens without strain. */
export const MAX_OPENED_ROWS = 100_000;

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
  const engine = await targets.engine();
  const sending = engine.command(command.argv).finally(() => targets.dataChanged.fire());
  const reply = await withProgress('Running the command', sending, () => engine.kill());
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
    onAction: ({ name }) => (name === 'again' ? runCommand(workbench, text) : showText(formatReply(reply))),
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
  const snapshot = await (await targets.engine()).inspect(db, key, 0, MAX_OPENED_ROWS);
  if (!snapshot) throw new UserError('The key is gone.');
  await showText(`${formatWord(key)}: ${snapshotText(snapshot)}\n`);
}
