import { type HostLanguage, rolesWith } from './language';
import { between, decodeEscapes, type Escapes, normalizeLineEnds, rewrite } from './pieces';

const ESCAPES: Escapes = { letters: 'abfnrtv', numeric: String.raw`x\p{AHex}{2}|u\{\p{AHex}+\}`, rawBytes: true };

/** Lua's own escapes: a decimal code, `\z` with the white space after it, and a line end that is kept. */
function ownEscape(match: string): string | undefined {
  if (/\d/.test(match[1])) return String.fromCharCode(Number(match.slice(1)) & 0xff);
  return match[1] === 'z' ? '' : /[\r\n]/.test(match[1]) ? '\n' : undefined;
}

/** A program such as OpenResty, which sends scripts to Redis and is not one itself. */
export const lua: HostLanguage = {
  grammar: 'lua',
  endings: ['.lua'],
  editorIds: [],
  roles: rolesWith({
    member: 'dot_index_expression method_index_expression bracket_index_expression',
    call: 'function_call',
    item: 'field',
    list: 'table_constructor',
    sequence: 'variable_list',
    binding: 'assignment_statement',
  }),
  decode(node) {
    const { text } = node.file.source;
    const long = /^(\[=*\[)(?:\r\n?|\n)?/.exec(node.text);
    if (long) return normalizeLineEnds(text, between(node, long[0].length, long[1].length));
    return decodeEscapes(
      text,
      rewrite(text, between(node, 1, 1), /\\(?:\d{1,3}|z\s*|\r\n|[\s\S])/g, ownEscape),
      ESCAPES,
    );
  },
  concat: '..',
  appends: [],
  format: 'percent',
  imports: (text) =>
    [...text.matchAll(/\blocal (\w+)\s*=\s*require[ (]*['"]([\w./-]+)/g)].map(([, local, module]) => ({
      local,
      module: module.replaceAll('.', '/'),
    })),
};
