import { readdirSync } from 'node:fs';
import path from 'node:path';
import { type Bytes, toBytes, toText } from '../bytes';
import { cached } from '../cached';
import { isFile, isLuaFile, type ReadText, relativePath, type Source } from './source';
import { tokenize } from './tokens';

/** An `--- @include "path"` line. Offsets are in the file's bytes, and leave out the line end. */
export interface Include {
  start: number;
  end: number;
  /** Missing where the line starts as an include but has no quoted path. */
  request?: string;
  /** For a match of an `includes` pattern: the folder that the path starts from. Such a file goes in every time. */
  root?: string;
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

/** Where several rules match, the one whose file exists and shares the most of its path with the including file. */
function nearestMatch(matches: Required<Include>[], from: string, read?: ReadText): Include {
  const closeness = ({ root, request }: Required<Include>): number => {
    const file = resolveFragment(root, request, read);
    return isFile(file) && file !== path.resolve(from)
      ? -path.relative(from, file).split('..').length
      : Number.MIN_SAFE_INTEGER;
  };
  return matches.length === 1 ? matches[0] : matches.toSorted((a, b) => closeness(b) - closeness(a))[0];
}

/** A file's `@include` lines and the matches of its project's patterns, in order. */
export function allIncludes({ path: file, bytes }: Source, rules: IncludeRule[], read?: ReadText): Include[] {
  if (rules.length === 0) return findIncludes(bytes);
  const matches = new Map<number, Required<Include>[]>();
  for (const { pattern, path: target, root } of rules) {
    for (const match of bytes.matchAll(new RegExp(toBytes(pattern), 'gm'))) {
      const request = target.replace(/\$(\d)/g, (_, group) => toText(match[group] ?? ''));
      if (match[0] !== '')
        cached(matches, match.index, () => []).push({
          start: match.index,
          end: match.index + match[0].length,
          request,
          root,
        });
    }
  }
  let reached = 0;
  return [...[...matches.values()].map((alike) => nearestMatch(alike, file, read)), ...findIncludes(bytes)]
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => {
      if (start < reached) return false;
      reached = end;
      return true;
    });
}

/**
 * The file that a path means in `folder`, whether or not it exists. `.lua` is optional. A path in the wrong letter case
 * gives the file's real name, so that it is one file on every system.
 */
export function resolveFragment(folder: string, request: string, read?: ReadText): string {
  const file = path.resolve(folder, request.replaceAll('\\', '/'));
  const choices = isLuaFile(file) ? [file] : [`${file}.lua`, file];
  const found = choices.find((choice) => isFile(choice) || read?.(choice) !== undefined);
  if (!found) return choices.map((choice) => realSpelling(folder, choice)).find(isFile) ?? choices[0];
  const name = path.basename(found);
  const otherCase = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  const ignoresCase = isFile(path.join(path.dirname(found), otherCase));
  return ignoresCase ? realSpelling(folder, found) : found;
}

/** How to write a path that `resolveFragment` took in the wrong letter case. Nothing where it is right. */
export function correctedRequest(folder: string, request: string, file: string): string | undefined {
  if (file.startsWith(path.resolve(folder, request.replaceAll('\\', '/')))) return undefined;
  return relativePath(folder, file);
}

/** The file with the names that lead to it from `folder` as the disk has them. */
function realSpelling(folder: string, file: string): string {
  let reached = path.resolve(folder);
  try {
    for (const typed of path.relative(reached, file).split(path.sep)) {
      const names = typed === '..' ? [] : readdirSync(reached);
      const real = names.includes(typed) ? typed : names.find((name) => name.toLowerCase() === typed.toLowerCase());
      reached = path.resolve(reached, real ?? typed);
    }
  } catch {
    return file;
  }
  return reached;
}
