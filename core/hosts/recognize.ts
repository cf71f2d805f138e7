import { parseLua } from '../lua/parse';
import { usesRedisGlobals } from '../project/detect';
import { outlineOf } from '../script/outline';
import type { Script, SourceFile } from '../script/script';
import { blockStep, codeTokens, KEYWORDS, type Token } from '../script/tokens';
import { scriptFromPieces, withPlaceholders, withUnknownRest } from './holes';
import type { Piece } from './pieces';
import type { Usage } from './usage';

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

/**
 * The script that a string holds, if it holds one. Where it may be only a part of a script, it is marked so, and
 * nothing is then said of its syntax or of names that the rest may declare.
 */
export function recognizeScript(source: SourceFile, pieces: Piece[], usage: Usage): Script | undefined {
  let script = scriptFromPieces(source, pieces);
  const code = codeTokens(script.bytes);
  const hasShebang = /^\s*#!lua\b/.test(script.bytes);
  if (!hasShebang && !usesRedisGlobals(code)) return undefined;
  let isValid = parses(script);
  // The string may be filled in where we cannot see it: in another file, or by a client library.
  for (const style of ['percent', 'template'] as const) {
    if (isValid) break;
    const filled = scriptFromPieces(source, withPlaceholders(source.text, pieces, style));
    isValid = parses(filled);
    if (isValid) script = filled;
  }
  const isCode =
    isValid || hasShebang || readsAsCode(script.bytes, code) || (usage.named && hasFullCall(script.bytes, code));
  if (!isCode) return undefined;
  const returns = hasAtTopLevel(code, 'return');
  const isScript = usage.named || hasShebang;
  // A lone call, such as "redis.call()" in a test's title or a message, is only a mention.
  const usesInputs = code.some(({ text }) => text === 'KEYS' || text === 'ARGV');
  if (!isScript && !usage.partial && !usesInputs && !code.some(({ text }) => KEYWORDS.has(text))) return undefined;
  const isTemplate = /%\{|\{\{|<%/.test(script.bytes) || code.some(({ text }) => /^[$@?]$/.test(text));
  const isWhole =
    isScript ||
    (returns && (isValid || (!isTemplate && /\n./.test(script.bytes.trim())))) ||
    // A part of a script most often gives itself away by a name that the rest declares.
    (isValid && hasAtTopLevel(code, 'call', 'pcall') && outlineOf(script.bytes)?.needs.length === 0);
  return isWhole && !usage.partial ? script : withUnknownRest(script);
}
