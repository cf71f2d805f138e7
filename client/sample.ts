import * as vscode from 'vscode';
import type { Workbench } from './workbench';

/** It has one of the commonest mistakes, for the walkthrough's reader to find and fix. */
const SAMPLE = `-- Adds a member to a set, but only if the set exists.
-- KEYS[1] set
-- ARGV[1] member
local kind = redis.call('TYPE', KEYS[1])
if kind == 'set' then
  return redis.call('SADD', KEYS[1], ARGV[1])
end
return 0
`;

/** Opens a sample in an untitled editor, with inputs that make it worth running. */
export async function openSample({ remembered }: Workbench): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ language: 'lua', content: SAMPLE });
  const { tabGroups, activeTextEditor } = vscode.window;
  // The walkthrough stays in sight.
  const beside = tabGroups.activeTabGroup.activeTab && !activeTextEditor;
  await vscode.window.showTextDocument(document, beside ? vscode.ViewColumn.Beside : undefined);
  await remembered.suggest(document.uri.toString(), { keys: ['tags'], args: ['lua'], setup: 'SADD tags redis' });
}
