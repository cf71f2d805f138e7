import * as vscode from 'vscode';
import { CASE_FILE_SUFFIX } from '../../core/cases/case';
import { UserError } from '../../core/user-error';
import { plainText } from '../display';
import { currentEditor, fileOf } from '../documents';
import { type ScriptArgument, toReference } from '../scripts/choose';

export interface CaseReference {
  /** Of the case file, or of the script. */
  uri: string;
  caseName: string;
}

/** Whether a command is about a case: one that it names, or one of the case file that it is given. */
export function isAboutCase(argument: ScriptArgument): boolean {
  const { uri, caseName } = toReference(argument);
  return caseName !== undefined || CASE_FILE_SUFFIX.test(uri);
}

/** Asks for one of some cases. The one at the cursor is first. */
export async function pickCase(
  uri: string,
  cases: { name: string; line: number }[],
): Promise<CaseReference | undefined> {
  const editor = currentEditor();
  const isShown = editor?.document.uri.toString() === uri && isAboutCase({ uri });
  const atCursor = isShown ? cases.findLast(({ line }) => line <= editor.selection.active.line + 1) : undefined;
  const choices = [...new Set([...(atCursor ? [atCursor] : []), ...cases])].map((testCase) => ({
    label: plainText(testCase.name),
    description: testCase === atCursor ? 'at the cursor' : undefined,
    caseName: testCase.name,
  }));
  const choice =
    choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, { placeHolder: 'Which case?' });
  return choice && { uri, caseName: choice.caseName };
}

/** The case that a command is about, where `isAboutCase` holds. */
export async function chooseCase(argument: ScriptArgument): Promise<CaseReference | undefined> {
  const { uri, caseName } = toReference(argument);
  if (caseName !== undefined) return { uri, caseName };
  const cases = (await import('./saved-cases')).casesInFile(fileOf(vscode.Uri.parse(uri)));
  if (cases.length === 0) throw new UserError('This file has no cases.');
  return pickCase(uri, cases);
}
