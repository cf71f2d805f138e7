// Where a pattern stands in a script that was sent.
import type { Bytes } from '../bytes';
import { blockStep, bracketStep, type Token } from '../script/tokens';
import { comparableTokens, type Gap, isBetweenStatements, matchesToken, type Pattern, type Run } from './pattern';

/** Only code that repeats itself can be fitted in many ways. Past these limits, the search for one pattern gives up. */
const MAX_EXTRA_ALIGNMENTS = 200;
const MAX_SEARCH_STEPS = 1_000_000;

/** Indexes of sent tokens: from `start` up to, but not at, `end`. */
type TokenRange = [start: number, end: number];

export interface Occurrence {
  pattern: Pattern;
  /** For each of the pattern's tokens, the index of the one that was sent. */
  positions: number[];
  /** What fills its holes. */
  fillings: TokenRange[];
  /** What stands at its comments that are only prose. */
  insertions: TokenRange[];
}

/** Code with no source that only declares, as pasted helpers and settings do. */
export interface Declarations {
  /** The first name of each statement. */
  names: Set<Bytes>;
  /** Whether it calls Redis outside a function, as the first steps of another script would. */
  runsCommands: boolean;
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
    // Among too many ways, only those with nothing pasted at a comment are safe, as for a file that is included often.
    const alignments = this.align(pattern, true) ?? this.align(pattern, false) ?? [];
    return alignments.map((starts) => this.toOccurrence(pattern, starts));
  }

  /** What the code that is not `explained` declares. Nothing if it has other statements too. */
  declarationsIn(explained: Uint8Array, [start, end]: TokenRange = [0, this.tokens.length]): Declarations | undefined {
    const { tokens } = this;
    const found: Declarations = { names: new Set(), runsCommands: false };
    for (let at = start; at >= 0 && at < end; at = tokens[at].text === 'function' ? this.after[at] : at + 1) {
      if (explained[at]) continue;
      found.runsCommands ||= /^p?call$/.test(tokens[at].text) && tokens[at - 1]?.text === '.';
      if (!this.isBoundary(at)) continue;
      if (!/^(?:local|function)$/.test(tokens[at].text)) return undefined;
      found.names.add(tokens[tokens[at + 1]?.text === 'function' ? at + 2 : at + 1]?.text);
    }
    return found;
  }

  private isBoundary(at: number): boolean {
    return isBetweenStatements(this.tokens[at - 1], this.tokens[at]);
  }

  private hasRun({ tokens }: Run, start: number): boolean {
    return tokens.every((token, at) => matchesToken(token, this.tokens[start + at]));
  }

  /**
   * Each result has the start of each run. Nothing where the search gives up. It keeps its own stack, as a file may
   * have thousands of runs.
   */
  private align(pattern: Pattern, pastesAtComments: boolean): number[][] | undefined {
    const { runs, opensWithHole, endsWithHole } = pattern;
    const size = this.tokens.length;
    const results: number[][] = [];
    const deadEnds = new Set<number>();
    const path: { start: number; key: number; lastStart: number; choices: Iterator<number>; resultsBefore: number }[] =
      [];
    /** `slack` is how many more sent tokens can go into gaps. */
    const enter = (start: number, slack: number): void => {
      const index = path.length;
      const key = index * (size + 1) + start;
      if (deadEnds.has(key) || !this.hasRun(runs[index], start)) return;
      const end = start + runs[index].tokens.length;
      const gap = runs[index + 1]?.gap;
      if (gap) {
        const choices = this.gapEnds(gap, end, gap.kind === 'statements' && !pastesAtComments ? end : end + slack);
        path.push({ start, key, lastStart: end + slack, choices, resultsBefore: results.length });
      } else if (endsWithHole || this.isBoundary(end)) results.push([...path.map((step) => step.start), start]);
    };
    let [steps, startsFound] = [0, 0];
    for (let start = 0, slack = size - pattern.tokens.length; slack >= 0; start++, slack--) {
      const before = results.length;
      if (this.hasRun(runs[0], start) && (opensWithHole || this.isBoundary(start))) enter(start, slack);
      while (path.length > 0) {
        if (++steps > MAX_SEARCH_STEPS || results.length - startsFound > MAX_EXTRA_ALIGNMENTS) return undefined;
        const step = path[path.length - 1];
        const choice = step.choices.next();
        if (!choice.done) enter(choice.value, step.lastStart - choice.value);
        else if (path.pop() && results.length === step.resultsBefore) deadEnds.add(step.key);
      }
      if (results.length > before) startsFound++;
    }
    return results;
  }

  /** Where a gap that starts at `start` may end, the nearest first. Only a value may go past `limit`. */
  private *gapEnds(gap: Gap, start: number, limit: number): Generator<number> {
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
    for (let at = after[start]; at >= 0 && at <= limit; at = after[at])
      if (gap.kind === 'anything' || this.isBoundary(at)) yield at;
  }

  private toOccurrence(pattern: Pattern, starts: number[]): Occurrence {
    const positions: number[] = [];
    const insertions: TokenRange[] = [];
    const fillings: TokenRange[] = pattern.opensWithHole ? [[0, starts[0]]] : [];
    for (const [index, { gap, tokens }] of pattern.runs.entries()) {
      if (index > 0 && gap?.kind !== 'statements') fillings.push([positions[positions.length - 1] + 1, starts[index]]);
      if (index > 0 && gap?.kind === 'statements' && gap.isProse)
        insertions.push([positions[positions.length - 1] + 1, starts[index]]);
      for (let at = 0; at < tokens.length; at++) positions.push(starts[index] + at);
    }
    if (pattern.endsWithHole) fillings.push([positions[positions.length - 1] + 1, this.tokens.length]);
    return { pattern, positions, fillings, insertions };
  }
}
