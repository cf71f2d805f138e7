import { decodeEscapes, type Escapes, removeIndentation } from '../pieces';
import { BACKSLASH, C_COMMENT, type HostLanguage, type Literal, type Scan, scanBody, scanFile, take } from '../scanner';

const HEREDOC_ESCAPES: Escapes = {
  letters: 'efnrtv',
  numeric: String.raw`[0-7]{1,3}|x\p{AHex}{1,2}|u\{\p{AHex}+\}`,
  only: '\\$',
  rawBytes: true,
};
const QUOTED_ESCAPES: Escapes = { ...HEREDOC_ESCAPES, only: '\\$"' };
const SINGLE_QUOTED_ESCAPES: Escapes = { letters: '', numeric: '(?!)', only: "\\'" };

const INTERPOLATION = {
  code: String.raw`\{(?=\$)|\$\{`,
  hole: String.raw`\$[A-Za-z_]\w*(?:\[[-$\w]+\]|\??->[A-Za-z_]\w*)?`,
};

/** The page around `<?php ... ?>` holds no code, so it counts as a comment. */
const COMMENT = new RegExp(String.raw`(?:^|\?>)[^]*?(?:<\?(?:php|=)?|$)|${C_COMMENT}|#(?!\[).*`, 'y');

/** The indentation of the closing label is taken off each line. */
function heredoc(scan: Scan, [, quote, label]: string[]): Literal {
  const { text } = scan;
  const isNowdoc = quote === "'";
  const close = String.raw`(?:\r?\n|(?<=\n))[ \t]*${label}\b`;
  const body = scanBody(scan, isNowdoc ? { close } : { close, skip: String.raw`\\.`, ...INTERPOLATION });
  const width = /^\r?\n?([ \t]*)/.exec(text.slice(body.end, scan.at))?.[1].length ?? 0;
  return {
    body,
    label,
    decode(pieces) {
      const flush = removeIndentation(text, pieces, width);
      return isNowdoc ? flush : decodeEscapes(text, flush, HEREDOC_ESCAPES);
    },
  };
}

function literal(scan: Scan): Literal | undefined {
  const { text } = scan;
  const opening = take(scan, /b?<<<[ \t]*(["']?)([A-Za-z_]\w{0,99})\1\r?\n/y);
  if (opening) return heredoc(scan, opening);
  const quote = take(scan, /b?(["'])/y)?.[1];
  if (!quote) return undefined;
  const body = scanBody(scan, { close: quote, skip: BACKSLASH, ...(quote === '"' && INTERPOLATION) });
  const escapes = quote === '"' ? QUOTED_ESCAPES : SINGLE_QUOTED_ESCAPES;
  return { body, decode: (pieces) => decodeEscapes(text, pieces, escapes) };
}

export const php: HostLanguage = { tokenize: (text) => scanFile(text, { comment: COMMENT, literal }), concat: '.' };
