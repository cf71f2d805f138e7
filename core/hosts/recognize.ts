import { parseLua } from '../lua/parse';
import { usesRedisGlobals } from '../project/detect';
import { outlineOf } from '../script/outline';
import type { Script } from '../script/script';
import { blockStep, codeTokens, KEYWORDS, type Token } from '../script/tokens';
import { scriptFromText, withUnknownRest } from './holes';
import { withOrdinalParameters } from './parameters';
import type { HostFile } from './syntax/tree';
import { format } from './text/formats';
import type { Text } from './text/text';
import type { Usage } from './usage';

export interface Recognized {
  script: Script;
  /** False where it may be only a part of a script. */
  isWhole: boolean;
  /** It parses, does something, and needs no name from outside. */
  isSelfContained: boolean;
  /** The globals that it calls, and that Redis lacks. */
  missingFunctions: string[];
  /** It is not self-contained, or has the marks of a format string. */
  mayBeUnfinished: boolean;
}

function parses({ bytes }: Script): boolean {
  return !('problem' in parseLua(bytes));
}

/**
 * Whether text that does not parse is still code: it starts as a statement does, and on its first line no word
 * follows a value, as in "redis.call() failed" or "return KEYS[1] to the caller".
 */
function readsAsCode(bytes: string, code: Token[]): boolean {
  const [first, second] = code;
  if (first.kind !== 'name' || !(KEYWORDS.has(first.text) || /^[.(=,:[]$/.test(second?.text))) return false;
  if (!code.some(({ text }) => KEYWORDS.has(text) || text === 'redis' || text === 'server')) return false;
  // Template languages have a `redis.call` of their own, and pipe its value on.
  if (bytes.includes(') |> ')) return false;
  if (second?.text === ':' && code[3]?.text !== '(') return false;
  const lineEnd = first.start + bytes.slice(first.start).search(/[\r\n]|$/);
  return !code.some((token, index) => {
    if (index === 0 || token.start > lineEnd || token.kind !== 'name' || KEYWORDS.has(token.text)) return false;
    const before = code[index - 1];
    const followsValue = before.kind === 'symbol' ? /[)\]]/.test(before.text) : !KEYWORDS.has(before.text);
    return followsValue && !/^[.(=,[]$/.test(code[index + 1]?.text);
  });
}

/** Literals that are joined with no space between them read as a sentence does, but hold a real call. */
function hasFullCall(bytes: string, [first]: Token[]): boolean {
  return /^(?:local|if|for|return)/.test(first.text) && /redis\.p?call\( ?['"]\w+['"] ?,/.test(bytes);
}

/** Whether one of these words stands outside every function. */
function hasAtTopLevel(code: Token[], ...words: string[]): boolean {
  const blocks: string[] = [];
  let functions = 0;
  for (const token of code) {
    if (functions === 0 && words.includes(token.text)) return true;
    if (token.text === 'function') functions++;
    if (blockStep(token) > 0) blocks.push(token.text);
    if (blockStep(token) < 0 && blocks.pop() === 'function') functions--;
  }
  return false;
}

/** The script that a string holds, if it holds one. `mayBeFormatted` says that we have not seen how it is sent. */
export function recognizeScript(
  { source, language }: HostFile,
  written: Text,
  usage: Usage,
  mayBeFormatted = false,
): Recognized | undefined {
  let script = scriptFromText(source, written);
  let code = codeTokens(script.bytes);
  const hasParameters = language.grammar === 'c-sharp' && code.some(({ text }) => text === '@');
  const { text, parameters } = hasParameters
    ? withOrdinalParameters(written)
    : { text: written, parameters: undefined };
  if (hasParameters) {
    script = scriptFromText(source, text);
    code = codeTokens(script.bytes);
  }
  const hasShebang = /^\s*#!lua\b/.test(script.bytes);
  if (!hasShebang && !usesRedisGlobals(code)) return undefined;
  let outline = outlineOf(script.bytes);
  let isValid = outline !== undefined || parses(script);
  const isFinished = isValid && !/%[sdv(]|\{\d\}|\{\{/.test(script.bytes);
  // In quotes a place is valid Lua. It is Lua's own only if the script uses patterns or formats.
  const hasQuotedPlaces =
    mayBeFormatted && /%[sdv]\b/.test(script.bytes) && !/\b(?:format|g?match|gsub|find)\b/.test(script.bytes);
  if (hasQuotedPlaces) isValid = false;
  // The string may be filled in where we cannot see it: in another file, or by a client library.
  for (const style of ['percent', 'template'] as const) {
    if (isValid) break;
    const filled = scriptFromText(source, format(text, style));
    isValid = parses(filled);
    if (isValid) [script, outline] = [filled, outlineOf(filled.bytes)];
  }
  // What a template engine would expand may be anything.
  if (!isValid && /<%|\{%|\{\{.{0,300}\}\}/s.test(script.bytes)) script = withUnknownRest(script);
  const isCode =
    isValid || hasShebang || readsAsCode(script.bytes, code) || (usage.isMarked && hasFullCall(script.bytes, code));
  if (!isCode) return undefined;
  const returns = hasAtTopLevel(code, 'return');
  const isScript = usage.isMarked || hasShebang;
  // A lone call, such as "redis.call()" in a test's title or a message, is only a mention.
  const usesInputs = code.some(({ text }) => text === 'KEYS' || text === 'ARGV');
  if (!isScript && !usage.isPart && !usesInputs && !code.some(({ text }) => KEYWORDS.has(text))) return undefined;
  const isTemplate = /%\{|\{\{|<%/.test(script.bytes) || code.some(({ text }) => /^[$@?]$/.test(text));
  const needsNothing =
    outline?.needs.every((name) =>
      script.segments.some(
        ({ kind, start, end }) => kind === 'hole' && end > start && name.includes(script.bytes.slice(start, end)),
      ),
    ) ?? false;
  const acts = returns || hasShebang || hasAtTopLevel(code, 'call', 'pcall');
  const isSelfContained = isValid && acts && needsNothing;
  // Code that only defines functions is there for other code to use, whatever its name.
  const onlyDefines = isValid && !acts && (outline?.unused.length ?? 0) > 0;
  const isWhole =
    ((usage.isMarkedByCall || hasShebang) && !onlyDefines) ||
    (returns && (isValid || isScript || (!isTemplate && /[\r\n]./.test(script.bytes.trim())))) ||
    // A part of a script most often gives itself away by a name that the rest declares.
    isSelfContained;
  const missingFunctions = outline?.needs.filter((name) => script.bytes.includes(`${name}(`)) ?? [];
  return {
    script: parameters ? { ...script, parameters } : script,
    isWhole,
    isSelfContained,
    missingFunctions,
    mayBeUnfinished: !(isFinished && isSelfContained),
  };
}
