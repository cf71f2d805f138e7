import { type Bytes, toText } from '../bytes';
import type { Span } from './syntax-tree';

/** The limits of Lua 5.1 for one function, which the engine's compiler and the linter both apply. */
export const MAX_LOCALS = 200;
export const MAX_UPVALUES = 60;

export interface SyntaxProblem {
  span: Span;
  message: string;
  /** The span is another language's syntax, whatever the rest of the script holds. */
  foreign?: boolean;
  /** What Lua 5.1 writes in place of the span. */
  replacement?: string;
}

/** How far around an error its cause is looked for. */
const REACH = 80;

/** Habits from other languages and later Luas, each with the 5.1 way. */
const FOREIGN: [pattern: RegExp, advice: string, replacement?: string][] = [
  [/!==?/g, 'Write `~=`.', '~='],
  [/===/g, 'Write `==`.', '=='],
  [/&&/g, 'Write `and`.', 'and'],
  [/\|\|/g, 'Write `or`.', 'or'],
  [/!/g, 'Write `not`.'],
  [/\/\//g, 'Write `math.floor(a / b)` to divide, or `--` to start a comment.'],
  [/\/\*/g, 'Write a comment as `--[[ ... ]]`.'],
  [/\*\*/g, 'Write `^`.', '^'],
  [/(?:[-+*/%]|\.\.)=|\+\+/g, 'Write the assignment in full, as in `x = x + 1`.'],
  [/<(?:const|close)>/g, 'Leave the attribute out.'],
  [/&/g, 'Write `bit.band(a, b)`.'],
  [/\|/g, 'Write `bit.bor(a, b)`.'],
  [/<</g, 'Write `bit.lshift(a, n)`.'],
  [/>>/g, 'Write `bit.rshift(a, n)`.'],
  [/~(?!=)/g, 'Write `bit.bxor(a, b)` or `bit.bnot(a)`.'],
  [/\bgoto\b(?=[ \t]+\w)|::\w+::/g, 'Use `if`, or `break` out of a `repeat ... until true` block.'],
  [/\bcontinue\b/g, 'Put the rest of the loop in an `if`, or `break` out of a `repeat ... until true` block.'],
  [/\belif\b/g, 'Write `elseif`.', 'elseif'],
];

/** Explains an error that the parser met at `index`, when its last whole node ended at `reached`. */
export function explainSyntaxError(bytes: Bytes, index: number, message: string, reached: number): SyntaxProblem {
  const at = Math.min(index, bytes.length);
  // The parser stops at the habit, within it, or at the token after it.
  const before = bytes.slice(0, at).trimEnd().length;
  const from = Math.max(0, before - REACH);
  const nearby = bytes.slice(from, at + REACH);
  for (const [pattern, advice, replacement] of FOREIGN) {
    for (const match of nearby.matchAll(pattern)) {
      const span: Span = [from + match.index, from + match.index + match[0].length];
      const endsComment = span[1] < at && /--[^\r\n]*$/.test(nearby.slice(0, match.index));
      if (span[0] > at || span[1] < before || endsComment || message.startsWith('unfinished')) continue;
      return { span, message: `Lua 5.1 has no \`${match[0]}\`. ${advice}`, foreign: true, replacement };
    }
  }
  const text = `${toText(message.slice(0, 2 * REACH)).replace(/\s+/g, ' ')}.`;
  if (message.startsWith('unfinished string')) return { span: [Math.max(0, at - 2), at - 1], message: text };
  if (message.startsWith('unfinished long')) {
    const opening = /\[=*\[/g;
    opening.lastIndex = reached;
    const start = opening.exec(bytes)?.index ?? reached;
    return { span: [start, Math.min(start + 2, bytes.length)], message: text };
  }
  if (at === bytes.length) return { span: [Math.max(0, before - 1), before], message: text };
  const token = /^(?:\w+|[\x80-\xff]+|.)/s.exec(bytes.slice(at, at + REACH))?.[0] ?? '';
  const advice = token >= '\x80' ? ` \`${toText(token)}\` is not ASCII, so it can only be in a string or comment.` : '';
  return { span: [at, at + token.length], message: advice ? advice.trim() : text };
}
