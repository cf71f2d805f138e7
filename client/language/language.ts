import * as vscode from 'vscode';
import {
  CASE_FILE_GLOB,
  type DocumentStatus,
  HOST_LANGUAGE_IDS,
  type InputNames,
  type MetaFile,
  type WorkspaceScript,
} from '../../server/protocol';
import { reportErrors } from '../messages';
import type { LanguageServer } from './language-client';

/** A host file starts the language server only if it matches this: it may hold a script, or call one. */
const SCRIPT_HINT =
  /\b(?:KEYS|ARGV)\s*\[|\bserver\.(?:p?call|register_function|error_reply|status_reply)\b|[rR]edis|[vV]alkey|\.lua['"`]|[eE]val[sS]ha|\(keys=/;

/** The language server, which starts with the first document that may hold a script. */
export class Language {
  /** Fires when an open document turns out to hold Redis scripts. */
  readonly scriptSeen = new vscode.EventEmitter<DocumentStatus>();
  private starting?: Promise<LanguageServer>;
  /** What each open document is, by its URI, once the server has said so. */
  private readonly kinds = new Map<string, DocumentStatus['kind']>();

  watchDocuments(): vscode.Disposable {
    for (const document of vscode.workspace.textDocuments) this.consider(document);
    return vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument((document) => this.consider(document)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        for (const { range, text } of this.starting ? [] : contentChanges) {
          const { line } = range.start;
          this.consider(document, new vscode.Range(line, 0, line + text.split('\n').length, 0));
        }
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.kinds.delete(uri.toString()) && this.updateContext()),
    );
  }

  async scripts(): Promise<WorkspaceScript[]> {
    return (await this.server()).scripts();
  }

  /** The URIs of the scripts that a Lua file is a fragment of. */
  async usersOf(uri: vscode.Uri): Promise<string[]> {
    // A run need not wait for the server where it has already said that this is no fragment.
    if (uri.scheme !== 'file' || (this.kinds.get(uri.toString()) ?? 'fragment') !== 'fragment') return [];
    return (await this.server()).usersOf(uri.toString());
  }

  /** What a script's calls name its inputs. A form does not wait for a server that has not read the file yet. */
  async inputNames(uri: vscode.Uri, offset?: number): Promise<InputNames | undefined> {
    return this.kinds.has(uri.toString())
      ? (await this.server()).inputNames({ uri: uri.toString(), offset })
      : undefined;
  }

  async metaFile(): Promise<MetaFile> {
    return (await this.server()).metaFile();
  }

  async stop(): Promise<void> {
    await (await this.starting)?.stop();
  }

  private consider(document: vscode.TextDocument, range?: vscode.Range): void {
    const { languageId } = document;
    if (this.starting) return;
    if (
      languageId === 'lua' ||
      vscode.languages.match({ pattern: CASE_FILE_GLOB }, document) > 0 ||
      (HOST_LANGUAGE_IDS.includes(languageId) && SCRIPT_HINT.test(document.getText(range)))
    ) {
      reportErrors(() => this.server());
    }
  }

  private server(): Promise<LanguageServer> {
    this.starting ??= import('./language-client').then(({ startLanguageServer }) =>
      startLanguageServer((status) => this.note(status)),
    );
    return this.starting;
  }

  private note(status: DocumentStatus): void {
    if (status.kind !== 'other') this.scriptSeen.fire(status);
    this.kinds.set(status.uri, status.kind);
    this.updateContext();
  }

  /** Tells the menus, the keys and F5 which files are ours. */
  private updateContext(): void {
    const ours = [...this.kinds].filter(([, kind]) => kind !== 'other').map(([uri]) => vscode.Uri.parse(uri));
    // `resourcePath` is a native path in a local window, and a URI's path in a remote one.
    const paths = ours.flatMap(({ path, fsPath }) => [path, fsPath]);
    vscode.commands.executeCommand('setContext', 'redisLua.scriptPaths', paths);
  }
}
