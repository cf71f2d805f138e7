import { lineStartAt } from '../../script/lines';
import type { SyntaxNode } from '../syntax/tree';
import { type HostLanguage, pathImports, type Role, rolesWith } from './language';
import { between, decodeEscapes, type Escapes, type Piece, removeIndentation } from './pieces';

const ESCAPES: Escapes = {
  letters: 'abefnrstv',
  numeric: String.raw`0|x\p{AHex}{2}|u\p{AHex}{4}|u\{\p{AHex}+\}`,
  unknown: 'd',
  rawBytes: true,
};

/** Elixir's definitions are all calls: `def f do`, `defmodule M do`, and the `name value` in `@name value`. */
function roleOf(node: SyntaxNode): Role | undefined {
  const { text } = node.file.source;
  if (node.type === 'unary_operator') return text[node.start] === '@' ? 'group' : undefined;
  if (node.type === 'binary_operator') return node.field('operator')?.type === '=' ? 'binding' : 'binary';
  if (node.type === 'arguments') return text[(node.parent?.start ?? 0) - 1] === '@' ? 'group' : undefined;
  if (node.type !== 'call') return undefined;
  if (text[node.start - 1] === '@') return 'binding';
  const word = node.children[0].text;
  return word === 'defmodule' ? 'class' : word === 'def' || word === 'defp' ? 'function' : undefined;
}

function decode(node: SyntaxNode): Piece[] {
  const { text } = node.file.source;
  const [open, sigil = '', heredoc] = /^(~[a-zA-Z][A-Z\d]*)?(?:("""|''')[ \t]*(?:\r\n?|\n)|.)/.exec(node.text) ?? [''];
  const close = node.field('quoted_end') ?? { start: node.end, text: '' };
  const width = heredoc ? close.start - lineStartAt(text, close.start) : 0;
  const body = removeIndentation(text, between(node, open.length, node.end - close.start + width), width);
  return /^~[A-Z]/.test(sigil) ? body : decodeEscapes(text, body, ESCAPES);
}

export const elixir: HostLanguage = {
  grammar: 'elixir',
  endings: ['.ex', '.exs'],
  editorIds: ['elixir'],
  roles: rolesWith({
    string: 'sigil charlist',
    name: 'alias keyword atom',
    member: 'dot',
    list: 'list keywords map_content',
    group: 'map',
    function: 'anonymous_function',
    block: 'do_block body',
  }),
  roleOf,
  decode,
  concat: '<>',
  appends: [],
  format: 'percent',
  returnsLast: true,
  imports: (text) => pathImports(text, /^[ \t]*alias ([\w.]+(?:\{[^{}]*\})?)/gm),
  sees: 'project',
};
