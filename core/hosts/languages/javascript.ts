import { type HostLanguage, type Import, rolesWith } from './language';
import { between, decodeEscapes, type Escapes, normalizeLineEnds, SURROGATE_PAIR } from './pieces';

const ESCAPES: Escapes = {
  letters: 'bfnrtv',
  numeric: String.raw`${SURROGATE_PAIR}|u\p{AHex}{4}|u\{\p{AHex}+\}|x\p{AHex}{2}|[0-3][0-7]{0,2}|[4-7][0-7]?`,
};

const IMPORT =
  /\b(?:import|export|const|let|var)\s+(?:(?:\*\s*as\s+)?([\w$]+|\*)\s*,?\s*)?(?:\{([^{}]*)\}\s*)?(?:from\s*|=\s*require\()['"]([^'"\n]+)/g;

function imports(text: string): Import[] {
  return [...text.matchAll(IMPORT)].flatMap(([, whole, list = '', module]) => [
    ...(whole ? [{ local: whole, module }] : []),
    ...list.split(',').map((item) => {
      const [name, local = name] = item.trim().split(/\s+as\s+|\s*:\s*/);
      return { local, module, name };
    }),
  ]);
}

export const javascript: HostLanguage = {
  grammar: 'javascript',
  endings: ['.js', '.jsx', '.mjs', '.cjs'],
  editorIds: ['javascript', 'javascriptreact'],
  roles: rolesWith({
    string: 'template_string',
    interpolation: 'template_substitution',
    name: 'property_identifier private_property_identifier shorthand_property_identifier shorthand_property_identifier_pattern',
    member: 'member_expression subscript_expression',
    call: 'new_expression',
    list: 'object',
    group: 'as_expression satisfies_expression non_null_expression',
    binding: 'augmented_assignment_expression field_definition public_field_definition enum_assignment',
    function: 'function_expression arrow_function method_definition generator_function_declaration',
    class: 'class abstract_class_declaration internal_module',
    block: 'statement_block',
    skipped: 'optional_chain predefined_type type_annotation',
  }),
  decode(node) {
    const { text } = node.file.source;
    const body = between(node, 1, 1);
    return normalizeLineEnds(text, text.endsWith('String.raw', node.start) ? body : decodeEscapes(text, body, ESCAPES));
  },
  concat: '+',
  appends: ['+='],
  constructorName: 'constructor',
  format: 'percent',
  replacesFirst: ['replace'],
  joinsWith: ',',
  imports,
};

export const typescript: HostLanguage = {
  ...javascript,
  grammar: 'typescript',
  endings: ['.ts', '.mts', '.cts'],
  editorIds: ['typescript'],
};

export const tsx: HostLanguage = { ...javascript, grammar: 'tsx', endings: ['.tsx'], editorIds: ['typescriptreact'] };
