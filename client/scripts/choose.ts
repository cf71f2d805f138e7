import path from 'node:path';
import * as vscode from 'vscode';
import { type Bytes, sha1, toBytes, toText } from '../../core/bytes';
import { canBeCompleted, filledValues, fillHoles, holeNames } from '../../core/hosts/holes';
import type { Script } from '../../core/script/script';
import { isLuaFile } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import type { CallValues, ScriptReference } from '../../server/protocol';
import { plainText } from '../display';
import { currentEditor, fileOf, findOpenDocument, readShownText, uriOf } from '../documents';
import type { Workbench } from '../workbench';
import type { DocumentScript } from './document-scripts';
import type { EntryPoint } from './entry-point';

/** What a command gets: from a lens or a view, from an editor's title or the explorer, or from a key or the palette. */
export type ScriptArgument = ScriptReference | vscode.Uri | undefined;

const reader = (): Promise<typeof import('./document-scripts')> => import('./document-scripts');

/** The scripts of a file as the editor shows it. */
export async function scriptsIn({ scriptIds }: Workbench, file: string): Promise<DocumentScript[]> {
  return (await reader()).scriptsOf(file, readShownText, (host, scripts) => scriptIds.identify(host, scripts));
}

/** The innermost string that holds an offset or, failing that, the one whose declaration does. */
export function scriptAt(scripts: DocumentScript[], offset: number): DocumentScript | undefined {
  const from = (start: 'start' | 'statementStart'): DocumentScript | undefined =>
    scripts.findLast(({ script: { host } }) => host && host[start] <= offset && offset <= host.end);
  return from('start') ?? from('statementStart');
}

export function toReference(argument: ScriptArgument): ScriptReference {
  if (argument && 'uri' in argument) return argument;
  const uri = argument instanceof vscode.Uri ? argument : currentEditor()?.document.uri;
  if (!uri) throw new UserError('Open a Redis script first.');
  return { uri: uri.toString() };
}

/** For a lens at a host program's call. */
export function callOf(argument: ScriptArgument): CallValues | undefined {
  return argument && 'uri' in argument ? argument.call : undefined;
}

/** For `FILE`, `FILE#NAME` or `FILE:LINE`. A file with several scripts leaves the choice to the user. */
export async function referenceAt(address: string): Promise<ScriptReference> {
  const { file, offset } = (await reader()).placeOfAddress(address, readShownText);
  return { uri: uriOf(file).toString(), offset };
}

/** A script's text helps to tell it from the others of its file. */
function choiceOf<Item extends { title: string; script?: Script }>(item: Item): vscode.QuickPickItem & { item: Item } {
  const detail = item.script && plainText(toText(item.script.bytes.slice(0, 400)).replace(/\s+/g, ' ').trim());
  return { label: plainText(item.title), detail, item };
}

async function pickOne<Item extends { title: string }>(items: Item[], question: string): Promise<Item | undefined> {
  if (items.length === 1) return items[0];
  return (await vscode.window.showQuickPick(items.map(choiceOf), { placeHolder: question, matchOnDetail: true }))?.item;
}

/** A fragment seldom works alone, so the user chooses among the scripts that include it. */
async function chooseWholeScript({ language }: Workbench, uri: vscode.Uri): Promise<vscode.Uri | undefined> {
  const users = isLuaFile(uri.path) ? (await language.usersOf(uri)).map((user) => vscode.Uri.parse(user)) : [];
  if (users.length === 0) return uri;
  const name = path.posix.basename(uri.path);
  const choices = [
    ...users.map((user) => ({ label: plainText(vscode.workspace.asRelativePath(user)), uri: user })),
    { label: plainText(`${name} alone`), uri },
  ];
  const placeHolder = `${name} is a part of other scripts. Which one?`;
  return (await vscode.window.showQuickPick(choices, { placeHolder }))?.uri;
}

/** What was last typed for each value, by the script's id and the value's name. */
const typedValues = new Map<string, string>();

/** Asks for each value that the host program puts into a script's text, unless it is `known`. */
async function withValues(
  chosen: DocumentScript,
  known: Map<string, Bytes> = new Map(),
): Promise<DocumentScript | undefined> {
  const values = new Map(known);
  const names = canBeCompleted(chosen.script) ? holeNames(chosen.script).filter((name) => !known.has(name)) : [];
  for (const [at, name] of names.entries()) {
    const key = `${chosen.id} ${name}`;
    const typed = await vscode.window.showInputBox({
      title: names.length > 1 ? `${chosen.title} (${at + 1} of ${names.length})` : chosen.title,
      prompt: plainText(`The program puts ${name} into this script. Type the text that goes there.`),
      placeHolder: name,
      value: typedValues.get(key),
      ignoreFocusOut: true,
    });
    if (typed === undefined) return undefined;
    typedValues.set(key, typed);
    values.set(name, toBytes(typed));
  }
  const filled = values.size > 0 ? { ...chosen, script: fillHoles(chosen.script, values) } : chosen;
  (await reader()).requireComplete(filled);
  return filled;
}

