import { decodeEscapes, type Escapes, rewrite } from '../pieces';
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
  letters: 'abfnrtv',
  numeric: String.raw`[0-7]{3}|x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8}`,
  rawBytes: true,
};

function literal(scan: Scan): Literal | true | undefined {
  const { text } = scan;
  if (take(scan, CHARACTER)) return true;
  if (take(scan, /`/y)) {
    // Go drops every CR from a raw string.
    return { body: scanBody(scan, { close: '`' }), decode: (pieces) => rewrite(text, pieces, /\r/g, () => '') };
  }
  if (!take(scan, /"/y)) return undefined;
  const body = scanBody(scan, { close: '"', skip: BACKSLASH, singleLine: true });
  return { body, decode: (pieces) => decodeEscapes(text, pieces, ESCAPES) };
}

export const go: HostLanguage = {
  tokenize: (text) => scanFile(text, { comment: new RegExp(C_COMMENT, 'y'), literal }),
  concat: '+',
};
