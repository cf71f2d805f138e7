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
  // With DEL, each run adds the member again, so the fixed script never replies as the buggy one does.
  await remembered.suggest(document.uri.toString(), {
    keys: ['tags'],
    args: ['lua'],
    setup: 'DEL tags\nSADD tags redis',
  });
}

/** Ticks a step of the walkthrough. Call it when the step has had its result, and not when its link is clicked. */
export async function completeStep(step: 'fix' | 'run' | 'debug' | 'server'): Promise<void> {
  // VS Code never ticks a step whose context was already true when the walkthrough was first opened.
  for (const value of [true, false])
    await vscode.commands.executeCommand('setContext', `redisLua.completed.${step}`, value);
}

/** The first step is complete when the sample, saved or not, loses its warning. */
export function watchSample(): vscode.Disposable {
  const warned = new WeakSet<vscode.TextDocument>();
  return vscode.languages.onDidChangeDiagnostics(() => {
    for (const document of vscode.workspace.textDocuments) {
      if (document.languageId !== 'lua' || !SAMPLE.startsWith(`${document.lineAt(0).text}\n`)) continue;
      const problems = vscode.languages.getDiagnostics(document.uri).filter(({ source }) => source === 'redis-lua');
      if (problems.length > 0) warned.add(document);
      else if (warned.delete(document)) completeStep('fix');
    }
  });
}
