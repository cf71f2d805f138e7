import { readFileSync, statSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { type Bytes, toBytes, toText } from '../bytes';
import { UserError, unlessUserError } from '../user-error';
import type { SourceFile } from './script';

/** Far above any real script, and small enough to analyse in seconds. */
export const MAX_SOURCE_BYTES = 8 * 1024 * 1024;

export const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** Gives the text that an editor shows for a file, or nothing where the file on disk is meant. */
export type ReadText = (file: string) => string | undefined;

/** A file as text for people and as bytes for Redis, both without its BOM. */
export interface Source extends SourceFile {
  bytes: Bytes;
  hasByteOrderMark: boolean;
}

/** Throws a `UserError` for UTF-16. */
export function withoutByteOrderMark(raw: Bytes, path: string): Bytes {
  if (raw.startsWith('\xff\xfe') || raw.startsWith('\xfe\xff')) {
    throw new UserError('the file is saved as UTF-16: save it as UTF-8', { file: path, line: 1 });
  }
  return raw.startsWith(BYTE_ORDER_MARK) ? raw.slice(BYTE_ORDER_MARK.length) : raw;
}

export function sourceFromBytes(raw: Bytes, path: string): Source {
  const bytes = withoutByteOrderMark(raw, path);
  if (raw.length > MAX_SOURCE_BYTES) throw tooLarge(path);
  return { path, text: toText(bytes), bytes, hasByteOrderMark: bytes.length < raw.length };
}

/** Throws a `UserError` where the file cannot be read. */
export function readSource(file: string, read?: ReadText): Source {
  const text = read?.(file);
  if (text === undefined) return sourceFromBytes(readBytes(file), file);
  const saved = isFile(file) ? sourceFromBytes(readBytes(file), file) : undefined;
  // An editor shows neither a BOM nor bytes that are not UTF-8, so the saved file knows better.
  if (saved?.text === text) return saved;
  const shown = sourceFromBytes(toBytes(text), file);
  return { ...shown, hasByteOrderMark: shown.hasByteOrderMark || saved?.hasByteOrderMark === true };
}

/** For a file that the user did not name: nothing where it cannot be read. */
export function tryRead(file: string, read?: ReadText): SourceFile | undefined {
  return unlessUserError(() => ({ path: file, text: readSource(file, read).text }));
}

export function isFile(file: string): boolean {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

/** A text that changes whenever one of the files is saved, made or deleted. */
export function stampOf(files: string[]): string {
  const stamp = (file: string): string => {
    try {
      const { ctimeMs, mtimeMs, size } = statSync(file);
      return `${file} ${ctimeMs} ${mtimeMs} ${size}`;
    } catch {
      return file;
    }
  };
  return files.map(stamp).join('\n');
}

/** The path from a folder to a file, with forward slashes on every system. */
export function relativePath(folder: string, file: string): string {
  return relative(folder, file).replaceAll(sep, '/');
}

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  ENOTDIR: 'no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

/** Turns a failure of the file system into a message for the user. */
export function fileError(action: string, file: string, error: unknown): UserError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new UserError(`cannot ${action} ${file}: ${CAUSES[code] ?? message}`);
}

/** The one way to read a user's file. `what` names its kind in an error, as in "the setup file". */
export function readBytes(file: string, what?: string): Bytes {
  let size: number;
  try {
    size = statSync(file).size;
    if (size <= MAX_SOURCE_BYTES) return readFileSync(file, 'latin1');
  } catch (error) {
    throw fileError(what ? `read ${what}` : 'read', file, error);
  }
  throw tooLarge(file);
}

function tooLarge(file: string): UserError {
  return new UserError(`the file is too large: the limit is ${MAX_SOURCE_BYTES / 2 ** 20} MB`, { file, line: 1 });
}

export function isLuaFile(file: string): boolean {
  return /\.lua$/i.test(file);
}
