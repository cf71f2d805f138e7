import path from 'node:path';
import { type Bytes, toText } from '../bytes';
import { isFile, type ReadText } from './source';
import { tokenize } from './tokens';

/** An `--- @include "path"` line. Offsets are in the file's bytes, and leave out the line end. */
export interface Include {
  start: number;
  end: number;
  /** Missing where the line starts as an include but has no quoted path. */
  request?: string;
}

/** A project's own way to write an include. Each match of `pattern` is replaced by the bytes of a file. */
export interface IncludeRule {
  /** The source of a regular expression. */
  pattern: string;
  /** Relative to `root`. `$1` stands for the first group of the match, and so on. */
  path: string;
  root: string;
}

const DIRECTIVE = /^---?[ \t]*@include\b(?:[ \t]*(?:"([^"]+)"|'([^']+)')[; \t]*(?:--.*)?$)?/;

/** Only comments on lines of their own count: the same words in a long comment or a string are just text. */
export function findIncludes(bytes: Bytes): Include[] {
  if (!bytes.includes('@include')) return [];
  const includes: Include[] = [];
  let previousEnd = 0;
  for (const { kind, text, start, end } of tokenize(bytes)) {
    const match = kind === 'comment' && DIRECTIVE.exec(text);
    if (match && (previousEnd === 0 || /[\r\n]/.test(bytes.slice(previousEnd, start)))) {
      const request = match[1] ?? match[2];
      if (request) includes.push({ start, end, request: toText(request) });
      else if (text.startsWith('---')) includes.push({ start, end });
    }
    previousEnd = end;
  }
  return includes;
}

/** The file that a path means in `folder`, whether or not it exists. `.lua` is optional. */
export function resolveFragment(folder: string, request: string, read?: ReadText): string {
  const file = path.resolve(folder, request.replaceAll('\\', '/'));
  const exists = (candidate: string): boolean => isFile(candidate) || read?.(candidate) !== undefined;
  return /\.lua$/i.test(file) || (!exists(`${file}.lua`) && exists(file)) ? file : `${file}.lua`;
}
