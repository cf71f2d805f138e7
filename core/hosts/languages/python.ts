import type { SyntaxNode } from '../syntax/tree';
import { type HostLanguage, type Import, rolesWith } from './language';
import { between, decodeBraces, decodeEscapes, type Escapes, normalizeLineEnds, type Piece } from './pieces';

const BYTE_ESCAPES: Escapes = {
  letters: 'abfnrtv',
  numeric: String.raw`[0-7]{1,3}|x\p{AHex}{2}`,
  only: '\\\'"\r\n',
  rawBytes: true,
};
const TEXT_ESCAPES: Escapes = {
  ...BYTE_ESCAPES,
  numeric: String.raw`${BYTE_ESCAPES.numeric}|u\p{AHex}{4}|U\p{AHex}{8}`,
  unknown: String.raw`N\{[^\}]{1,100}\}`,
  rawBytes: false,
};

function decode(node: SyntaxNode): Piece[] {
  const { text } = node.file.source;
  const [open, prefix, quotes] = /^(\w*)("""|'''|"|')/.exec(node.text.toLowerCase()) ?? ['', '', ''];
  const body = between(node, open.length, quotes.length);
  const escapes = prefix.includes('b') ? BYTE_ESCAPES : TEXT_ESCAPES;
  const decoded = normalizeLineEnds(text, prefix.includes('r') ? body : decodeEscapes(text, body, escapes));
  return /[ft]/.test(prefix) ? decodeBraces(text, decoded) : decoded;
}

const IMPORT = /^[ \t]*(?:from (\.*)([\w.]*) )?import (?:\(([^()]*)\)|(.*))/gm;

function imports(text: string): Import[] {
  return [...text.matchAll(IMPORT)].flatMap(([, dots, from, inBrackets, onLine]) =>
    (inBrackets ?? onLine)
      .replace(/#.*/g, '')
      .split(',')
      .map((item) => {
        const [name, alias] = item.trim().split(/\s+as\s+/);
        if (from === undefined) return { local: alias ?? name.replace(/.*\./, ''), module: name.replaceAll('.', '/') };
        const module = (dots ? `./${'../'.repeat(dots.length - 1)}` : '') + from.replaceAll('.', '/');
        return { local: alias ?? name, module, name };
      }),
  );
}

export const python: HostLanguage = {
  grammar: 'python',
  endings: ['.py'],
  editorIds: ['python'],
  roles: rolesWith({
    member: 'attribute subscript',
    item: 'keyword_argument',
    list: 'list tuple dictionary',
    sequence: 'pattern_list',
    binary: 'binary_operator boolean_operator',
    binding: 'augmented_assignment',
    function: 'lambda',
    skipped: 'line_continuation',
  }),
  decode,
  concat: '+',
  appends: ['+='],
  constructorName: '__init__',
  format: 'braces',
  imports,
};
