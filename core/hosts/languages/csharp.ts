import { decodeBraces, decodeEscapes, type Escapes, removeIndentation, rewrite, SURROGATE_PAIR } from '../pieces';
import {
  BACKSLASH,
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
  letters: 'abefnrtv',
  numeric: String.raw`0|${SURROGATE_PAIR}|u\p{AHex}{4}|U\p{AHex}{8}|x\p{AHex}{1,4}`,
};

/** It closes with as many quotes as it opens with, and interpolates with as many braces as it has dollars. */
function rawLiteral(scan: Scan, [, dollars, quotes, lineEnd]: string[]): Literal {
  const { text } = scan;
  const count = dollars.length;
  const body = scanBody(scan, {
    close: lineEnd ? String.raw`\r?\n[ \t]*${quotes}` : quotes,
    code: count > 0 ? String.raw`\{{${count}}(?!\{)` : undefined,
    extraBraces: count - 1,
    singleLine: !lineEnd,
  });
  const width = /\n([ \t]*)/.exec(text.slice(body.end, scan.at))?.[1].length ?? 0;
  return { body, decode: (pieces) => removeIndentation(text, pieces, width) };
}

function literal(scan: Scan): Literal | true | undefined {
  const { text } = scan;
  if (take(scan, CHARACTER)) return true;
  const raw = take(scan, /(\${0,9})("{3,99})([ \t]*\r?\n)?/y);
  if (raw) return rawLiteral(scan, raw);
  const open = take(scan, /(?:\$@?|@\$?)?"/y)?.[0];
  if (!open) return undefined;
  const isVerbatim = open.includes('@');
  const interpolates = open.includes('$');
  const body = scanBody(scan, {
    close: '"',
    skip: (isVerbatim ? '""' : BACKSLASH) + (interpolates ? '|\\{\\{' : ''),
    code: interpolates ? '\\{' : undefined,
    singleLine: !isVerbatim,
  });
  return {
    body,
    decode(pieces) {
      const decoded = isVerbatim ? rewrite(text, pieces, /""/g, () => '"') : decodeEscapes(text, pieces, ESCAPES);
      return interpolates ? decodeBraces(text, decoded) : decoded;
    },
  };
}

export const csharp: HostLanguage = {
  tokenize: (text) => scanFile(text, { comment: new RegExp(`${C_COMMENT}|#.*`, 'y'), literal }),
  concat: '+',
};
