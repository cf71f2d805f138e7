import { type HostLanguage, pathImports, rolesWith } from './language';
import { between, decodeEscapes, type Escapes, normalizeLineEnds, rewrite } from './pieces';

const ESCAPES: Escapes = { letters: 'nrt', numeric: String.raw`0|x\p{AHex}{2}|u\{\p{AHex}+\}`, rawBytes: true };

/** Without its `!` such a macro reads as a call, and without these words `lazy_static` reads as a block. */
const MACRO_MARKS =
  /!(?<=\b(?:format|concat|formatcp|concatcp|indoc|formatdoc|vec)!)(?=\s*[([])|\b(?:lazy_static::)?lazy_static!|ref\b(?<=\bstatic ref)/g;

/** The same macros, with braces around one string and what follows it. */
const BRACED_MACRO = /\b(indoc|formatdoc)!(\s*)\{(\s*(?:r(#*)"[\s\S]*?"\4|"(?:[^"\\]|\\[\s\S])*")[^{}]*)\}/g;

export const rust: HostLanguage = {
  grammar: 'rust',
  endings: ['.rs'],
  editorIds: ['rust'],
  roles: rolesWith({
    member: 'scoped_identifier',
    item: 'field_initializer',
    list: 'array_expression field_initializer_list',
    group: 'reference_expression generic_function struct_expression',
    binding: 'const_item static_item let_declaration compound_assignment_expr',
    function: 'function_item closure_expression',
    class: 'impl_item mod_item trait_item',
    skipped: 'mutable_specifier',
  }),
  patch: (text) => text.replace(BRACED_MACRO, '$1 $2($3)').replace(MACRO_MARKS, (mark) => ' '.repeat(mark.length)),
  decode(node) {
    const { text } = node.file.source;
    const [open, hashes] = /^[bc]?(?:r(#*))?"/.exec(node.text) ?? [''];
    const body = between(node, open.length, 1 + (hashes?.length ?? 0));
    if (hashes !== undefined) return normalizeLineEnds(text, body);
    // A backslash at the end of a line also takes the white space that follows.
    const joined = rewrite(text, body, /\\(?:\r?\n\s*|.)/g, (match) => (match.includes('\n') ? '' : undefined));
    return normalizeLineEnds(text, decodeEscapes(text, joined, ESCAPES));
  },
  concat: '+',
  appends: ['+=', 'push_str'],
  format: 'braces',
  returnsLast: true,
  imports: (text) => [
    ...pathImports(text, /^[ \t]*(?:pub(?:\(\w+\))? )?use ([^;]+);/gm),
    // A path such as `crate::scripts::LOCK` needs no `use`.
    ...pathImports(text, /\b((?:crate|super)(?:::[a-z_]\w*)+)::/g),
    ...[...text.matchAll(/\bmod (\w+);/g)].map(([, module]) => ({ local: module, module })),
  ],
};
