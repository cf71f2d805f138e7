import type { Bytes } from '../../../core/bytes';
import { libraryError } from '../errors';
import { substring } from '../strings';
import { type LuaValue, nils } from '../values';
import { charge, spend, spendOnBytes } from '../vm/running';
import { compilePattern, type Pattern, type Step } from './pattern';

const NO_MATCH = -1;

/** Matches one pattern in one text. It backtracks with a list of its own, so no pattern can overflow the stack. */
export class Matcher {
  /** The last match. */
  start = 0;
  end = 0;
  readonly isAnchored: boolean;
  private readonly pattern: Pattern;
  /** The start and end of each capture. Going back needs no undo, as each is written again on the way forward. */
  private readonly bounds: number[];
  /** Three numbers for each step that has another way to go: the step, where it starts, and where it ends now. */
  private readonly choices: number[] = [0, 0, 0, 0, 0, 0];
  /** For a profile. Passing one more character of a run is half a step. */
  private halfSteps = 0;

  constructor(
    readonly text: Bytes,
    source: Bytes,
    mayAnchor: boolean,
  ) {
    this.isAnchored = mayAnchor && source[0] === '^';
    this.pattern = compilePattern(source, this.isAnchored);
    const count = this.pattern.captures.length;
    this.bounds = count <= 3 ? [0, 0, 0, 0, 0, 0] : Array(2 * count).fill(0);
  }

  /** Finds the first match that starts at `from` or later. */
  search(from: number): boolean {
    const isFound = this.findFrom(from);
    charge('patternStep', this.halfSteps / 2);
    this.halfSteps = 0;
    return isFound;
  }

  private findFrom(from: number): boolean {
    const text = this.text;
    const { kind, set } = this.pattern.steps[0];
    const last = this.isAnchored ? from : text.length;
    for (let start = from; start <= last; start++) {
      if (kind === 'one') {
        const skipFrom = start;
        while (start < last && set[text.charCodeAt(start)] === 0) start++;
        spendOnBytes(start - skipFrom);
        this.halfSteps += 2 * (start - skipFrom);
      }
      const end = this.matchAt(start);
      if (end === NO_MATCH) continue;
      this.start = start;
      this.end = end;
      return true;
    }
    return false;
  }

  get matched(): Bytes {
    return substring(this.text, this.start, this.end);
  }

  get captureCount(): number {
    return this.pattern.captures.length;
  }

  /** With no captures, the first one is the whole match. */
  capture(index: number): Bytes | number {
    const kind = this.pattern.captures[index];
    if (kind === 'text') return substring(this.text, this.bounds[2 * index], this.bounds[2 * index + 1]);
    if (kind === 'position') return this.bounds[2 * index] + 1;
    if (kind === undefined && index === 0) return this.matched;
    throw libraryError(kind ? 'unfinished capture' : 'invalid capture index');
  }

  captures(): LuaValue[] {
    const values = nils(this.captureCount || 1);
    for (let i = 0; i < values.length; i++) values[i] = this.capture(i);
    return values;
  }

  private matchAt(start: number): number {
    const { text, choices } = this;
    const steps = this.pattern.steps;
    let open = 0;
    let at = start;
    for (let index = 0; ; index++) {
      const step = steps[index];
      this.halfSteps += 2;
      const { kind, set } = step;
      if (kind === 'one') {
        at = at < text.length && set[text.charCodeAt(at)] === 1 ? at + 1 : NO_MATCH;
      } else if (kind === 'longest' || kind === 'optional' || kind === 'shortest') {
        const from = at;
        if (kind !== 'shortest') {
          const limit = kind === 'longest' ? text.length : Math.min(at + 1, text.length);
          while (at < limit && set[text.charCodeAt(at)] === 1) at++;
          spendOnBytes(at - from);
          this.halfSteps += at - from;
        }
        choices[open++] = index;
        choices[open++] = from;
        choices[open++] = at;
      } else if (kind === 'done') {
        return at;
      } else {
        at = this.takeStep(step, at);
      }
      if (at !== NO_MATCH) continue;
      spend(1 + (index >> 5));
      // Go back to the latest step that can take one character fewer, or one more.
      for (; ; open -= 3) {
        if (open === 0) return NO_MATCH;
        index = choices[open - 3];
        at = choices[open - 1];
        const choice = steps[index];
        if (choice.kind !== 'shortest' ? at-- > choices[open - 2] : choice.set[text.charCodeAt(at++)] === 1) break;
      }
      choices[open - 1] = at;
    }
  }

  /** The steps that have only one way to go. */
  private takeStep({ kind, set, capture, text: detail }: Step, at: number): number {
    const { text, bounds } = this;
    switch (kind) {
      case 'open':
        bounds[2 * capture] = at;
        return at;
      case 'close':
        bounds[2 * capture + 1] = at;
        return at;
      case 'end':
        return at === text.length ? at : NO_MATCH;
      case 'frontier':
        return set[text.charCodeAt(at - 1) || 0] === 0 && set[text.charCodeAt(at) || 0] === 1 ? at : NO_MATCH;
      case 'balance':
        return this.balancedEnd(at, detail[0], detail[1]);
      case 'repeat': {
        if (this.pattern.captures[capture] === 'position') return NO_MATCH;
        const earlier = this.capture(capture) as Bytes;
        spendOnBytes(earlier.length);
        return text.startsWith(earlier, at) ? at + earlier.length : NO_MATCH;
      }
      default:
        throw libraryError(detail);
    }
  }

  private balancedEnd(start: number, opener: Bytes, closer: Bytes): number {
    const text = this.text;
    if (text[start] !== opener) return NO_MATCH;
    let depth = 1;
    let at = start + 1;
    for (; depth > 0 && at < text.length; at++) {
      if (text[at] === closer) depth--;
      else if (text[at] === opener) depth++;
    }
    spendOnBytes(at - start);
    this.halfSteps += at - start;
    return depth === 0 ? at : NO_MATCH;
  }
}
