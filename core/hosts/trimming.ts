import type { Piece } from './pieces';

/** What a program does to the white space of a string before it sends it. */
export type Trimming = 'trim start' | 'trim end' | 'chomp' | 'dedent';

/** As Python's `textwrap.dedent`: blank lines are emptied, and the others lose the indentation that they share. */
function indentationToRemove(value: string): RegExp {
  let shared: string | undefined;
  for (const [indentation] of value.matchAll(/(?<![^\n])[ \t]*(?=[^ \t\n])/g)) {
    let length = 0;
    shared ??= indentation;
    while (length < shared.length && shared[length] === indentation[length]) length++;
    shared = shared.slice(0, length);
  }
  return new RegExp(`(?<![^\\n])(?:[ \\t]+(?![^\\n])|[ \\t]{${shared?.length ?? 0}})`, 'g');
}

const REMOVED = { 'trim start': /^[ \t-\r]+/g, 'trim end': /(?<![ \t-\r])[ \t-\r]+$/g, chomp: /\r?\n$/g };

/** It works on the string's value, and not on its spelling, so an escaped tab or line end counts too. */
export function trimPieces(text: string, pieces: Piece[], trimming: Trimming): Piece[] {
  const values = pieces.map((piece) =>
    piece.kind === 'escape' ? piece.bytes : piece.kind === 'copy' ? text.slice(piece.start, piece.end) : '?',
  );
  const value = values.join('');
  const removed = new Uint8Array(value.length);
  for (const { index, 0: match } of value.matchAll(
    trimming === 'dedent' ? indentationToRemove(value) : REMOVED[trimming],
  )) {
    removed.fill(1, index, index + match.length);
  }
  let offset = 0;
  return pieces.flatMap((piece, index): Piece[] => {
    const marks = removed.subarray(offset, offset + values[index].length);
    offset += marks.length;
    if (!marks.includes(1)) return [piece];
    if (piece.kind !== 'copy') return [{ ...piece, kind: 'escape', bytes: '' }];
    return [...marks.join('').matchAll(/0+|1+/g)].map(({ index: at, 0: run }) => {
      const place = { start: piece.start + at, end: piece.start + at + run.length };
      return run[0] === '0' ? { kind: 'copy', ...place } : { kind: 'escape', ...place, bytes: '' };
    });
  });
}
