import { cached } from '../../cached';
import { lineStartAt } from '../../script/lines';
import { type HostFile, nodeAt, type SyntaxNode } from '../syntax/tree';
import { type HostLanguage, rolesWith } from './language';
import {
  between,
  bodyPieces,
  commonIndentation,
  decodeEscapes,
  type Escapes,
  interpolationsIn,
  normalizeLineEnds,
  type Piece,
  removeAtLineStarts,
} from './pieces';

const ESCAPES: Escapes = {
  letters: 'abefnrstv',
  numeric: String.raw`[0-7]{1,3}|x\p{AHex}{1,2}|u\p{AHex}{4}|u\{[\p{AHex} ]{1,99}\}`,
  unknown: '(?:c|[CM]-).',
  rawBytes: true,
};

/** Eight columns of indentation. */
const TAB_STOP = / {0,7}\t| {8}/g;

/** `<<~` measures in columns, and leaves a tab that reaches past the common indentation. */
function dedent(text: string, pieces: Piece[]): Piece[] {
  const width = commonIndentation(text, pieces, (blanks) => blanks.replace(TAB_STOP, ' '.repeat(8)).length);
  return removeAtLineStarts(text, pieces, `(?:${TAB_STOP.source}){${width >> 3}} {0,${width & 7}}|[ \\t]+`);
}

const heredocs = new WeakMap<HostFile, Map<SyntaxNode, SyntaxNode>>();

/** The body for the opening of a heredoc, and the opening for a body. They are apart in the tree, in the same order. */
function otherHalf(node: SyntaxNode): SyntaxNode | undefined {
  const { file } = node;
  return cached(heredocs, file, () => {
    const [openings, bodies] = ['heredoc_beginning', 'heredoc_body'].map((type) =>
      file.root.raw.descendantsOfType(type).map(({ startIndex }) => {
        const found = nodeAt(file, startIndex);
        return found.type === type ? found : (found.parent ?? found);
      }),
    );
    const halves = new Map<SyntaxNode, SyntaxNode>();
    for (const [index, body] of bodies.entries()) halves.set(body, openings[index]).set(openings[index], body);
    return halves;
  }).get(node);
}

function decodeHeredoc(node: SyntaxNode): Piece[] {
  const { text } = node.file.source;
  const body = otherHalf(node);
  if (!body) return [{ kind: 'hole', start: node.start, end: node.end }];
  const isRaw = node.text.endsWith("'");
  const start = body.start + (/^[^\r\n]*(?:\r\n?|\n)?/.exec(body.text)?.[0].length ?? 0);
  const pieces = bodyPieces(start, lineStartAt(text, body.end), isRaw ? [] : interpolationsIn(body));
  const flush = node.text[2] === '~' ? dedent(text, pieces) : pieces;
  return normalizeLineEnds(text, isRaw ? flush : decodeEscapes(text, flush, ESCAPES));
}

function decode(node: SyntaxNode): Piece[] {
  if (node.type === 'heredoc_beginning') return decodeHeredoc(node);
  const { text } = node.file.source;
  const open = node.children[0].text;
  const only = `\\${open.at(-1)}${text[node.end - 1]}`;
  const escapes = /^(?:'|%q)/.test(open) ? { letters: '', numeric: '(?!)', only } : ESCAPES;
  return normalizeLineEnds(text, decodeEscapes(text, between(node, open.length, 1), escapes));
}

export const ruby: HostLanguage = {
  grammar: 'ruby',
  endings: ['.rb', '.rake'],
  editorIds: ['ruby'],
  roles: rolesWith({
    string: 'heredoc_beginning',
    adjacent: 'chained_string',
    name: 'constant instance_variable class_variable global_variable hash_key_symbol simple_symbol',
    member: 'scope_resolution element_reference',
    list: 'hash',
    sequence: 'left_assignment_list right_assignment_list',
    group: 'parenthesized_statements',
    binary: 'binary',
    conditional: 'conditional',
    binding: 'operator_assignment',
    function: 'method singleton_method',
    class: 'class module',
    block: 'body_statement block_body then else',
    return: 'return',
    skipped: 'heredoc_body',
  }),
  decode,
  stringOfBody: (node) => (node.type === 'heredoc_body' ? otherHalf(node) : undefined),
  concat: '+',
  appends: ['+=', '<<'],
  constructorName: 'initialize',
  format: 'percent',
  replacesFirst: ['sub'],
  returnsLast: true,
  imports: (text) =>
    [...text.matchAll(/^require(_relative)?[ (]+['"]([^'"\n]+)/gm)].map(([, relative, module]) => ({
      local: '*',
      module: relative ? `./${module}` : module,
    })),
  sees: 'project',
};
