// Our requests and notifications beyond standard LSP. They are apart from `protocol.ts`, as the client loads them late.
import { NotificationType, RequestType, RequestType0 } from 'vscode-languageserver-protocol';
import type { DocumentStatus, InputNames, MetaFile, ScriptReference, WorkspaceScript } from './protocol';

export const META_FILE_REQUEST = new RequestType0<MetaFile, void>('redisLua/metaFile');

/** The workspace's scripts, with no fragments. */
export const SCRIPTS_REQUEST = new RequestType0<WorkspaceScript[], void>('redisLua/scripts');

/** From a document's URI to those of the scripts that it is a fragment of. */
export const USERS_REQUEST = new RequestType<{ uri: string }, string[], void>('redisLua/users');

/** The names that calls give to the inputs of a script with no header. */
export const INPUT_NAMES_REQUEST = new RequestType<ScriptReference, InputNames, void>('redisLua/inputNames');

/** From the server, when an open document is first seen or its kind changes. */
export const DOCUMENT_STATUS_NOTIFICATION = new NotificationType<DocumentStatus>('redisLua/documentStatus');
