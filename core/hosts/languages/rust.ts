import { type HostLanguage, pathImports, rolesWith } from './language';
import { between, decodeEscapes, type Escapes, normalizeLineEnds, rewrite } from './pieces';

const ESCAPES: Escapes = { letters: 'nrt', numeric: String.raw`0|x\p{AHex}{2}|u\{\p{AHex}+\}`, rawBytes: true };

/** Without its `!` such a macro reads as a call, and without these words `lazy_static` reads as a block. */
const MACRO_MARKS =
  /!(?<=\b(?:format|concat|formatcp|concatcp|indoc|formatdoc|vec|write|writeln)!)(?=\s*[([])|\b(?:lazy_static::)?lazy_static!|ref\b(?<=\bstatic ref)/g;

/** The same macros, with braces around one string and what follows it. */
const BRACED_MACRO = /\b(indoc|formatdoc)!(\s*)\{(\s*(?:r(#*)"[\s\S]*?"\4|"(?:[^"\\]|\\[\s\S])*")[^{}]*)\}/g;

/** `concat!` takes no constants, so programs keep shared text in macros that have no parameters. */
const TEXT_MACRO =
  /macro_rules!( \w+\s*)\{(\s*\(\)\s*)=>(\s*\{\s*(?:r(#*)"[\s\S]*?"\4|"(?:[^"\\]|\\[\s\S])*")\s*\})([;\s]*\})/g;

/** Such a macro becomes a function, and each use of it a call. */
function declareTextMacros(text: string): string {
  const names = new Set<string>();
  const declared = text.replace(TEXT_MACRO, (_, name: string, parameters: string, body: string, __, end: string) => {
    names.add(name.trim());
    return `${'fn'.padEnd('macro_rules!'.length)}${name} ${parameters}  ${body}${end.replace(/\S/g, ' ')}`;
  });
  return names.size === 0
    ? text
    : declared.replace(/\b(\w+)!\(\)/g, (use, name) => (names.has(name) ? `${name} ()` : use));
}

export const rust: HostLanguage = {
  grammar: 'rust',
  endings: ['.rs'],
  editorIds: ['rust'],
  roles: rolesWith({
    string: 'char_literal',
    member: 'scoped_identifier',
    item: 'field_initializer',
    list: 'array_expression field_initializer_list',
    group: 'reference_expression generic_function struct_expression',
    binding: 'const_item static_item let_declaration compound_assignment_expr',
    function: 'function_item closure_expression',
    class: 'impl_item mod_item trait_item',
    skipped: 'mutable_specifier',
  }),
  patch: (text) =>
    declareTextMacros(text)
      .replace(BRACED_MACRO, '$1 $2($3)')
      .replace(MACRO_MARKS, (mark) => ' '.repeat(mark.length)),
  decode(node) {
    const { text } = node.file.source;
    const [open, hashes] = /^[bc]?(?:r(#*))?["']/.exec(node.text) ?? [''];
    const body = between(node, open.length, 1 + (hashes?.length ?? 0));
    if (hashes !== undefined) return normalizeLineEnds(text, body);
    // A backslash at the end of a line also takes the white space that follows.
    const joined = rewrite(text, body, /\\(?:\r?\n\s*|.)/g, (match) => (match.includes('\n') ? '' : undefined));
    return normalizeLineEnds(text, decodeEscapes(text, joined, ESCAPES));
  },
  concat: '+',
  appends: ['+=', 'push_str', 'push'],
  prints: /^write(?:ln)?$/,
  format: 'braces',
  returnsLast: true,
  imports: (text) => [
    ...pathImports(text, /^[ \t]*(?:pub(?:\(\w+\))? )?use ([^;]+);/gm),
    // A path such as `crate::scripts::LOCK` needs no `use`.
    ...pathImports(text, /\b((?:crate|super)(?:::[a-z_]\w*)+)::/g),
    ...[...text.matchAll(/\bmod (\w+);/g)].map(([, module]) => ({ local: module, module })),
  ],
};
