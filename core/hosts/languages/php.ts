import type { SyntaxNode } from '../syntax/tree';
import { type HostLanguage, pathImports, rolesWith } from './language';
import { bodyPieces, decodeEscapes, type Escapes, opening, type Piece, removeIndentation } from './pieces';

const HEREDOC_ESCAPES: Escapes = {
  letters: 'efnrtv',
  numeric: String.raw`[0-7]{1,3}|x\p{AHex}{1,2}|u\{\p{AHex}+\}`,
  only: '\\$',
  rawBytes: true,
};
const QUOTED_ESCAPES: Escapes = { ...HEREDOC_ESCAPES, only: '\\$"' };
const SINGLE_QUOTED_ESCAPES: Escapes = { letters: '', numeric: '(?!)', only: "\\'" };

/** `$a`, `$a->b` and `{$a->b()}` are nodes right inside the string. */
function variablesIn(body: SyntaxNode | undefined): Piece[] {
  const children = body?.children ?? [];
  return children.flatMap((code, index) => {
    if (!code.raw.isNamed || code.type === 'string_content' || code.type === 'escape_sequence') return [];
    const brace = children[index - 1]?.type === '{' ? 1 : 0;
    return { kind: 'hole', start: code.start - brace, end: code.end + brace, code };
  });
}

function decode(node: SyntaxNode): Piece[] {
  const { text } = node.file.source;
  if (node.type === 'string' || node.type === 'encapsed_string') {
    const start = node.start + opening(node, /^b?./i);
    const escapes = node.type === 'string' ? SINGLE_QUOTED_ESCAPES : QUOTED_ESCAPES;
    return decodeEscapes(text, bodyPieces(start, node.end - 1, variablesIn(node)), escapes);
  }
  // The indentation of the closing label is taken off each line.
  const [lastLine, indentation] = /(?:\r\n?|\n)([ \t]*)\w*$/.exec(node.text) ?? ['', ''];
  const holes = node.type === 'heredoc' ? variablesIn(node.field('value')) : [];
  const body = bodyPieces(node.start + opening(node, /^.*(?:\r\n?|\n)/), node.end - lastLine.length, holes);
  const flush = removeIndentation(text, body, indentation.length);
  return node.type === 'heredoc' ? decodeEscapes(text, flush, HEREDOC_ESCAPES) : flush;
}

/** `define('A', 'b')` becomes `const A = ('b')`, in a way that keeps each offset. */
function declareDefines(text: string): string {
  return text.replace(/^([ \t]*)define\((\s*)['"](\w+)['"](\s*),/gm, '$1const   $2$3$4=(');
}

export const php: HostLanguage = {
  grammar: 'php',
  endings: ['.php'],
  editorIds: ['php'],
  roles: rolesWith({
    string: 'encapsed_string heredoc nowdoc',
    name: 'name variable_name',
    member:
      'member_access_expression class_constant_access_expression scoped_property_access_expression subscript_expression qualified_name',
    call: 'function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression object_creation_expression',
    item: 'array_element_initializer',
    list: 'array_creation_expression',
    group: 'cast_expression',
    binding: 'const_element property_element augmented_assignment_expression static_variable_declaration',
    function: 'anonymous_function arrow_function',
    class: 'trait_declaration',
    block: 'compound_statement',
  }),
  patch: declareDefines,
  decode,
  concat: '.',
  appends: ['.='],
  constructorName: '__construct',
  format: 'percent',
  imports: (text) => pathImports(text, /^use (?:const |function )?([^;(]+);/gm),
  sees: 'project',
};
