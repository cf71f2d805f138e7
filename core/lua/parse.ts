import { type Chunk, type Comment, type Identifier, type Node, parse, type StringLiteral } from 'luaparse';
import type { Bytes } from '../bytes';
import { MAX_SOURCE_BYTES } from '../script/source';
import { codeTokens } from '../script/tokens';
import { useCompactNodes } from './compact-nodes';
import { explainSyntaxError, type SyntaxProblem } from './syntax-errors';
import { type Call, isCall, type Span } from './syntax-tree';

useCompactNodes();

export const TOO_DEEP = 'This is nested too deeply: Lua allows about 200 levels of blocks and expressions.';

export interface ParsedLua {
  /** `globals` is there only if the option `scopes` is set. */
  chunk: Chunk & { globals?: Identifier[] };
  comments: Comment[];
  strings: StringLiteral[];
  calls: Call[];
}

type FoundNodes = Omit<ParsedLua, 'chunk'>;

interface ParseFailure {
  problem: SyntaxProblem;
  /** The error in luaparse's own words, where luaparse found it. */
  cause?: { index: number; message: string };
}

interface ParseOptions {
  /** Lists the globals that the code uses. It takes more than linear time. */
  scopes?: boolean;
  /** Called for each node, after the nodes inside it. */
  onNode?: (node: Node) => void;
}

class Refusal extends Error {
  constructor(readonly problem: SyntaxProblem) {
    super(problem.message);
  }
}

/** Parses Lua 5.1. Offsets and string values are in bytes. The limits that depend on scopes are the binder's. */
export function parseLua(bytes: Bytes, options: ParseOptions = {}): ParsedLua | ParseFailure {
  if (bytes.length > MAX_SOURCE_BYTES) {
    return { problem: { span: [0, 0], message: 'This script is larger than 8 MB, the most that can be checked.' } };
  }
  // luaparse refuses `break;`.
  const patched = bytes.replace(/(\bbreak\s*);/g, '$1 ');
  const parsed = parseAs(patched, bytes, options);
  const isAmbiguous = 'problem' in parsed && parsed.problem.message.startsWith('ambiguous syntax');
  return isAmbiguous ? parseAs(withCalledStringsOnOneLine(patched), bytes, options) : parsed;
}

/** luaparse takes a `(` that follows a string of several lines to be on a line of its own. */
function withCalledStringsOnOneLine(bytes: Bytes): Bytes {
  const tokens = codeTokens(bytes);
  let result = '';
  tokens.forEach(({ kind, text, start }, at) => {
    if (kind === 'string' && tokens[at + 1]?.text === '(')
      result += bytes.slice(result.length, start) + text.replace(/[\r\n]/g, ' ');
  });
  return result + bytes.slice(result.length);
}

/** `patched` is `bytes` with spaces in place of what luaparse gets wrong. */
function parseAs(patched: Bytes, bytes: Bytes, { scopes = false, onNode }: ParseOptions): ParsedLua | ParseFailure {
  const found: FoundNodes = { comments: [], strings: [], calls: [] };
  let last: Node | undefined;
  const onCreateNode = (node: Node): void => {
    last = node;
    onNode?.(node);
    if (node.type !== 'Identifier') inspect(node, bytes, found);
  };
  try {
    // luaparse takes a string such as 'end' for the keyword, unless it leaves strings unread.
    const chunk = parse(patched, { ranges: true, scope: scopes, encodingMode: 'none', onCreateNode });
    return { chunk, ...found };
  } catch (error) {
    const reached = last?.range[1] ?? 0;
    if (error instanceof Refusal) return { problem: error.problem };
    if (error instanceof RangeError) return { problem: { span: [reached, reached], message: TOO_DEEP } };
    const { message, index } = error as Error & { index?: number };
    // luaparse fails with a TypeError on a few tokens that cannot start a script.
    const words = index === undefined ? 'unexpected symbol' : message.replace(/^\[\d+:\d+\] /, '');
    const cause = { index: index ?? reached, message };
    return { problem: explainSyntaxError(bytes, cause.index, words, reached), cause };
  }
}

function refuse(span: Span, message: string): never {
  throw new Refusal({ span, message });
}

/** Refuses what luaparse lets through and Lua 5.1 does not, notes the parentheses that it drops, and fills `found`. */
function inspect(node: Node, bytes: Bytes, found: FoundNodes): void {
  switch (node.type) {
    case 'StringLiteral':
      node.raw = bytes.slice(node.range[0], node.range[1]);
      node.value = stringValue(node.raw);
      found.strings.push(node);
      break;
    case 'NumericLiteral':
      if (/^0x.*[.+-]/i.test(node.raw) || /[\w.]/.test(bytes.charAt(node.range[1]))) {
        refuse(node.range, 'Malformed number. Put a space between a number and what follows it.');
      }
      break;
    case 'CallExpression':
      refuseLeadingComma(node.base.range[1], node.arguments[0], bytes);
      markTruncated(node.arguments.at(-1), node.range[1] - 1, bytes);
      found.calls.push(node);
      break;
    case 'ReturnStatement':
      refuseLeadingComma(node.range[0] + 'return'.length, node.arguments[0], bytes);
      markTruncated(node.arguments.at(-1), node.range[1], bytes);
      break;
    case 'LocalStatement':
    case 'AssignmentStatement':
      markTruncated(node.init.at(-1), node.range[1], bytes);
      break;
    case 'TableValue':
      markTruncated(node.value, node.range[1], bytes);
      break;
    case 'StringCallExpression':
    case 'TableCallExpression':
      found.calls.push(node);
      break;
    case 'Comment':
      found.comments.push(node);
  }
}

function refuseLeadingComma(listStart: number, first: Node | undefined, bytes: Bytes): void {
  if (!first || (first.range[0] - listStart < 2 && bytes[listStart] !== ',')) return;
  if (between(bytes, listStart, first.range[0]).includes(','))
    refuse(first.range, 'A value is missing before the comma.');
}

function markTruncated(last: Node | undefined, listEnd: number, bytes: Bytes): void {
  if (!last || last.range[1] === listEnd || !(isCall(last) || last.type === 'VarargLiteral')) return;
  if (between(bytes, last.range[1], listEnd).includes(')')) last.truncated = true;
}

/** The punctuation between two nodes, without comments. */
function between(bytes: Bytes, start: number, end: number): Bytes {
  return bytes.slice(start, end).replace(/--(\[(=*)\[.*?\]\2\]|[^\r\n]*)/gs, '');
}

const ESCAPES: Record<string, Bytes> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function stringValue(raw: Bytes): Bytes {
  const text = raw.includes('\r') ? raw.replace(/\r\n?|\n\r?/g, '\n') : raw;
  if (raw[0] === '[') {
    const bracket = text.indexOf('[', 1) + 1;
    return text.slice(text[bracket] === '\n' ? bracket + 1 : bracket, -bracket);
  }
  if (!text.includes('\\')) return text.slice(1, -1);
  return text
    .slice(1, -1)
    .replace(/\\(?:(\d{1,3})|(.))/gs, (_, code, letter) =>
      code ? String.fromCharCode(code) : (ESCAPES[letter] ?? letter),
    );
}