/** The script that a command is about. It asks where a host file has several and the cursor is in none. */
export async function chooseScript(
  workbench: Workbench,
  argument: ScriptArgument,
  { needsText = true } = {},
): Promise<DocumentScript | undefined> {
  const reference = toReference(argument);
  const uri = await chooseWholeScript(workbench, vscode.Uri.parse(reference.uri));
  if (!uri) return undefined;
  const document = await vscode.workspace.openTextDocument(uri);
  const scripts = await scriptsIn(workbench, fileOf(document.uri));
  const isLua = ['lua', 'plaintext'].includes(document.languageId) || isLuaFile(document.uri.path);
  if (scripts.length === 0 || !(isLua || scripts[0].script.host)) {
    throw new UserError(`There is no Redis script in ${vscode.workspace.asRelativePath(document.uri)}.`);
  }
  const editor = currentEditor();
  const offset = reference.offset ?? (editor?.document === document ? document.offsetAt(editor.selection.active) : -1);
  // A lens or a list may be older than the last edit, so its offset counts only if the text there is the same.
  const unchanged = scripts.filter(({ script }) => !reference.sha || sha1(script.bytes) === reference.sha);
  const here = scriptAt(unchanged, offset) ?? (unchanged.length === 1 ? unchanged[0] : undefined);
  const chosen = here ?? (await pickOne(scripts, 'Which script?'));
  return chosen && (needsText ? withValues(chosen) : chosen);
}

export async function entryPointsOf(script: DocumentScript): Promise<EntryPoint[]> {
  return (await reader()).entryPointsOf(script, readShownText);
}

/** Like `chooseScript`, and it also asks which function of a library is meant. */
export async function chooseEntryPoint(
  workbench: Workbench,
  argument: ScriptArgument,
): Promise<EntryPoint | undefined> {
  const script = await chooseScript(workbench, argument);
  if (!script) return undefined;
  const entryPoints = await entryPointsOf(script);
  const name = toBytes(toReference(argument).functionName ?? '');
  const named = entryPoints.find(({ callee }) => callee.kind === 'function' && callee.name === name);
  return named ?? pickOne(entryPoints, 'Which function?');
}

/** The same script as it is shown now, if it can be recognised. A run by SHA keeps its bytes. */
async function recognise(workbench: Workbench, entryPoint: EntryPoint): Promise<EntryPoint | undefined> {
  const { kind, script } = entryPoint.callee;
  if (kind === 'sha' || !script) return entryPoint;
  if (uriOf(script.file).scheme !== 'file' && !findOpenDocument(script.file)) return undefined;
  for (const candidate of await scriptsIn(workbench, script.file)) {
    const found =
      entryPoint.id.startsWith(candidate.id) && (await entryPointsOf(candidate)).find(({ id }) => id === entryPoint.id);
    if (!found) continue;
    const filled = await withValues(candidate, filledValues(script));
    return filled && (await entryPointsOf(filled)).find(({ id }) => id === found.id);
  }
}

/** The same script as it is shown now. */
export async function readAgain(workbench: Workbench, entryPoint: EntryPoint): Promise<EntryPoint> {
  const found = await recognise(workbench, entryPoint);
  if (found) return found;
  throw new UserError(
    `The script ${entryPoint.title} is gone, or has changed too much to be recognised. Run it from its file.`,
  );
}

/** Like `readAgain`, but it asks which script is meant where a host file has changed too much. */
export async function findAgain(workbench: Workbench, entryPoint: EntryPoint): Promise<EntryPoint | undefined> {
  const file = entryPoint.callee.script?.file;
  if (!file || entryPoint.offset === undefined) return readAgain(workbench, entryPoint);
  const found = await recognise(workbench, entryPoint);
  if (found) return found;
  const choices = (await scriptsIn(workbench, file)).map(choiceOf);
  if (choices.length === 0) return readAgain(workbench, entryPoint);
  const placeHolder = plainText(`The file has changed. Which script was ${entryPoint.title}?`);
  const choice = await vscode.window.showQuickPick(choices, { placeHolder, matchOnDetail: true });
  return choice && chooseEntryPoint(workbench, { uri: uriOf(file).toString(), offset: choice.item.script.host?.start });
}
