// Recognises Lua files that a program expands before it sends them, by the marks in their text.
import type { Bytes } from '../bytes';
import { escapeRegExp } from '../quoting';

/** Something that reads as an include in a way that we were not told of, such as `-- $include(a.lua)`. */
export interface LikelyInclude {
  request: string;
  /** A regular expression for all includes that are written in this way, with the path as its group. */
  pattern: string;
  /** Offsets in the text. */
  start: number;
  end: number;
}

const OPENER = '(?:(?<=^[ \\t]*)(?:--(?:\\[\\[)?|[#@$])[-\\s#@$!%]{0,4}|<%[=-]?[ \\t]*|\\{[{%]-?[ \\t]*)\\w{0,20}';
const VERB = `(?:include|import|partial|render|template|require|embed|inline)\\w{0,20}[ \\t(:'"<=]{1,5}`;
const REQUEST = `([\\w./-]{1,200})(['">) \\t;]{0,5}(?:-?%[>}]|\\}\\}|\\]\\]|$))`;
const INCLUDE = new RegExp(`(${OPENER}${VERB}|\\{\\{> ?)${REQUEST}`, 'gim');
/** Much quicker to search for, as it starts with a word. */
const MAY_INCLUDE = new RegExp(`${VERB}${REQUEST}`, 'im');

export function findLikelyIncludes(text: string): LikelyInclude[] {
  if (!MAY_INCLUDE.test(text) && !text.includes('{{>')) return [];
  return [...text.matchAll(INCLUDE)]
    .filter(([, before]) => !/^---?[ \t]*@include\s*["']$/.test(before))
    .map(({ 0: whole, 1: before, 2: request, 3: after, index: start }) => ({
      request,
      pattern: `${escapeRegExp(before)}([\\w./-]+)${escapeRegExp(after.trimEnd())}`,
      start,
      end: start + whole.length,
    }));
}

const PLACE = new RegExp(
  [
    // ERB, Jinja and Go's templates.
    /<%.{0,300}?%>|\{=.{0,300}?=\}|\{%.{0,300}?%\}|\{\{[-\s]*[.#/>$]?[A-Za-z_][^{}\r\n]{0,300}\}\}/,
    // Shells and make.
    /[$#%]\{[^{}\r\n]{0,300}\}|\$\(\w+\)|(?<![\w"'])[$@]\w+@?/,
    // Format strings.
    /%(?:\(\w+\)|<\w+>|\[\d\]|\d\$|\d?\.\d)?[sdvqfi]\b/,
    /\{\d+[[.!:][^{}\s]{1,80}\}|\{\w{1,80}(?:![rs]|:[\d.]*[dsf])\}/,
    // A word between marks, which a program replaces.
    /%\w{1,80}%|#\w{1,80}#|<<\w+>>|(?<![\w)\]])<\w{1,80}>|\b__[A-Z\d_]{1,80}__\b/,
    // Parameters, as in SQL and in Carmine.
    /(?<=[(,] ?)(?::\w+|\?\d*)(?= ?[,)])|\b_:\w[\w-]*(?![\w(-])/,
    // The C preprocessor.
    /^#(?:ifn?def|if|define) /,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gms',
);

/** Whether this is a Lua string that holds only a place. */
export function isQuotedPlace(code: string): boolean {
  const content = /^(['"])(.+)\1$/s.exec(code)?.[2];
  return content !== undefined && (content.match(PLACE)?.[0] === content || /^\{\w*\}$/.test(content));
}

/** Whether a name that the code lacks is a part of a place that happens to parse, as in `{{ name }}` or `%s`. */
export function isNameOfPlace(bytes: Bytes, name: string): boolean {
  if (/^__\w+__$/.test(name) || (/^[sdv]$/.test(name) && new RegExp(`^[ \\t]*%${name}\\b`, 'm').test(bytes)))
    return true;
  return new RegExp(`\\{\\{ ?${name}(?:\\.\\w+)* ?\\}\\}|^[ \\t]*\\{${name}\\}\\s*$`, 'm').test(bytes);
}

/** The first place that a template would fill in within a range, such as the line of a syntax error. */
export function findTemplatePlace(
  bytes: Bytes,
  start: number,
  end: number,
): { start: number; end: number } | undefined {
  for (const { 0: text, index } of bytes.matchAll(PLACE)) {
    if (index > end) break;
    if (index + text.length >= start) return { start: index, end: index + text.length };
  }
  return undefined;
}
