// Where a pattern stands in a script that was sent.
import type { Bytes } from '../bytes';
import { blockStep, bracketStep, type Token } from '../script/tokens';
import { comparableTokens, type Gap, isBetweenStatements, matchesToken, type Pattern, type Run } from './pattern';

/** Ways to fit one pattern from one start. Only code that repeats itself has more than one. */
const MAX_ALIGNMENTS = 200;

/** Indexes of sent tokens: from `start` up to, but not at, `end`. */
type TokenRange = [start: number, end: number];

export interface Occurrence {
  pattern: Pattern;
  /** For each of the pattern's tokens, the index of the one that was sent. */
  positions: number[];
  /** What fills its holes. */
  fillings: TokenRange[];
}

export class SentTokens {
  readonly tokens: Token[];
  /** The index after each token, or after the block or bracket that it opens. It is -1 for one that closes. */
  private readonly after: Int32Array;

  constructor(bytes: Bytes) {
    this.tokens = comparableTokens(bytes).filter(({ kind }) => kind !== 'comment');
    this.after = new Int32Array(this.tokens.length + 1).fill(-1);
    const open: number[] = [];
    for (const [at, token] of this.tokens.entries()) {
      const step = blockStep(token) + bracketStep(token);
      if (step > 0) open.push(at);
      else if (step < 0) this.after[open.pop() ?? at] = at + 1;
      else if (token.text !== 'else' && token.text !== 'elseif') this.after[at] = at + 1;
    }
  }

  /** The whole pattern must be there, as whole statements. */
  find(pattern: Pattern): Occurrence[] {
    const found: Occurrence[] = [];
    const deadEnds = new Set<number>();
    for (let start = 0; start < this.tokens.length; start++) {
      if (!this.hasRun(pattern.runs[0], start) || !(pattern.opensWithHole || this.isBoundary(start))) continue;
      for (const starts of this.align(pattern, start, deadEnds)) found.push(this.toOccurrence(pattern, starts));
    }
    return found;
  }

  private isBoundary(at: number): boolean {
    return isBetweenStatements(this.tokens[at - 1], this.tokens[at]);
  }

  private hasRun({ tokens }: Run, start: number): boolean {
    return tokens.every((token, at) => matchesToken(token, this.tokens[start + at]));
  }

  /** Each result has the start of each run. It is a search with its own stack, as a file may have thousands of runs. */
  private align({ runs, endsWithHole }: Pattern, start: number, deadEnds: Set<number>): number[][] {
    const results: number[][] = [];
    const path: { start: number; key: number; choices: Iterator<number>; resultsBefore: number }[] = [];
    const enter = (at: number): void => {
      const index = path.length;
      const key = index * (this.tokens.length + 1) + at;
      if (deadEnds.has(key) || !this.hasRun(runs[index], at)) return;
      const end = at + runs[index].tokens.length;
      const gap = runs[index + 1]?.gap;
      if (gap) path.push({ start: at, key, choices: this.gapEnds(gap, end), resultsBefore: results.length });
      else if (endsWithHole || this.isBoundary(end)) results.push([...path.map((step) => step.start), at]);
    };
    enter(start);
    while (path.length > 0 && results.length < MAX_ALIGNMENTS) {
      const { key, choices, resultsBefore } = path[path.length - 1];
      const choice = choices.next();
      if (!choice.done) enter(choice.value);
      else if (path.pop() && results.length === resultsBefore) deadEnds.add(key);
    }
    if (results.length < MAX_ALIGNMENTS) return results;
    // The right one may not be among them. Only one with nothing in its gaps is safe, as for a file pasted many times.
    const [first] = results;
    return runs.every(({ tokens }, at) => (first[at + 1] ?? first[at] + tokens.length) === first[at] + tokens.length)
      ? [first]
      : [];
  }

  /** Where a gap that starts at `start` may end, the nearest first. */
  private *gapEnds(gap: Gap, start: number): Generator<number> {
    const { tokens, after } = this;
    if (gap.kind === 'value') {
      const literal = tokens[start]?.text === '-' ? start + 1 : start;
      const { kind, text } = tokens[literal] ?? {};
      if (gap.written.every((written, at) => written === tokens[start + at]?.text)) yield start + gap.written.length;
      else if (kind === 'number' || kind === 'string' || text === 'true' || text === 'false') yield literal + 1;
      return;
    }
    yield start;
    if (gap.kind === 'statements' && !this.isBoundary(start)) return;
    for (let at = after[start]; at >= 0; at = after[at]) if (gap.kind === 'anything' || this.isBoundary(at)) yield at;
  }

  private toOccurrence(pattern: Pattern, starts: number[]): Occurrence {
    const positions: number[] = [];
    const fillings: TokenRange[] = pattern.opensWithHole ? [[0, starts[0]]] : [];
    for (const [index, { gap, tokens }] of pattern.runs.entries()) {
      if (index > 0 && gap?.kind !== 'statements') fillings.push([positions[positions.length - 1] + 1, starts[index]]);
      for (let at = 0; at < tokens.length; at++) positions.push(starts[index] + at);
    }
    if (pattern.endsWithHole) fillings.push([positions[positions.length - 1] + 1, this.tokens.length]);
    return { pattern, positions, fillings };
  }
}
