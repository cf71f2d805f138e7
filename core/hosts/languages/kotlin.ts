import { JAVA_ESCAPES } from './java';
import { type HostLanguage, pathImports, rolesWith } from './language';
import { between, decodeEscapes, normalizeLineEnds, rewrite, UNKNOWN } from './pieces';

export const kotlin: HostLanguage = {
  grammar: 'kotlin',
  endings: ['.kt', '.kts'],
  editorIds: ['kotlin'],
  roles: rolesWith({
    string: 'multiline_string_literal character_literal',
    member: 'navigation_expression',
    arguments: 'value_arguments',
    item: 'value_argument',
    group: 'function_body as_expression annotated_expression',
    conditional: 'if_expression',
    binding: 'property_declaration',
    declarator: 'variable_declaration',
    function: 'anonymous_function secondary_constructor enum_entry',
    class: 'object_declaration',
    block: 'lambda_literal',
    skipped: 'user_type',
  }),
  decode(node) {
    const { text } = node.file.source;
    const decoded =
      node.type === 'multiline_string_literal'
        ? normalizeLineEnds(text, between(node, 3, 3))
        : decodeEscapes(text, between(node, 1, 1), JAVA_ESCAPES);
    // The grammar leaves some `$name` as text.
    return rewrite(text, decoded, /\$[\p{L}_][\p{L}\w]*/gu, () => UNKNOWN).map((piece) =>
      piece.kind === 'hole' && !('code' in piece) ? { ...piece, code: text.slice(piece.start + 1, piece.end) } : piece,
    );
  },
  concat: '+',
  appends: ['+=', 'append', 'appendLine'],
  format: 'percent',
  imports: (text) => pathImports(text, /^import ([\w.*]+(?: as \w+)?)/gm),
  sees: 'project',
};
