import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { createMessageConnection, type Diagnostic } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { bundlePath } from '../../core/bundle-path';

export const uriOf = (file: string) => pathToFileURL(file).href;

const CAPABILITIES = {
  textDocument: {
    completion: { completionItem: { snippetSupport: true } },
    rename: { prepareSupport: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    signatureHelp: { signatureInformation: { parameterInformation: { labelOffsetSupport: true } } },
  },
};

/** Starts a language server over stdio, ours by default, and talks to it as an editor does. */
export async function startLanguageServer(
  folder: string | undefined,
  [program, ...args] = [process.execPath, bundlePath('cli'), 'lsp'] as string[],
  capabilities: object = CAPABILITIES,
) {
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const documents = new Map<string, TextDocument>();
  const published = new Map<string, { version?: number; diagnostics: Diagnostic[] }>();
  const waiting = new Set<() => void>();
  const listeners: ((uri: string) => void)[] = [];
  const errors: string[] = [];
  connection.onNotification('textDocument/publishDiagnostics', ({ uri, ...latest }) => {
    published.set(new URL(uri).href, latest);
    for (const check of waiting) check();
    for (const listener of listeners) listener(uri);
  });
  connection.onNotification('window/logMessage', ({ type, message }) => void (type === 1 && errors.push(message)));
  connection.onRequest(() => null);
  connection.listen();
  const rootUri = folder ? uriOf(folder) : null;
  await connection.sendRequest('initialize', { processId: process.pid, rootUri, capabilities });
  await connection.sendNotification('initialized', {});

  /** Waits for diagnostics of the document's current version that pass a test. */
  function diagnostics(uri: string, passes = (_: Diagnostic[]) => true): Promise<Diagnostic[]> {
    return new Promise((resolve) => {
      const check = () => {
        const latest = published.get(uri);
        const isCurrent = (latest?.version ?? documents.get(uri)?.version) === documents.get(uri)?.version;
        if (!latest || !isCurrent || !passes(latest.diagnostics)) return;
        waiting.delete(check);
        resolve(latest.diagnostics);
      };
      waiting.add(check);
      check();
    });
  }

  /** Opens a document, or replaces its text. A `‸` in the text is the cursor. */
  function show(uri: string, marked: string, languageId = 'lua') {
    const text = marked.replace('‸', '');
    const version = (documents.get(uri)?.version ?? 0) + 1;
    const document = TextDocument.create(uri, languageId, version, text);
    if (version === 1)
      connection.sendNotification('textDocument/didOpen', { textDocument: { uri, languageId, version, text } });
    else
      connection.sendNotification('textDocument/didChange', {
        textDocument: { uri, version },
        contentChanges: [{ text }],
      });
    documents.set(uri, document);
    published.delete(uri);
    const position = document.positionAt(marked.indexOf('‸'));
    const range = { start: position, end: marked.includes('‸') ? position : document.positionAt(text.length) };
    const ask = <Result>(method: string, extra = {}) =>
      connection.sendRequest<Result>(`textDocument/${method}`, { textDocument: { uri }, position, range, ...extra });
    return { document, ask, diagnostics: (passes?: (found: Diagnostic[]) => boolean) => diagnostics(uri, passes) };
  }

  function close(uri: string) {
    documents.delete(uri);
    return connection.sendNotification('textDocument/didClose', { textDocument: { uri } });
  }

  function changedOnDisk(file: string) {
    return connection.sendNotification('workspace/didChangeWatchedFiles', { changes: [{ uri: uriOf(file), type: 2 }] });
  }

  function stop() {
    connection.dispose();
    child.kill();
  }

  const onPublish = (listener: (uri: string) => void) => listeners.push(listener);

  return { connection, onPublish, pid: child.pid, errors, diagnostics, show, close, changedOnDisk, stop };
}
