import { type HostLanguage, rolesWith } from './language';
import { between, C_ESCAPES, decodeEscapes, rewrite } from './pieces';

export const go: HostLanguage = {
  grammar: 'go',
  endings: ['.go'],
  editorIds: ['go'],
  roles: rolesWith({
    string: 'interpreted_string_literal',
    number: 'int_literal',
    member: 'selector_expression',
    item: 'keyed_element',
    list: 'literal_value',
    group: 'literal_element composite_literal type_conversion_expression',
    binding: 'const_spec var_spec short_var_declaration assignment_statement',
    function: 'func_literal',
    block: 'statement_list',
  }),
  decode(node) {
    const { text } = node.file.source;
    const body = between(node, 1, 1);
    // Go drops every CR from a raw string.
    return text[node.start] === '`' ? rewrite(text, body, /\r/g, () => '') : decodeEscapes(text, body, C_ESCAPES);
  },
  concat: '+',
  appends: ['+=', 'WriteString', 'WriteByte', 'WriteRune'],
  format: 'percent',
  imports: (text) =>
    [...text.matchAll(/^(?:import)?[ \t]*(?:([\w.]+) )?"([\w./-]+)"/gm)].map(([, alias, module]) => ({
      local: alias === '.' ? '*' : (alias ?? module.slice(module.lastIndexOf('/') + 1)),
      module,
    })),
  sees: 'folder',
};
