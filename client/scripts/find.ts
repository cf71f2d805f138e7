import * as vscode from 'vscode';
import { sha1 } from '../../core/bytes';
import { firstLine } from '../../core/script/address';
import { readMention, whyNoMention } from '../../core/script/error-text';
import { locateError } from '../../core/script/locations';
import { isUserError, UserError } from '../../core/user-error';
import { currentEditor, fileOf, showLocation } from '../documents';
import type { Workbench } from '../workbench';
import { chooseEntryPoint, chooseScript, scriptAt, scriptsIn } from './choose';
import type { DocumentScript } from './document-scripts';
import type { EntryPoint } from './entry-point';

/** The script in the editor, with no question and no complaint. */
export async function scriptAtCursor(workbench: Workbench): Promise<DocumentScript | undefined> {
  const editor = currentEditor();
  if (!editor) return undefined;
  const { document, selection } = editor;
  const offset = document.offsetAt(selection.active);
  try {
    const scripts = await scriptsIn(workbench, fileOf(document.uri));
    return scripts[0]?.script.host || document.languageId !== 'lua' ? scriptAt(scripts, offset) : scripts[0];
  } catch (error) {
    if (!isUserError(error)) throw error;
  }
}

/** The script that has one of these SHAs: the one in the editor, the one last loaded, or any in the workspace. */
export async function findBySha(workbench: Workbench, shas: string[]): Promise<DocumentScript | undefined> {
  const matches = (candidate?: DocumentScript): boolean => !!candidate && shas.includes(sha1(candidate.script.bytes));
  const near = [await scriptAtCursor(workbench), workbench.lastLoaded].find(matches);
  if (near) return near;
  const listed = (await workbench.language.scripts()).find(({ sha }) => sha && shas.includes(sha));
  return [listed && (await chooseScript(workbench, listed))].find(matches);
}

export async function findFunction(workbench: Workbench, functionName: string): Promise<EntryPoint | undefined> {
  const listed = (await workbench.language.scripts()).find(({ functions }) => functions.includes(functionName));
  return listed && chooseEntryPoint(workbench, { ...listed, functionName });
}

/** Goes from an error that a server gave to the line that raised it. */
export async function findScriptBySha(workbench: Workbench): Promise<void> {
  const editor = currentEditor();
  const selected = editor?.document.getText(editor.selection) ?? '';
  const text = await vscode.window.showInputBox({
    prompt: "Paste a script's SHA1, or a whole error from Redis",
    placeHolder: 'ERR … script: 4e6d8fc8bb01276962cce5371fa795a7763657ae, on @user_script:12.',
    value: readMention(selected) ? selected.replace(/\s+/g, ' ') : undefined,
    ignoreFocusOut: true,
    validateInput: (typed) => (readMention(typed) ? undefined : whyNoMention(typed)),
  });
  const { shas = [], functionName } = readMention(text ?? '') ?? {};
  if (!text) return;
  const script = functionName
    ? (await findFunction(workbench, functionName))?.callee.script
    : (await findBySha(workbench, shas))?.script;
  if (!script && functionName) throw new UserError(`No library in this workspace registers ${functionName}.`);
  if (!script) {
    const hint = 'Any change gives another SHA, even one of line ends: check out the version that the server ran.';
    throw new UserError(`No script in this workspace has the SHA ${shas.join(' or ')}. ${hint}`);
  }
  await showLocation(locateError(script, text) ?? { file: script.file, line: firstLine(script) });
}
