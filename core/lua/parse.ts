import { type Chunk, type Comment, type Node, parse, type StringLiteral } from 'luaparse';
import type { Bytes } from '../bytes';
import { explainSyntaxError, type SyntaxProblem } from './syntax-errors';
import { type Call, isCall, type Span } from './syntax-tree';

/** Far above any real script. Checking takes over a hundred times the source's size in memory. */
export const MAX_SOURCE_BYTES = 8 * 1024 * 1024;

/** Parentheses leave no node, so the binder cannot count them against Lua's 200 levels. */
const MAX_PARENTHESES = 198;

export const TOO_DEEP = 'This is nested too deeply: Lua allows about 200 levels of blocks and expressions.';

export interface ParsedLua {
  chunk: Chunk;
  comments: Comment[];
  strings: StringLiteral[];
  calls: Call[];
}

class Refusal extends Error {
  constructor(readonly problem: SyntaxProblem) {
    super(problem.message);
  }
}

/** Parses Lua 5.1. Offsets and string values are in bytes. The limits that depend on scopes are the binder's. */
export function parseLua(bytes: Bytes): ParsedLua | { problem: SyntaxProblem } {
  if (bytes.length > MAX_SOURCE_BYTES) {
    return { problem: { span: [0, 0], message: 'This script is larger than 8 MB, the most that can be checked.' } };
  }
  const found: Omit<ParsedLua, 'chunk'> = { comments: [], strings: [], calls: [] };
  let reached = 0;
  const onCreateNode = (node: Node): void => {
    reached = node.range[1];
    if (node.type === 'Comment') found.comments.push(node);
    else if (node.type === 'StringLiteral') found.strings.push(node);
    else if (isCall(node)) found.calls.push(node);
    inspect(node, bytes);
  };
  try {
    // luaparse refuses `break;`. It also takes a string such as 'end' for the keyword, unless it leaves strings unread.
    const vetted = bytes.replace(/(\bbreak\s*);/g, '$1 ');
    return { chunk: parse(vetted, { ranges: true, encodingMode: 'none', onCreateNode }), ...found };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.problem };
    if (error instanceof RangeError) return { problem: { span: [reached, reached], message: TOO_DEEP } };
    const { message, index } = error as Error & { index?: number };
    // luaparse fails with a TypeError on a few tokens that cannot start a script.
    if (index === undefined) return { problem: explainSyntaxError(bytes, reached, 'unexpected symbol', reached) };
    return { problem: explainSyntaxError(bytes, index, message.replace(/^\[\d+:\d+\] /, ''), reached) };
  }
}

function refuse(span: Span, message: string): never {
  throw new Refusal({ span, message });
}

/** Refuses what luaparse lets through and Lua 5.1 does not, and notes the parentheses that luaparse drops. */
function inspect(node: Node, bytes: Bytes): void {
  if (bytes[node.range[0] - 1] === '(' && parenthesesBefore(bytes, node.range[0]) > MAX_PARENTHESES) {
    refuse(node.range, TOO_DEEP);
  }
  switch (node.type) {
    case 'StringLiteral':
      node.raw = bytes.slice(node.range[0], node.range[1]);
      node.value = stringValue(node.raw);
      break;
    case 'NumericLiteral':
      if (/^0x.*[.+-]/i.test(node.raw) || /[\w.]/.test(bytes.charAt(node.range[1]))) {
        refuse(node.range, 'Malformed number. Put a space between a number and what follows it.');
      }
      break;
    case 'CallExpression':
      refuseLeadingComma(node.base.range[1], node.arguments[0], bytes);
      markTruncated(node.arguments.at(-1), node.range[1] - 1, bytes);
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

function parenthesesBefore(bytes: Bytes, offset: number): number {
  let count = 0;
  while (bytes[offset - count - 1] === '(') count++;
  return count;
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
