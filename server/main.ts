// The language server. VS Code starts it with --node-ipc; anywhere else it speaks over stdio.
import {
  type ClientCapabilities,
  CodeActionKind,
  createConnection,
  DidChangeWatchedFilesNotification,
  FileChangeType,
  type ServerCapabilities,
  TextDocumentSyncKind,
  TextDocuments,
  WatchKind,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { isHostFile } from '../core/hosts/hosts';
import { PROJECT_FILE } from '../core/project/project';
import { isFile, isLuaFile } from '../core/script/source';
import { BASELINE_FILE } from '../lint/baseline';
import { version } from '../package.json';
import { codeActions, FIX_ALL, toWorkspaceEdit } from './code-actions';
import { Diagnostics } from './diagnostics';
import { editsForMoves } from './file-moves';
import { CASE_FILE_GLOB } from './protocol';
import { answerRequests } from './requests';
import { tuneV8 } from './v8-tuning';
import { Workspace } from './workspace';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: ['.', ':', "'", '"', '/'], resolveProvider: true },
  signatureHelpProvider: { triggerCharacters: ['(', ','] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  inlayHintProvider: true,
  codeLensProvider: {},
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, FIX_ALL] },
  workspace: {
    workspaceFolders: { supported: true, changeNotifications: true },
    fileOperations: {
      willRename: {
        filters: [
          { scheme: 'file', pattern: { glob: '**/*.lua', matches: 'file', options: { ignoreCase: true } } },
          { scheme: 'file', pattern: { glob: '**', matches: 'folder' } },
        ],
      },
    },
  },
};

const connection = process.argv.includes('--node-ipc')
  ? createConnection()
  : createConnection(process.stdin, process.stdout);
const documents = new TextDocuments(TextDocument);
const workspace = new Workspace();
const diagnostics = new Diagnostics(connection, workspace);
let client: ClientCapabilities = {};

function pathsOf(places: { uri: string }[]): string[] {
  return places.map(({ uri }) => URI.parse(uri)).flatMap(({ scheme, fsPath }) => (scheme === 'file' ? [fsPath] : []));
}

function filesChanged(files: string[]): void {
  for (const file of files) workspace.fileChanged(file);
  for (const file of files) diagnostics.recheckUsers(file);
  if (files.every(isHostFile)) return;
  diagnostics.refreshAll();
  // The client may be gone or busy; it asks again with the next edit.
  if (client.workspace?.codeLens?.refreshSupport) connection.sendRequest('workspace/codeLens/refresh').catch(() => {});
}

connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
  client = capabilities ?? {};
  workspace.folders = pathsOf(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []));
  // LSP allows rename options only to a client that can prepare a rename.
  const renameProvider = client.textDocument?.rename?.prepareSupport ? CAPABILITIES.renameProvider : true;
  return { capabilities: { ...CAPABILITIES, renameProvider }, serverInfo: { name: 'redis-lua', version } };
});

connection.onInitialized(() => {
  if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
    const watchers = [
      ...['**/*.lua', CASE_FILE_GLOB, `**/${PROJECT_FILE}`, `**/${BASELINE_FILE}`].map((globPattern) => ({
        globPattern,
      })),
      // No pattern matches folders alone.
      { globPattern: '**/*', kind: WatchKind.Create | WatchKind.Delete },
    ];
    connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => {});
  }
  if (client.workspace?.workspaceFolders) {
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const gone = pathsOf(removed);
      workspace.folders = [...workspace.folders.filter((folder) => !gone.includes(folder)), ...pathsOf(added)];
    });
  }
});

documents.onDidChangeContent(({ document }) => {
  const file = workspace.fileOf(document);
  workspace.setDocument(file, document);
  diagnostics.edited(file);
});

documents.onDidClose(({ document }) => {
  const file = workspace.fileOf(document);
  workspace.setDocument(file, undefined);
  diagnostics.closed(file, document.uri);
  filesChanged([file]);
});

// For editors that watch no files.
documents.onDidSave(({ document }) => filesChanged([workspace.fileOf(document)]));
connection.onDidChangeWatchedFiles(({ changes }) => {
  const isOurs = (file: string): boolean => /\.(lua|test\.ya?ml)$/i.test(file) || file.endsWith(PROJECT_FILE);
  const moved = pathsOf(changes.filter(({ type }) => type !== FileChangeType.Changed));
  // What is deleted may have been a folder.
  const folders = moved.filter((at) => !isOurs(at) && !/[\\/](node_modules|\.git)[\\/]/.test(at) && !isFile(at));
  const files = pathsOf(changes).filter((file) => isOurs(file) || isHostFile(file));
  if (moved.length > 0) workspace.callIndex.forgetListings();
  const inFolders = workspace.luaFilesIn(folders);
  filesChanged([...files, ...inFolders]);
  if (inFolders.length > 0 || moved.some(isLuaFile)) diagnostics.checkClosedFiles();
});

connection.workspace.onWillRenameFiles(({ files }) => {
  const moves = files.map(({ oldUri, newUri }) => ({ from: URI.parse(oldUri).fsPath, to: URI.parse(newUri).fsPath }));
  const edits = editsForMoves(workspace, moves);
  return edits.length > 0 ? toWorkspaceEdit(workspace, edits) : null;
});

connection.onCodeAction(async (params) => {
  const document = documents.get(params.textDocument.uri);
  const reports = document && (await diagnostics.reportsOf(workspace.fileOf(document)));
  return document && reports ? codeActions(workspace, document, params, reports) : [];
});

answerRequests(connection, documents, workspace, () => client.textDocument ?? {});
documents.listen(connection);
connection.listen();
tuneV8();
