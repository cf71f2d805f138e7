import type { Piece } from './pieces';
import type { HostLanguage, HostToken, Literal } from './scanner';

/** A list of tokens, with the partner of each bracket and the bracket that each token is in, or -1. */
export interface Code {
  tokens: HostToken[];
  partner: Int32Array;
  parent: Int32Array;
}

/** An expression that makes one string, from token `first` to token `last`. */
export interface Chain {
  code: Code;
  first: number;
  last: number;
  parts: (Literal | Piece)[];
}

export function matchBrackets(tokens: HostToken[]): Code {
  const partner = new Int32Array(tokens.length).fill(-1);
  const parent = new Int32Array(tokens.length);
  const open: number[] = [];
  for (const [index, { text }] of tokens.entries()) {
    const opener = text === ')' || text === ']' || text === '}' ? open.pop() : undefined;
    if (opener !== undefined) {
      partner[opener] = index;
      partner[index] = opener;
    }
    parent[index] = open.at(-1) ?? -1;
    if (text === '(' || text === '[' || text === '{') open.push(index);
  }
  return { tokens, partner, parent };
}

/** The last token of an operand such as `a.b(c)[d]`, or `from - 1` where none starts there. */
function operandEnd({ tokens, partner }: Code, from: number, concat: string): number {
  let at = from;
  for (let wantsWord = true; at < tokens.length; at++) {
    const { kind, text, startsLine } = tokens[at];
    if ((text === '(' || text === '[') && partner[at] > at && (wantsWord || !startsLine)) at = partner[at];
    else if (kind === 'symbol' ? text === concat || !/^(?:\??\.|->|::)$/.test(text) : !wantsWord) break;
    wantsWord = kind === 'symbol' && text !== '(' && text !== '[';
  }
  return at - 1;
}

/** Follows the concatenation that starts at a string. Each operand that is not a literal is a hole. */
function readChain(code: Code, first: number, { concat, adjacent }: HostLanguage, used: Set<number>): Chain {
  const { tokens, parent } = code;
  const chain: Chain = { code, first, last: first, parts: [] };
  if (tokens[first - 1]?.text === concat && first >= 2) {
    chain.parts.push({ kind: 'hole', start: tokens[first - 2].start, end: tokens[first - 2].end });
    chain.first -= 2;
  }
  for (let at = first; at < tokens.length; ) {
    const { literal, start } = tokens[at];
    chain.last = literal ? at : operandEnd(code, at, concat);
    if (literal) used.add(at);
    chain.parts.push(literal ?? { kind: 'hole', start, end: Math.max(start, tokens[chain.last].end) });
    const next = tokens[chain.last + 1];
    const mayAbut = adjacent && (!next?.startsLine || (adjacent === 'also in brackets' && parent[at] >= 0));
    if (literal && next?.literal && mayAbut) at++;
    else if (next?.text === concat) at = chain.last + 2;
    else break;
  }
  return chain;
}

/** Where the items of a list are joined into one string: the separator, and the extent of the whole expression. */
function joinAround(code: Code, chain: Chain): { separator?: Literal; first: number; last: number } | undefined {
  const { tokens, partner, parent } = code;
  const open = parent[chain.first];
  const close = partner[open] ?? -1;
  if (close < 0) return undefined;
  const isJoin = (at: number): boolean => /^(?:join|implode)$/i.test(tokens[at]?.text);
  if (
    isJoin(close + 2) &&
    tokens[close + 1].text === '.' &&
    tokens[close + 4]?.literal &&
    partner[close + 3] === close + 5
  ) {
    return { separator: tokens[close + 4].literal, first: open, last: close + 5 };
  }
  const call = isJoin(open - 1) ? open : parent[open];
  if (!isJoin(call - 1) || partner[call] < 0) return undefined;
  const last = partner[call];
  // Python has the separator before `.join`, Go has it last, and the others first.
  const candidates = [call - 3, call + 1, last - 1].filter((at) => tokens[at]?.literal && at !== chain.first);
  const separator = candidates.find((at) => at < call || (parent[at] === call && (at < chain.first || call !== open)));
  if (separator === undefined) return undefined;
  return { separator: tokens[separator].literal, first: tokens[call - 2]?.text === '.' ? call - 3 : call - 1, last };
}

/** `["a", "b"].join("\n")` and its like, where each item is a string. */
function readJoin(chain: Chain, language: HostLanguage, used: Set<number>): Chain | undefined {
  const { code } = chain;
  const { tokens, parent, partner } = code;
  const join = joinAround(code, chain);
  const open = parent[chain.first];
  const isFirstItem =
    chain.first === open + 1 || (chain.first === open + 3 && tokens[open + 1].literal === join?.separator);
  if (!join?.separator || !isFirstItem) return undefined;
  const { body, decode } = join.separator;
  const typed = decode(body.pieces).filter(({ start, end }) => end > start);
  const bytes = typed.length === 1 && typed[0].kind === 'escape' ? typed[0].bytes : undefined;
  const parts = [...chain.parts];
  let last = chain.last;
  while (tokens[last + 1]?.text === ',' && tokens[last + 2]?.literal) {
    const { end } = tokens[last];
    const item = readChain(code, last + 2, language, used);
    if (bytes === undefined) parts.push(...typed);
    else parts.push({ kind: 'escape', start: end, end, bytes });
    for (const part of item.parts) parts.push(part);
    last = item.last;
  }
  const rest = tokens[last + 1]?.text === ',' ? last + 2 : last + 1;
  if (rest < partner[open]) parts.push({ kind: 'hole', start: tokens[rest].start, end: tokens[rest].end });
  return { code, first: join.first, last: join.last, parts };
}

/** Every string expression, in order. */
export function findChains(code: Code, language: HostLanguage): Chain[] {
  const used = new Set<number>();
  const chains: Chain[] = [];
  for (const [index, { literal }] of code.tokens.entries()) {
    if (!literal || used.has(index)) continue;
    const chain = readChain(code, index, language, used);
    chains.push(readJoin(chain, language, used) ?? chain);
  }
  return chains;
}
