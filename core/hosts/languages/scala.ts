import type { SyntaxNode } from '../syntax/tree';
import { JAVA_ESCAPES } from './java';
import { type HostLanguage, pathImports, rolesWith } from './language';
import { between, decodeEscapes, type Piece, rewrite, UNKNOWN } from './pieces';

/** What the `f` interpolator makes of a percent sign. After a value, `%s` and `%d` change nothing. */
const FORMATS: Record<string, string> = { '%%': '%', '%n': '\n', '%s': '', '%d': '' };

function decode(node: SyntaxNode): Piece[] {
  const { text } = node.file.source;
  const quoted = node.type !== 'interpolated_string_expression' ? node : (node.operands.at(-1) ?? node);
  const prefix = text.slice(node.start, quoted.start);
  const quotes = text.startsWith('"""', quoted.start) ? 3 : 1;
  let body = between(quoted, quotes, quotes);
  if (prefix ? prefix !== 'raw' : quotes === 1) body = decodeEscapes(text, body, JAVA_ESCAPES);
  if (prefix) body = rewrite(text, body, /\$[$"]/g, (match) => match[1]);
  return prefix === 'f' ? rewrite(text, body, /%[^%a-z]*[%a-z]/gi, (match) => FORMATS[match] ?? UNKNOWN) : body;
}

export const scala: HostLanguage = {
  grammar: 'scala',
  endings: ['.scala', '.sc'],
  editorIds: ['scala'],
  roles: rolesWith({
    string: 'interpolated_string_expression character_literal',
    member: 'postfix_expression',
    call: 'instance_expression',
    group: 'generic_function',
    binary: 'infix_expression',
    conditional: 'if_expression',
    binding: 'val_definition var_definition',
    class: 'object_definition trait_definition package_object',
    block: 'indented_block',
    skipped: 'operator_identifier',
  }),
  decode,
  concat: '+',
  appends: ['+=', '++=', 'append'],
  format: 'percent',
  returnsLast: true,
  imports: (text) => pathImports(text, /^[ \t]*import ([\w.*]+(?:\{[^{}]*\})?)/gm),
  sees: 'project',
};
