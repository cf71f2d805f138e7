import { decodeBraces, decodeEscapes, type Escapes, normalizeLineEnds } from '../pieces';
import { type HostLanguage, type Literal, type Scan, scanBody, scanFile, take } from '../scanner';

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
const OPEN = /([rbfut]{0,2})("""|'''|"|')/iy;

function literal(scan: Scan): Literal | undefined {
  const open = take(scan, OPEN);
  if (!open) return undefined;
  const { text } = scan;
  const prefix = open[1].toLowerCase();
  const interpolates = /[ft]/.test(prefix);
  const body = scanBody(scan, {
    close: open[2],
    skip: String.raw`\\(?:\r\n|[^{])${interpolates ? '|\\{\\{' : ''}`,
    code: interpolates ? '\\{' : undefined,
    singleLine: open[2].length === 1,
  });
  const escapes = prefix.includes('b') ? BYTE_ESCAPES : TEXT_ESCAPES;
  return {
    body,
    decode(pieces) {
      const decoded = normalizeLineEnds(text, prefix.includes('r') ? pieces : decodeEscapes(text, pieces, escapes));
      return interpolates ? decodeBraces(text, decoded) : decoded;
    },
  };
}

export const python: HostLanguage = {
  tokenize: (text) => scanFile(text, { comment: /#.*/y, literal }),
  concat: '+',
  adjacent: 'also in brackets',
};
