import * as vscode from 'vscode';
import {
  CASE_FILE_GLOB,
  type DocumentStatus,
  HOST_LANGUAGE_IDS,
  type MetaFile,
  type WorkspaceScript,
} from '../../server/protocol';
import { reportErrors } from '../messages';
import type { LanguageServer } from './language-client';

/** What a host file must hold to be worth a language server. */
const SCRIPT_HINT = /\b(?:KEYS|ARGV)\s*\[|\b(?:redis|server)\.(?:p?call|register_function|error_reply|status_reply)\b/;

/** The language server, which starts with the first document that may hold a script. */
export class Language {
  /** Fires when an open document turns out to hold Redis scripts. */
  readonly scriptSeen = new vscode.EventEmitter<DocumentStatus>();
  private starting?: Promise<LanguageServer>;
  /** The URIs of the open documents that can be run. */
  private readonly scriptUris = new Set<string>();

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
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.note({ uri: uri.toString(), kind: 'other' })),
    );
  }

  async scripts(): Promise<WorkspaceScript[]> {
    return (await this.server()).scripts();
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
    if (status.kind === 'script' || status.kind === 'host') this.scriptUris.add(status.uri);
    else if (!this.scriptUris.delete(status.uri)) return;
    // `resourcePath` is a native path in a local window, and a URI's path in a remote one.
    const paths = [...this.scriptUris]
      .map((uri) => vscode.Uri.parse(uri))
      .flatMap(({ path, fsPath }) => [path, fsPath]);
    vscode.commands.executeCommand('setContext', 'redisLua.scriptPaths', paths);
  }
}
