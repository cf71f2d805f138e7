import type { SyntaxNode } from '../syntax/tree';
import { type HostLanguage, pathImports, rolesWith } from './language';
import {
  between,
  decodeBraces,
  decodeEscapes,
  type Escapes,
  type Piece,
  removeIndentation,
  rewrite,
  SURROGATE_PAIR,
} from './pieces';

const ESCAPES: Escapes = {
  letters: 'abefnrtv',
  numeric: String.raw`0|${SURROGATE_PAIR}|u\p{AHex}{4}|U\p{AHex}{8}|x\p{AHex}{1,4}`,
};

function decode(node: SyntaxNode): Piece[] {
  const { text } = node.file.source;
  const written = node.text;
  const suffix = /u8$/i.test(written) ? 2 : 0;
  const raw = /^\$*("{3,})([ \t]*(?:\r\n?|\n))?/.exec(written);
  if (raw) {
    // The line of the closing quotes gives the indentation to remove.
    const [lastLine, indentation] = (raw[2] && /(?:\r\n?|\n)([ \t]*)(?="+(?:u8)?$)/i.exec(written)) || ['', ''];
    const body = between(node, raw[0].length, lastLine.length + raw[1].length + suffix);
    return removeIndentation(text, body, indentation.length);
  }
  const open = written.slice(0, written.search(/["']/) + 1);
  const body = between(node, open.length, 1 + suffix);
  const decoded = open.includes('@') ? rewrite(text, body, /""/g, () => '"') : decodeEscapes(text, body, ESCAPES);
  return open.includes('$') ? decodeBraces(text, decoded) : decoded;
}

export const csharp: HostLanguage = {
  grammar: 'c-sharp',
  endings: ['.cs'],
  editorIds: ['csharp'],
  roles: rolesWith({
    string: 'verbatim_string_literal interpolated_string_expression character_literal',
    name: 'generic_name',
    member: 'member_access_expression qualified_name',
    call: 'invocation_expression object_creation_expression implicit_object_creation_expression',
    list: 'initializer_expression collection_expression',
    item: 'collection_element expression_element',
    group: 'cast_expression arrow_expression_clause array_creation_expression implicit_array_creation_expression',
    binding: 'property_declaration',
    function: 'constructor_declaration local_function_statement',
    class: 'struct_declaration record_declaration',
    skipped: 'interpolation_brace type_argument_list attribute_list modifier accessor_list',
  }),
  decode,
  concat: '+',
  appends: ['+=', 'Append', 'AppendLine', 'AppendFormat'],
  format: 'braces',
  imports: (text) =>
    pathImports(text, /^[ \t]*using static ([\w.]+)/gm).map(({ module, name }) => ({
      local: '*',
      module: `${module}/${name}`,
    })),
  sees: 'project',
};
