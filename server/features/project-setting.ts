// The quick fix that writes a setting into the project file.
import path from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import { type CodeAction, CodeActionKind, type Diagnostic } from 'vscode-languageserver';
import type { Setting } from '../../core/project/pieces';
import { lineEndOf, lineStarts } from '../../core/script/lines';
import { isFile, readSource } from '../../core/script/source';
import { SAVE_FILE_COMMAND } from '../protocol';
import type { Workspace } from '../workspace';

/** Adds to the lists, and leaves the comments and the other settings as they are. */
function withValues(text: string, values: Setting['values']): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2, eol: lineEndOf(text) };
  let result = /^[ \t]*[^\s/*]/m.test(text) ? text : `${text}{}\n`;
  for (const [name, items] of Object.entries(values)) {
    const known = parse(result)?.[name];
    const changes = Array.isArray(known)
      ? items.map((item) => [[name, -1], item] as const)
      : [[[name], items] as const];
    for (const [at, value] of changes)
      result = applyEdits(result, modify(result, [...at], value, { formattingOptions }));
  }
  return result;
}

export function settingAction(workspace: Workspace, { file, values }: Setting, diagnostic: Diagnostic): CodeAction {
  const uri = workspace.uriOf(file);
  const exists = isFile(file);
  const text = exists ? readSource(file, workspace.read).text : '';
  const starts = lineStarts(text);
  const end = { line: starts.length - 1, character: text.length - starts[starts.length - 1] };
  const edits = [{ range: { start: { line: 0, character: 0 }, end }, newText: withValues(text, values) }];
  return {
    title: `Add "${Object.keys(values).join('" and "')}" to ${path.basename(file)}`,
    kind: CodeActionKind.QuickFix,
    diagnostics: [diagnostic],
    edit: exists
      ? { changes: { [uri]: edits } }
      : {
          documentChanges: [
            { kind: 'create', uri, options: { ignoreIfExists: true } },
            { textDocument: { uri, version: null }, edits },
          ],
        },
    // The setting counts once it is saved. Only our own extension has the command.
    command: process.argv.includes('--node-ipc')
      ? { title: 'Save', command: SAVE_FILE_COMMAND, arguments: [uri] }
      : undefined,
  };
}
