import { type Bytes, toBytes } from '../../core/bytes';
import { type Rule, replace } from './rule';

const ESCAPE = /\\(?:x([\da-fA-F]{2})|u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|z\s*|.)/gs;

export const stringEscape: Rule = {
  id: 'string-escape',
  severity: 'warning',
  summary: 'An escape of a later Lua, which Lua 5.1 reads as plain letters.',
  check({ strings, report }) {
    for (const { raw, range } of strings) {
      if (raw[0] === '[' || !raw.includes('\\')) continue;
      const found = [...raw.matchAll(ESCAPE)].filter(([text]) => text.length > 2 || text === '\\z');
      if (found.length === 0) continue;
      const edits = found.flatMap((match) => {
        const text = inDecimal(match);
        const start = range[0] + match.index;
        return text === undefined ? [] : replace({ range: [start, start + match[0].length] }, text, '', true).edits;
      });
      const [{ 0: text, index }] = found;
      const sequence = text.trim().slice(0, 16);
      const advice =
        sequence === '\\z'
          ? 'Join the pieces with `..`.'
          : `Write bytes in decimal: \`${inDecimal(found[0]) ?? '\\065'}\`.`;
      const place = { range: [range[0] + index, range[0] + index + sequence.length] as const };
      const fixes = [edits.length > 0 && { title: 'Write it as Lua 5.1 does', certain: true, edits }];
      report(place, `Lua 5.1 reads \`${sequence}\` as the letters \`${sequence.slice(1)}\`. ${advice}`, { fixes });
    }
  },
};

function inDecimal([, byte, braced, plain]: RegExpExecArray): Bytes | undefined {
  const code = Number.parseInt(byte ?? braced ?? plain, 16);
  if (Number.isNaN(code)) return '';
  if (!byte && (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))) return undefined;
  const bytes = byte ? String.fromCharCode(code) : toBytes(String.fromCodePoint(code));
  return [...bytes].map((one) => `\\${`${one.charCodeAt(0)}`.padStart(3, '0')}`).join('');
}
