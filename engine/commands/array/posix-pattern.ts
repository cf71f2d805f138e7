// ARGREP's regular expressions are POSIX's extended ones, over bytes. This rewrites one for RE2, with Redis's errors.
import type { Bytes } from '../../../core/bytes';
import { notImplemented, ReplyError } from '../../errors';
import { compileRegularExpression } from '../regular-expression';

const MOST_REPEATS = 255;
const CLASSES = /^(?:alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)$/;
const TOKEN = /\\x[\da-fA-F]{2}|\\.?|\[\^?\]?(?:\[:\w*:\]|[^\]])*\]?|\{[^}]*\}?\??|\(\?[a-zA-Z-]*[:)]|[*+?]\??|./gs;
const ESCAPES: Record<string, string> = { '<': '\\b', '>': '\\b', e: '\\x1b', s: '[[:space:]]', S: '[^[:space:]]' };

/** RE2 has one mark for both edges of a word, which is the same only beside a letter. */
const UNCLEAR_EDGE = /\\<(?!\w(?![*?{]))|(?<!\w)\\>/;

const invalid = (cause: string): ReplyError => new ReplyError(`ERR invalid regular expression: ${cause}`);

/** Bytes above 127 move to where Unicode has no letters, so that they have no case and are in no class. */
const codeOf = (byte: number): number => (byte < 0x80 ? byte : 0xe000 + byte);
const literal = (byte: Bytes): string => `\\x{${codeOf(byte.charCodeAt(0)).toString(16)}}`;

function escaped(token: Bytes): string {
  const rest = token.slice(1);
  if (rest === '') throw invalid('Trailing backslash');
  if (/\d/.test(rest[0])) throw new ReplyError('ERR regular expression backreferences are not supported');
  if (rest.length > 1) return literal(String.fromCharCode(Number.parseInt(rest.slice(1), 16)));
  if (rest === 'Q' || rest === 'x') throw notImplemented(`${token} in this place of a regular expression`);
  return ESCAPES[rest] ?? (/[bBdDwWtnrfa]/.test(rest) ? token : literal(rest));
}

function bracket(token: Bytes): string {
  const [, negation, members] = /^\[(\^?)(.*)\]$/s.exec(token) ?? [];
  if (!members) throw invalid("Missing ']'");
  if (/\[[.=]/.test(members)) throw invalid('Unknown collating element');
  const parts = [...members.matchAll(/\[:(\w*):\]|(.)-(.)|./gs)].map(([part, name, low, high]) => {
    if (name !== undefined && !CLASSES.test(name)) throw invalid('Unknown character class name');
    if (low > high) throw invalid('Invalid character range');
    return name ? part : low ? `${literal(low)}-${literal(high)}` : literal(part);
  });
  return `[${negation}${parts.join('')}]`;
}

function bounds(token: Bytes): string {
  const [, low, comma, high] = /^\{(\d*)(,?)(\d*)\}\??$/.exec(token) ?? [];
  if (/^\{\d*,?\d*$/.test(token)) throw invalid("Missing '}'");
  if (low + comma === '' || low === undefined || (high && Number(low) > Number(high))) {
    throw invalid('Invalid contents of {}');
  }
  if (Math.max(Number(low), Number(high)) > MOST_REPEATS) {
    throw invalid(`Maximum repetition in {} larger than ${MOST_REPEATS}`);
  }
  return `{${Number(low)}${comma}${high && Number(high)}}`;
}

function toRe2(pattern: Bytes): string {
  let result = '';
  /** Where the last atom starts in the result, and where each open group does. */
  let atom = 0;
  const groups: number[] = [];
  let previous = '';
  for (const token of pattern.match(TOKEN) ?? []) {
    if (/^[*+?{]/.test(token)) {
      if (/^[*+]/.test(token) && /^[*+?{]/.test(previous) && !/.\?$/.test(previous)) {
        throw invalid('Invalid use of repetition operators');
      }
      if (/^(?:[$^]|\\[<>bB])$/.test(previous)) throw notImplemented(`a repeated ${previous} in a regular expression`);
      result = `${result.slice(0, atom)}(?:${result.slice(atom)})${token[0] === '{' ? bounds(token) : token}`;
    } else if (token === ')' && groups.length > 0) {
      atom = groups.pop() as number;
      result += token;
    } else if (token[0] === '(' || token === '|') {
      if (/[(:]$/.test(token)) groups.push(result.length);
      result += token;
      atom = result.length;
    } else {
      atom = result.length;
      if (token[0] === '\\') result += escaped(token);
      else result += token[0] === '[' ? bracket(token) : /[.^$]/.test(token) ? token : literal(token);
    }
    previous = token;
  }
  if (groups.length > 0) throw invalid("Missing ')'");
  return result;
}

export function compilePosixPattern(pattern: Bytes, ignoreCase: boolean): (text: Bytes) => boolean {
  if (pattern === '') throw new ReplyError('ERR regular expression is empty');
  const compiled = compileRegularExpression((ignoreCase ? '(?is)' : '(?s)') + toRe2(pattern));
  if (!compiled || UNCLEAR_EDGE.test(pattern)) throw notImplemented('this regular expression');
  return (text) =>
    compiled.test(text.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(codeOf(byte.charCodeAt(0)))));
}
