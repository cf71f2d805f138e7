// A bundle of its own, as vscode-languageclient is larger than all the rest of the client.
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { bundlePath } from '../../core/bundle-path';
import { CASE_FILE_GLOB, HOST_LANGUAGE_IDS } from '../../server/protocol';

export function createLanguageClient(): LanguageClient {
  const documentSelector = [
    { language: 'lua', scheme: 'untitled' },
    ...['lua', ...HOST_LANGUAGE_IDS].map((language) => ({ language, scheme: 'file' })),
    { pattern: CASE_FILE_GLOB, scheme: 'file' },
  ];
  const server = { module: bundlePath('server'), transport: TransportKind.ipc };
  return new LanguageClient('redisLua', 'Redis Lua', server, { documentSelector });
}
