import path from 'node:path';
import * as vscode from 'vscode';
import { appendCase } from '../../core/cases/append-case';
import type { Case } from '../../core/cases/case';
import { caseFileOf, loadCaseFile } from '../../core/cases/case-files';
import { type SavedRun, writeCase } from '../../core/cases/write-case';
import { addressOf, isSameFile } from '../../core/script/address';
import type { Script } from '../../core/script/script';
import { isFile, isLuaFile } from '../../core/script/source';
import { type Location, UserError } from '../../core/user-error';
import { CaseThread } from '../../runner/cases/case-thread';
import { runCases } from '../../runner/cases/run-cases';
import { MAX_SAVED_BYTES, MAX_SAVED_KEYS } from '../../runner/target';
import { readShownText } from '../documents';
import { inform } from '../messages';
import type { Run } from '../running/run';
import { configuredTimeout } from '../running/timeout';

function describeRun({ request: { callee, keys, args }, result }: Pick<Run, 'request' | 'result'>): {
  script: Script;
  run: Omit<SavedRun, 'name'>;
} {
  const { script } = callee;
  if (!script || !path.isAbsolute(script.file) || !(script.host || isLuaFile(script.file)))
    throw new UserError('Only a script that is saved, as a .lua file or in a host file, can have cases.');
  const { reply, start, checks, stopped } = result;
  if (!start)
    throw new UserError('A live server does not tell which keys a script read. Make a dry run, and save that.');
  if (stopped) throw new UserError('The run was stopped before its end, so no case could repeat it.');
  if (!start.setup || !checks) {
    throw new UserError(
      `The run read or wrote too much for a case: the limits are ${MAX_SAVED_KEYS} keys and ${MAX_SAVED_BYTES / 1024} KB.`,
    );
  }
  const functionName = callee.kind === 'function' ? callee.name : undefined;
  const address = script.host && addressOf(script, path.basename(script.file));
  return {
    script,
    run: { script: address, now: start.now, functionName, setup: start.setup, keys, args, reply, checks },
  };
}

function askName(file: string, script: Script): Thenable<string | undefined> {
  const known = isFile(file) ? loadCaseFile(file, readShownText) : undefined;
  if (known && !script.host && !isSameFile(known.script, script.file)) {
    throw new UserError('this case file is for another script', { file, line: known.scriptLine });
  }
  const taken = new Set(known?.cases.map(({ name }) => name));
  return vscode.window.showInputBox({
    prompt: 'The name of the case',
    placeHolder: 'What this run shows',
    ignoreFocusOut: true,
    validateInput: (text) =>
      text.trim() === '' ? 'A case needs a name.' : taken.has(text.trim()) ? 'Another case has this name.' : undefined,
  });
}

async function passing(cases: Case[]): Promise<Set<Case>> {
  const passed = new Set<Case>();
  const thread = new CaseThread();
  await runCases(cases, {
    thread,
    timeoutMs: configuredTimeout(),
    read: readShownText,
    finished: (testCase, { status }) => status === 'passed' && passed.add(testCase),
  }).finally(() => thread.close());
  return passed;
}

/** Adds a run to its script's case file, and gives the new case's place. */
export async function saveRun(last: Pick<Run, 'request' | 'result'>): Promise<Location | undefined> {
  const { script, run } = describeRun(last);
  const file = caseFileOf(script.file);
  const name = (await askName(file, script))?.trim();
  if (!name) return undefined;

  // The clock is written down only where the case needs it.
  const [timeless, timed] = [undefined, run.now].map((now) => writeCase({ ...run, name, now }));
  const trials = [timeless, timed].map((lines) => appendCase({ path: file, text: '' }, lines).added);
  const passed = await passing(trials);

  const uri = vscode.Uri.file(file);
  if (!isFile(file)) await vscode.workspace.fs.writeFile(uri, new Uint8Array());
  const document = await vscode.workspace.openTextDocument(uri);
  // Saving would write the editor's stand-in over bytes that are not UTF-8.
  const leaveUnsaved = document.isDirty || document.getText().includes('\ufffd');
  const { insertion, added } = appendCase(
    { path: file, text: document.getText() },
    passed.has(trials[0]) ? timeless : timed,
  );
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    uri,
    new vscode.Range(document.positionAt(insertion.start), document.positionAt(insertion.end)),
    insertion.text,
  );
  if (!(await vscode.workspace.applyEdit(edit))) throw new UserError(`Cannot edit ${path.basename(file)}.`);
  if (!leaveUnsaved) await document.save();
  if (passed.size === 0) {
    inform(
      'The case does not pass as it stands. The script may have changed, or may depend on chance, on microseconds, or on keys that it does not name.',
    );
  }
  return { file, line: added.line };
}
