// Recognises Lua files that a program expands before it sends them, by the marks in their text.
import type { Bytes } from '../bytes';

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

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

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

/** The places of ERB, Jinja, Go's templates, shells and format strings. */
const PLACE =
  /<%.{0,300}?%>|\{=.{0,300}?=\}|\{%.{0,300}?%\}|\{\{[-\s]*[.#/>$]?[A-Za-z_][^{}\n]{0,300}\}\}|[$#%]\{[^{}\n]{0,300}\}|%(?:\(\w+\)|<\w+>|\[\d\]|\d\$)?[sdvqf]\b|(?<![\w"'])[$@]\w+@?|%[A-Z_]{3,}%|<<\w+>>/gs;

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
