import * as vscode from 'vscode';
import { toBytes, toText } from '../../core/bytes';
import { UserError } from '../../core/user-error';
import type { ScriptReference } from '../../server/protocol';
import { plainText } from '../display';
import { currentEditor, fileOf, findOpenDocument, readShownText, uriOf } from '../documents';
import type { DocumentScript } from './document-scripts';
import type { EntryPoint } from './entry-point';

/** What a command gets: from a lens or a view, from an editor's title or the explorer, or from a key or the palette. */
export type ScriptArgument = ScriptReference | vscode.Uri | undefined;

const reader = (): Promise<typeof import('./document-scripts')> => import('./document-scripts');

function toReference(argument: ScriptArgument): ScriptReference {
  if (argument && 'uri' in argument) return argument;
  const uri = argument instanceof vscode.Uri ? argument : currentEditor()?.document.uri;
  if (!uri) throw new UserError('Open a Redis script first.');
  return { uri: uri.toString() };
}

async function pickOne<Item extends { title: string }>(items: Item[], question: string): Promise<Item | undefined> {
  if (items.length === 1) return items[0];
  const choices = items.map((item) => ({ label: plainText(item.title), item }));
  return (await vscode.window.showQuickPick(choices, { placeHolder: question }))?.item;
}

/** The script that a command is about. It asks where a host file has several and the cursor is in none. */
export async function chooseScript(argument: ScriptArgument): Promise<DocumentScript | undefined> {
  const reference = toReference(argument);
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(reference.uri));
  const { scriptsOf, requireComplete } = await reader();
  const scripts = scriptsOf(fileOf(document.uri), readShownText);
  const isLua = ['lua', 'plaintext'].includes(document.languageId) || /\.lua$/i.test(document.uri.path);
  if (scripts.length === 0 || !(isLua || scripts[0].span)) {
    throw new UserError(`There is no Redis script in ${vscode.workspace.asRelativePath(document.uri)}.`);
  }
  const editor = currentEditor();
  const offset = reference.offset ?? (editor?.document === document ? document.offsetAt(editor.selection.active) : -1);
  const here = scripts.find(({ span }) => span && span.start <= offset && offset <= span.end);
  const chosen = here ?? (await pickOne(scripts, 'Which script?'));
  if (chosen) requireComplete(chosen);
  return chosen;
}

export async function entryPointsOf(script: DocumentScript): Promise<EntryPoint[]> {
  return (await reader()).entryPointsOf(script, readShownText);
}

/** Like `chooseScript`, and it also asks which function of a library is meant. */
export async function chooseEntryPoint(argument: ScriptArgument): Promise<EntryPoint | undefined> {
  const script = await chooseScript(argument);
  if (!script) return undefined;
  const entryPoints = await entryPointsOf(script);
  const name = toBytes(toReference(argument).functionName ?? '');
  const named = entryPoints.find(({ callee }) => callee.kind === 'function' && callee.name === name);
  return named ?? pickOne(entryPoints, 'Which function?');
}

/** The same script as it is shown now. A run by SHA keeps its bytes. */
export async function readAgain(entryPoint: EntryPoint): Promise<EntryPoint> {
  const { kind, script } = entryPoint.callee;
  if (kind === 'sha' || !script) return entryPoint;
  const uri = uriOf(script.file);
  const gone = new UserError(`The script ${entryPoint.title} is not there any more.`);
  if (uri.scheme !== 'file' && !findOpenDocument(script.file)) throw gone;
  const { scriptsOf, requireComplete } = await reader();
  for (const candidate of scriptsOf(script.file, readShownText).filter(({ id }) => entryPoint.id.startsWith(id))) {
    const found = (await entryPointsOf(candidate)).find(({ id }) => id === entryPoint.id);
    if (!found) continue;
    requireComplete(candidate);
    return found;
  }
  throw gone;
}

/** The argument that makes another command act on the same script. */
export function referenceTo({ callee, offset }: EntryPoint): ScriptReference | undefined {
  const functionName = callee.kind === 'function' ? toText(callee.name) : undefined;
  return callee.script && { uri: uriOf(callee.script.file).toString(), offset, functionName };
}
