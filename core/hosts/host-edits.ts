import { toBytes } from '../bytes';
import { applyEdits, type TextEdit } from '../script/edits';
import { lineEndOf, lineStartAt } from '../script/lines';
import { segmentAt, toScriptOffset } from '../script/locations';
import type { Script } from '../script/script';
import { findHostScripts } from './hosts';

type Spelling = (lua: string) => string;

const asTyped: Spelling = (lua) => lua;

const QUOTINGS: Spelling[] = [
  asTyped,
  (lua) => lua.replace(/["\\]/g, '\\$&'),
  (lua) => lua.replace(/['\\]/g, '\\$&'),
  (lua) => lua.replace(/[`\\$]/g, '\\$&'),
  (lua) => lua.replaceAll('"', '""'),
];
const BRACES: Spelling[] = [asTyped, (lua) => lua.replace(/[{}%]/g, '$&$&')];

/** A hole's stand-in is numbered by its place, which an edit may change. */
const comparable = (bytes: string): string => bytes.replace(/__hole\d+/g, '__hole').replaceAll('\r\n', '\n');

/** Letters and plain signs, in plain text, mean the same in every kind of string. Most fixes are such. */
function isHarmless(script: Script, { range: { file, start, end }, text: lua }: TextEdit): boolean {
  const { kind, source } = segmentAt(script, toScriptOffset(script, file, start) ?? 0) ?? script.segments[0];
  const before = script.sources[0].text[start - 1];
  // In Ruby any sign may close a string, and `#` may start an interpolation.
  const plain = /\.(?:rb|rake)$/i.test(file) ? /^[\w )\]][\w .,=]+$/ : /^[\w ()\]][\w .,=~()#<>]+$/;
  return kind === 'copy' && source.start < start && end < source.end && plain.test(before + lua);
}

/**
 * Spells edits of Lua code so that they can stand in the host's string. Each spelling is tried by reading the edited
 * file again, and only one that gives just the wanted script is taken. There may be none.
 */
export function spellForHost(script: Script, edits: TextEdit[]): TextEdit[] | undefined {
  const [{ path, text }] = script.sources;
  // A constant of another file may serve other scripts too.
  if (edits.some(({ range }) => range.file !== path)) return undefined;
  const inScript: TextEdit[] = [];
  for (const { range, text: lua } of edits) {
    const [start, end] = [range.start, range.end].map((offset) => toScriptOffset(script, path, offset));
    if (start === undefined || end === undefined) return undefined;
    if (script.segments.some((part) => part.kind === 'hole' && part.start < end && start < part.end)) return undefined;
    inScript.push({ range: { file: path, start, end }, text: toBytes(lua) });
  }
  if (edits.every((edit) => isHarmless(script, edit))) return edits;
  const wanted = comparable(applyEdits(script.bytes, inScript));
  const lineEnd = lineEndOf(text);
  const before = text.slice(lineStartAt(text, edits[0].range.start), edits[0].range.start);
  // Indented first: a language that takes indentation off each line refuses a line that lacks it.
  const typed = [lineEnd + /^[ \t]*/.exec(before)?.[0], lineEnd];
  const spansLines = script.segments.some(({ source }) => /[\r\n]/.test(text.slice(source.start, source.end)));
  const lineEnds = new Set(spansLines ? [...typed, '\\n'] : ['\\n', ...typed]);
  const tried = new Set<string>();
  for (const quote of QUOTINGS) {
    for (const brace of BRACES) {
      for (const newLine of lineEnds) {
        const spelt = edits.map((edit) => ({ ...edit, text: brace(quote(edit.text)).replace(/\r?\n/g, newLine) }));
        const key = spelt.map((edit) => edit.text).join('\0');
        if (tried.has(key)) continue;
        tried.add(key);
        const edited = findHostScripts(path, applyEdits(text, spelt));
        if (edited.some(({ bytes }) => comparable(bytes) === wanted)) return spelt;
      }
    }
  }
  return undefined;
}
