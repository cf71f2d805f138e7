// The regular expressions of host languages that are plain enough to mean the same in all of them.
import { escapeRegExp } from '../../quoting';
import { callOf } from '../syntax/expressions';
import type { SyntaxNode } from '../syntax/tree';

/** Characters, white space and classes of them, each with or without a count. No anchor, group or choice. */
const CHARACTER = String.raw`(?:\\[nrst]|\\\W|[\w\s,;:=-])`;
const PLAIN = new RegExp(String.raw`^(?:(?:${CHARACTER}|\[${CHARACTER}+\])(?:[+*?]|\{\d,?\d?\})?){1,20}$`);
/** With more counts than this, a search can take very long. */
const MAX_COUNTS = 3;

/** A global pattern for any of these words, as they are. */
export function literally(...words: string[]): RegExp {
  return new RegExp(words.map(escapeRegExp).join('|'), 'g');
}

/** A pattern as JavaScript has it, if it is a plain one. Where `^` means the start of any line, it may begin with that. */
export function plainPattern(written: string, isMultiline = false): RegExp | undefined {
  const startsLine = isMultiline && written.startsWith('^');
  const source = written.slice(startsLine ? 1 : 0);
  if (!PLAIN.test(source) || (source.match(/[+*?{]/g)?.length ?? 0) > MAX_COUNTS) return undefined;
  // JavaScript's `\s` would also take a byte of a longer character.
  const ascii = source.replace(/\[(?:\\.|[^\]])*\]|\\./gs, (part) =>
    part === '\\s' ? '[ \\t-\\r]' : part.replace(/\\./gs, (escaped) => (escaped === '\\s' ? ' \\t-\\r' : escaped)),
  );
  if (/\[[^\]]*[^[\\]-[^\]]/.test(source)) return undefined;
  const pattern = new RegExp(startsLine ? `(?<![^\\n])${ascii}` : ascii, 'g');
  return ''.match(pattern) ? undefined : pattern;
}

/** In Lua, `%` does what a backslash does elsewhere, and `-` is a count. */
export function plainLuaPattern(source: string): RegExp | undefined {
  return /(?<!%)[-{\\]|%[^s\W]/.test(source) ? undefined : plainPattern(source.replace(/%(.)/gs, '\\$1'));
}

/** The source and flags of `/a/g` or `~r/a/`, and of PHP's `'#a#'`. */
export function delimitedPattern(written: string): { source: string; flags: string } | undefined {
  const [, , source, flags] = /^(?:~[rR])?([/#~"|])(.*)\1([a-z]*)$/s.exec(written) ?? [];
  return source === undefined ? undefined : { source, flags };
}

/** The string that `Regex("a")`, `"a".toRegex()` or `regexp.MustCompile("a")` makes a pattern of. */
export function compiledString(node: SyntaxNode): SyntaxNode | undefined {
  const call = callOf(node);
  if (call?.name === 'toRegex' && call.args.length === 0) return call.owner;
  return call?.args.length === 1 && /^(?:Regex|MustCompile|compile)$/.test(call.name) ? call.args[0].value : undefined;
}
