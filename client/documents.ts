import path from 'node:path';
import * as vscode from 'vscode';
import type { Location } from '../core/user-error';

/** The name by which a `Script` knows a document: its path, or its URI where it is not a file on disk. */
export function fileOf(uri: vscode.Uri): string {
  return uri.scheme === 'file' ? uri.fsPath : uri.toString();
}

export function uriOf(file: string): vscode.Uri {
  return path.isAbsolute(file) ? vscode.Uri.file(file) : vscode.Uri.parse(file);
}

export function findOpenDocument(file: string): vscode.TextDocument | undefined {
  const wanted = uriOf(file).toString();
  return vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === wanted);
}

/** Scripts are read as the editor shows them, saved or not. */
export function readShownText(file: string): string | undefined {
  return findOpenDocument(file)?.getText();
}

let lastColumn: vscode.ViewColumn | undefined;

/** VS Code has no active editor while the focus is in a webview, so we note where it last was. */
export function trackEditors(): vscode.Disposable {
  const note = (editor?: vscode.TextEditor): void => {
    lastColumn = editor?.viewColumn ?? lastColumn;
  };
  note(vscode.window.activeTextEditor);
  return vscode.window.onDidChangeActiveTextEditor(note);
}

/** The editor that a command is about: the active one or, with the focus elsewhere, the one that last had it. */
export function currentEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const last = visibleTextEditors.find(({ viewColumn }) => viewColumn === lastColumn);
  // The Output panel is a text editor too.
  const usable = (editor?: vscode.TextEditor): boolean => !!editor && editor.document.uri.scheme !== 'output';
  return [activeTextEditor, last, ...visibleTextEditors].find(usable);
}

/** Where a file is shown already, or else where other files are, so that it does not cover the panel. */
function columnFor(uri: vscode.Uri): vscode.ViewColumn {
  const editors = vscode.window.visibleTextEditors.filter(({ viewColumn }) => viewColumn);
  const editor = editors.find(({ document }) => document.uri.toString() === uri.toString()) ?? currentEditor();
  return editor?.viewColumn ?? vscode.ViewColumn.One;
}

export async function showLocation({ file, line, column = 1 }: Location): Promise<void> {
  const uri = uriOf(file);
  const selection = new vscode.Range(line - 1, column - 1, line - 1, column - 1);
  await vscode.window.showTextDocument(uri, { viewColumn: columnFor(uri), selection });
}

/** Opens text in a new untitled editor. */
export async function showText(content: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ content, language: 'plaintext' });
  await vscode.window.showTextDocument(document, columnFor(document.uri));
}
