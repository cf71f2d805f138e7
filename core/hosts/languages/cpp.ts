import { type HostLanguage, rolesWith } from './language';
import { between, C_ESCAPES, decodeEscapes, type Escapes, normalizeLineEnds, opening } from './pieces';

const ESCAPES: Escapes = { ...C_ESCAPES, numeric: String.raw`x\p{AHex}+|${C_ESCAPES.numeric}` };

/** A macro with no parameters, whose value starts as a string, a number or a name does. */
const DEFINE = /^(#[ \t]*define[ \t]+)(\w+)[ \t]((?:[ \t]|\\\r?\n)*[\w"](?:\\\r?\n|.)*\r?)\n/gm;

/** The grammar leaves a macro's value as text, so `#define A "b"` becomes `auto A="b";`. */
function declareMacros(text: string): string {
  return text.replace(DEFINE, (whole, keyword: string, name: string, value: string) => {
    const code = value.replace(/"(?:[^"\\]|\\[\s\S])*"|\/\/.*|\\/g, (part) =>
      part[0] === '"' ? part : ' '.repeat(part.length),
    );
    const isPlain = /^[\w\s]*$/.test(code.replace(/"(?:[^"\\]|\\[\s\S])*"|\/\*[\s\S]*?\*\//g, ''));
    return isPlain ? `${'auto'.padEnd(keyword.length)}${name}=${code};` : whole;
  });
}

/** Text to pass over, or else a string and the blank between it and a macro's name. */
const BEFORE_MACRO =
  /\/\/.*|\/\*[\s\S]*?\*\/|^#.*|extern "C"|'(?:\\.|.)'|R"(\w*)\([\s\S]*?\)\1"|("(?:[^"\\\n]|\\[\s\S])*")(\s(?=\s*[A-Z_]\w*\b(?!")))?/gm;

/** The grammar fails on `"a" NAME`, so that becomes `"a"+NAME`. */
function patch(text: string): string {
  return declareMacros(text).replace(BEFORE_MACRO, (whole, _, string, blank) => (blank ? `${string}+` : whole));
}

/** C is read with the grammar of C++, as a header may be either. */
export const cpp: HostLanguage = {
  grammar: 'cpp',
  endings: ['.cpp', '.cc', '.cxx', '.c', '.h', '.hh', '.hpp', '.hxx'],
  editorIds: ['cpp', 'c'],
  roles: rolesWith({
    string: 'char_literal',
    name: 'template_method template_function',
    member: 'qualified_identifier',
    list: 'initializer_list',
    item: 'initializer_pair',
    group: 'user_defined_literal cast_expression',
    binding: 'init_declarator field_declaration field_initializer',
    declarator: 'pointer_declarator array_declarator reference_declarator function_declarator',
    class: 'class_specifier struct_specifier',
    block: 'compound_statement',
    skipped: 'literal_suffix template_argument_list',
  }),
  patch,
  decode(node) {
    const { text } = node.file.source;
    const raw = /^\w*R"([^(]*)\(/.exec(node.text);
    if (raw) return normalizeLineEnds(text, between(node, raw[0].length, raw[1].length + 2));
    return decodeEscapes(text, between(node, opening(node, /^\w*["']/), 1), ESCAPES);
  },
  concat: '+',
  appends: ['+=', '<<', 'append'],
  prints: /^(?:strcat|sn?printf|strcpy)$/,
  format: 'braces',
  imports: (text) => [...text.matchAll(/^#[ \t]*include "([^"\n]+)"/gm)].map(([, module]) => ({ local: '*', module })),
};
