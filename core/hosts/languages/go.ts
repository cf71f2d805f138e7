import type { SyntaxNode } from '../syntax/tree';
import { type HostLanguage, rolesWith } from './language';
import { between, C_ESCAPES, decodeEscapes, rewrite } from './pieces';

/** In a group of constants, one with no value repeats the `iota` or `iota + n` above it. */
function countedConstant(declaration: SyntaxNode): number | undefined {
  if (declaration.type !== 'const_spec') return undefined;
  const group = declaration.parent?.operands ?? [];
  const index = group.indexOf(declaration);
  const source = group.slice(0, index + 1).findLast((constant) => constant.field('value'));
  // A type of the program's own may print its values as words.
  const counted = /^\w+\s+(?:u?int\d*\s+)?=\s*iota(?: ?\+ ?(\d+))?$/.exec(source?.text ?? '');
  return counted ? index + Number(counted[1] ?? 0) : undefined;
}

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
  countedConstant,
  concat: '+',
  appends: ['+=', 'WriteString', 'WriteByte', 'WriteRune'],
  prints: /^Fprint/,
  format: 'percent',
  imports: (text) =>
    [...text.matchAll(/^(?:import)?[ \t]*(?:([\w.]+) )?"([\w./-]+)"/gm)].map(([, alias, module]) => ({
      local: alias === '.' ? '*' : (alias ?? module.slice(module.lastIndexOf('/') + 1)),
      module,
    })),
  sees: 'folder',
};
