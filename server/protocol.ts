/** What the language server and our client share beyond standard LSP. It imports nothing, so both can bundle it. */

export const RUN_COMMAND = 'redisLua.runScript';
export const DEBUG_COMMAND = 'redisLua.debugScript';
/** Takes a file's URI. */
export const SAVE_FILE_COMMAND = 'redisLua.saveFile';
/** These ask which case is meant. */
export const RUN_CASE_COMMAND = 'redisLua.runCase';
export const DEBUG_CASE_COMMAND = 'redisLua.debugCase';

export const CASE_FILE_GLOB = '**/*.test.{yaml,yml}';

/** The one argument of a lens's command. */
export interface ScriptReference {
  uri: string;
  /** Picks a string in a host file: an offset in the document's text. */
  offset?: number;
  /** The SHA1 of that string, as an edit may have put another at the offset since. */
  sha?: string;
  functionName?: string;
  caseName?: string;
  /** The host program's call that the inputs start from. */
  call?: CallValues;
}

/** What a call passes. A value that is no literal is null. */
export interface CallValues {
  keys: (string | null)[];
  args: (string | null)[];
  /** It may pass more than these. */
  hasMore: boolean;
  names: InputNames;
}

/** What a script's calls name its keys and arguments, or null where they have no name for one. */
export interface InputNames {
  keys: (string | null)[];
  args: (string | null)[];
}

/** The Redis API as `---@meta` annotations, for lua-language-server's `workspace.library`. */
export interface MetaFile {
  name: string;
  text: string;
}

export interface WorkspaceScript extends ScriptReference {
  /** Where it starts, counted from 0. */
  line: number;
  /** For a string, where no other script of its file has that name. */
  name?: string;
  /** Missing where the bytes are not all known. */
  sha?: string;
  /** What a Function library registers. */
  functions: string[];
}

export interface DocumentStatus {
  uri: string;
  /** `host` is a file of another language that holds scripts, and `cases` is a case file. */
  kind: 'script' | 'fragment' | 'host' | 'cases' | 'other';
}

/** The languages whose documents the server wants, besides `lua`. */
export const HOST_LANGUAGE_IDS = [
  'javascript',
  'javascriptreact',
  'typescript',
  'typescriptreact',
  'python',
  'go',
  'ruby',
  'java',
  'csharp',
  'php',
  'rust',
  'kotlin',
  'scala',
  'elixir',
  'c',
  'cpp',
];
