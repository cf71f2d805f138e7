import { type Bytes, toBytes } from '../../core/bytes';
import { type Rule, replace } from './rule';

const ESCAPE = /\\(?:x([\da-fA-F]{2})|u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|z\s*|(\d\d?)(?=\\z)|.)/gs;

export const stringEscape: Rule = {
  id: 'string-escape',
  severity: 'warning',
  summary: 'An escape of a later Lua, which Lua 5.1 reads as plain letters.',
  check({ bytes, strings, report }) {
    if (!bytes.includes('\\')) return;
    for (const { raw, range } of strings) {
      if (raw[0] === '[' || !raw.includes('\\')) continue;
      const escapes = [...raw.matchAll(ESCAPE)].filter(
        (match) => match[0].length > 2 || match[0] === '\\z' || match[4],
      );
      const found = escapes.filter((match) => !match[4]);
      if (found.length === 0) continue;
      const edits = escapes.flatMap((match) => {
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
      // No Lua has `\u0041`, so it may be meant for JSON.
      const certain = !found.some((match) => match[3]);
      const fixes = [edits.length > 0 && { title: 'Write it as Lua 5.1 does', certain, edits, inString: true }];
      report(place, `Lua 5.1 reads \`${sequence}\` as the letters \`${sequence.slice(1)}\`. ${advice}`, { fixes });
    }
  },
};

function inDecimal([, byte, braced, plain, short]: RegExpExecArray): Bytes | undefined {
  // Once a `\z` is gone, a short escape before it would take in the digits after it.
  if (short) return `\\${short.padStart(3, '0')}`;
  const code = Number.parseInt(byte ?? braced ?? plain, 16);
  if (Number.isNaN(code)) return '';
  if (!byte && (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))) return undefined;
  const bytes = byte ? String.fromCharCode(code) : toBytes(String.fromCodePoint(code));
  return [...bytes].map((char) => `\\${`${char.charCodeAt(0)}`.padStart(3, '0')}`).join('');
}
