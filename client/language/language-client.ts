// A bundle of its own, as vscode-languageclient is larger than all the rest of the client.
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { bundlePath } from '../../core/bundle-path';
import {
  DOCUMENT_STATUS_NOTIFICATION,
  INPUT_NAMES_REQUEST,
  META_FILE_REQUEST,
  SCRIPTS_REQUEST,
  USERS_REQUEST,
} from '../../server/messages';
import {
  CASE_FILE_GLOB,
  type DocumentStatus,
  HOST_LANGUAGE_IDS,
  type InputNames,
  type MetaFile,
  type ScriptReference,
  type WorkspaceScript,
} from '../../server/protocol';

export interface LanguageServer {
  scripts(): Promise<WorkspaceScript[]>;
  usersOf(uri: string): Promise<string[]>;
  inputNames(script: ScriptReference): Promise<InputNames>;
  metaFile(): Promise<MetaFile>;
  stop(): Promise<void>;
}

export async function startLanguageServer(onStatus: (status: DocumentStatus) => void): Promise<LanguageServer> {
  const documentSelector = [
    { language: 'lua', scheme: 'untitled' },
    ...['lua', ...HOST_LANGUAGE_IDS].map((language) => ({ language, scheme: 'file' })),
    { pattern: CASE_FILE_GLOB, scheme: 'file' },
  ];
  const server = { module: bundlePath('server'), transport: TransportKind.ipc };
  const client = new LanguageClient('redisLua', 'Redis Lua', server, { documentSelector });
  client.onNotification(DOCUMENT_STATUS_NOTIFICATION, onStatus);
  await client.start();
  return {
    scripts: () => client.sendRequest(SCRIPTS_REQUEST),
    usersOf: (uri) => client.sendRequest(USERS_REQUEST, { uri }),
    inputNames: (script) => client.sendRequest(INPUT_NAMES_REQUEST, script),
    metaFile: () => client.sendRequest(META_FILE_REQUEST),
    stop: () => client.stop(),
  };
}
