import { diffArrays } from 'diff';
import { splitLines } from '../../core/script/lines';
import { type ReadText, stampOf, tryRead } from '../../core/script/source';

/** More changed lines than this take too long to compare, and make it another file. */
const MAX_CHANGED_LINES = 2000;
const KEPT_COMPARISONS = 50;

/** Where a line is in another text. It `isSame` unless it was rewritten there. */
interface MovedLine {
  line: number;
  isSame: boolean;
}

function compare(from: string, to: string): (MovedLine | undefined)[] {
  const [before, after] = [from, to].map(splitLines);
  const changes = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES }) ?? [];
  const moved: (MovedLine | undefined)[] = [];
  let line = 1;
  for (const [at, { added, removed, count }] of changes.entries()) {
    const isRewritten = removed && changes[at + 1]?.added && changes[at + 1].count === count;
    for (let step = 0; step < count && !added; step++) {
      moved.push(!removed || isRewritten ? { line: line + step, isSame: !removed } : undefined);
    }
    if (!removed) line += count;
  }
  return moved;
}

export class EditedFiles {
  private readonly saved = new Map<string, { stamp: string; text?: string }>();
  private readonly comparisons: { from: string; to: string; moved: (MovedLine | undefined)[] }[] = [];

  constructor(private readonly read?: ReadText) {}

  /** What the editor shows for a file now. Nothing where it cannot be read. */
  currentText(file: string): string | undefined {
    const shown = this.read?.(file);
    if (shown !== undefined) return shown;
    const stamp = stampOf([file]);
    if (this.saved.get(file)?.stamp !== stamp) this.saved.set(file, { stamp, text: tryRead(file)?.text });
    return this.saved.get(file)?.text;
  }

  /** Nothing where the line is gone. */
  moveLine(line: number, from: string, to: string): MovedLine | undefined {
    if (from === to) return { line, isSame: true };
    let known = this.comparisons.find((comparison) => comparison.from === from && comparison.to === to);
    if (!known) {
      known = { from, to, moved: compare(from, to) };
      if (this.comparisons.unshift(known) > KEPT_COMPARISONS) this.comparisons.pop();
    }
    return known.moved[line - 1];
  }
}
