import { lineStartAt } from '../../script/lines';
import type { SyntaxNode } from '../syntax/tree';
import { type HostLanguage, pathImports, rolesWith } from './language';
import {
  bodyPieces,
  commonIndentation,
  decodeEscapes,
  type Escapes,
  normalizeLineEnds,
  opening,
  type Piece,
  removeIndentation,
  rewrite,
  SURROGATE_PAIR,
} from './pieces';

export const JAVA_ESCAPES: Escapes = {
  letters: 'bfnrst',
  numeric: String.raw`${SURROGATE_PAIR}|u+\p{AHex}{4}|[0-3][0-7]{0,2}|[4-7][0-7]?`,
};

/** A text block loses its common indentation, which the closing line shares in, and the blanks that end each line. */
function decodeTextBlock(node: SyntaxNode): Piece[] {
  const { text } = node.file.source;
  const body = { start: node.start + opening(node, /^"""[ \t]*\r?\n?/), end: node.end - 3 };
  const last = text.slice(lineStartAt(text, body.end), body.end);
  const measured = [{ kind: 'copy' as const, start: body.start, end: body.end + 1 }];
  const width = last === '' ? 0 : commonIndentation(text, measured);
  const trimmed = rewrite(text, bodyPieces(body.start, body.end), /[ \t]+/g, (blanks, at) =>
    at + blanks.length === body.end || /[\r\n]/.test(text[at + blanks.length]) ? '' : undefined,
  );
  return normalizeLineEnds(text, decodeEscapes(text, removeIndentation(text, trimmed, width), JAVA_ESCAPES));
}

export const java: HostLanguage = {
  grammar: 'java',
  endings: ['.java'],
  editorIds: ['java'],
  roles: rolesWith({
    string: 'character_literal',
    number: 'decimal_integer_literal',
    member: 'field_access',
    call: 'method_invocation object_creation_expression',
    list: 'array_initializer',
    group: 'cast_expression array_creation_expression',
    function: 'constructor_declaration enum_constant',
    class: 'record_declaration',
    block: 'constructor_body',
  }),
  decode(node) {
    const { text } = node.file.source;
    if (text.startsWith('"""', node.start)) return decodeTextBlock(node);
    return decodeEscapes(text, bodyPieces(node.start + 1, node.end - 1), JAVA_ESCAPES);
  },
  concat: '+',
  appends: ['+=', 'append'],
  format: 'percent',
  imports: (text) => pathImports(text, /^import (?:static )?([\w.*]+)/gm),
  sees: 'folder',
};
