import {
  commonIndentation,
  decodeEscapes,
  type Escapes,
  normalizeLineEnds,
  type Piece,
  removeIndentation,
  rewrite,
  SURROGATE_PAIR,
} from '../pieces';
import {
  BACKSLASH,
  type Body,
  C_COMMENT,
  CHARACTER,
  type HostLanguage,
  type Literal,
  type Scan,
  scanBody,
  scanFile,
  take,
} from '../scanner';

const ESCAPES: Escapes = {
  letters: 'bfnrst',
  numeric: String.raw`${SURROGATE_PAIR}|u+\p{AHex}{4}|[0-3][0-7]{0,2}|[4-7][0-7]?`,
};

/** A text block loses its common indentation, which the closing line shares in, and the blanks that end each line. */
function decodeTextBlock(text: string, body: Body): Piece[] {
  const last = text.slice(text.lastIndexOf('\n', body.end - 1) + 1, body.end);
  const measured = [{ kind: 'copy' as const, start: body.start, end: body.end + 1 }];
  const width = last === '' ? 0 : commonIndentation(text, measured);
  const trimmed = rewrite(text, body.pieces, /[ \t]+/g, (blanks, at) =>
    at + blanks.length === body.end || /[\r\n]/.test(text[at + blanks.length]) ? '' : undefined,
  );
  return normalizeLineEnds(text, decodeEscapes(text, removeIndentation(text, trimmed, width), ESCAPES));
}

function literal(scan: Scan): Literal | true | undefined {
  const { text } = scan;
  if (take(scan, CHARACTER)) return true;
  if (take(scan, /"""[ \t]*\r?\n/y)) {
    const body = scanBody(scan, { close: '"""', skip: BACKSLASH });
    return { body, decode: () => decodeTextBlock(text, body) };
  }
  if (!take(scan, /"/y)) return undefined;
  const body = scanBody(scan, { close: '"', skip: BACKSLASH, singleLine: true });
  return { body, decode: (pieces) => decodeEscapes(text, pieces, ESCAPES) };
}

export const java: HostLanguage = {
  tokenize: (text) => scanFile(text, { comment: new RegExp(C_COMMENT, 'y'), literal }),
  concat: '+',
};
