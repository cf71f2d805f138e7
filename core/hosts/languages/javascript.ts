import jsTokens from 'js-tokens';
import { decodeEscapes, type Escapes, normalizeLineEnds, type Piece, SURROGATE_PAIR } from '../pieces';
import type { Body, HostLanguage, HostToken } from '../scanner';

const ESCAPES: Escapes = {
  letters: 'bfnrtv',
  numeric: String.raw`${SURROGATE_PAIR}|u\p{AHex}{4}|u\{\p{AHex}+\}|x\p{AHex}{2}|[0-3][0-7]{0,2}|[4-7][0-7]?`,
};

function tokenize(text: string): HostToken[][] {
  let tokens: HostToken[] = [];
  const lists = [tokens];
  /** The templates whose interpolations we are in. */
  const templates: { token: HostToken; body: Body; outer: HostToken[] }[] = [];
  let end = 0;
  let startsLine = true;

  function openString(start: number): { token: HostToken; body: Body } {
    const isTagged = text[start] === '`' && tokens.at(-1)?.kind === 'word' && tokens.at(-1)?.end === start;
    const tag = isTagged && tokens.at(-1)?.text !== 'return' ? tokens.pop()?.text : undefined;
    const isRaw = tag === 'raw' && tokens.at(-2)?.text === 'String';
    if (isRaw) tokens.length -= 2;
    const body: Body = { start: start + 1, end: start + 1, pieces: [], closed: false };
    const decode = (pieces: Piece[]): Piece[] =>
      normalizeLineEnds(text, isRaw ? pieces : decodeEscapes(text, pieces, ESCAPES));
    const token: HostToken = {
      kind: 'string',
      text: '',
      start,
      end,
      startsLine,
      literal: { body, decode, label: tag },
    };
    tokens.push(token);
    return { token, body };
  }

  for (const item of jsTokens(text)) {
    const { type, value } = item;
    const start = end;
    end += value.length;
    if (type === 'LineTerminatorSequence') startsLine = true;
    if (/Comment$|^WhiteSpace|^LineTerminator/.test(type)) continue;
    if (type === 'StringLiteral' || type.includes('Template')) {
      const continued = type === 'TemplateMiddle' || type === 'TemplateTail' ? templates.pop() : undefined;
      const { token, body } = continued ?? openString(start);
      if (continued) {
        tokens = continued.outer;
        body.pieces.push({ kind: 'hole', start: body.end, end: start + 1 });
      }
      const interpolates = type === 'TemplateHead' || type === 'TemplateMiddle';
      body.closed = 'closed' in item && item.closed;
      body.end = end - (interpolates ? 2 : body.closed ? 1 : 0);
      body.pieces.push({ kind: 'copy', start: start + 1, end: body.end });
      token.end = end;
      if (interpolates) {
        templates.push({ token, body, outer: tokens });
        tokens = [];
        lists.push(tokens);
      }
    } else {
      tokens.push({ kind: type === 'Punctuator' ? 'symbol' : 'word', text: value, start, end, startsLine });
    }
    startsLine = false;
  }
  return lists;
}

export const javascript: HostLanguage = { tokenize, concat: '+' };
