// Turns a Lua pattern into a list of steps. Lua reports a mistake in a pattern only when a match gets that far,
// so a mistake is a step too.

import type { Bytes } from '../../../core/bytes';
import { cached } from '../../../core/cached';
import { cString } from '../errors';
import { spend } from '../vm/running';

/** For each byte, 1 if it is a member. */
type ByteSet = Uint8Array;

type StepKind =
  | 'one'
  | 'optional'
  | 'longest'
  | 'shortest'
  | 'open'
  | 'close'
  | 'balance'
  | 'frontier'
  | 'repeat'
  | 'end'
  | 'mistake'
  | 'done';

export interface Step {
  kind: StepKind;
  set: ByteSet;
  /** The capture that it opens, closes or repeats. */
  capture: number;
  /** The two brackets of a balance, or the message of a mistake. */
  text: Bytes;
}

export interface Pattern {
  steps: Step[];
  captures: ('text' | 'position' | 'unfinished')[];
}

/** `LUA_MAXCAPTURES`. */
const MAX_CAPTURES = 32;

/** Scripts use a few short patterns many times. */
const CACHED_PATTERNS = 200;
const CACHED_LENGTH = 200;

const CLASSES: Record<string, RegExp> = {
  a: /[A-Za-z]/,
  c: /[^ -~\x80-\xff]/,
  d: /\d/,
  l: /[a-z]/,
  p: /[!-/:-@[-`{-~]/,
  s: /[ \t-\r]/,
  u: /[A-Z]/,
  w: /[A-Za-z\d]/,
  x: /[\dA-Fa-f]/,
  z: /\0/,
};

const ANY: ByteSet = new Uint8Array(256).fill(1);
const simpleSets = new Map<Bytes, ByteSet>([['.', ANY]]);
const patterns = new Map<Bytes, Pattern>();
const anchoredPatterns = new Map<Bytes, Pattern>();

/** The set for one character, or for `%` and one character. */
function simpleSet(text: Bytes): ByteSet {
  return cached(simpleSets, text, () => {
    const character = text[text.length - 1];
    const members = text.length === 2 ? CLASSES[character.toLowerCase()] : undefined;
    const isComplement = character < 'a';
    return ANY.map((_, code) => {
      const byte = String.fromCharCode(code);
      return Number(members ? members.test(byte) !== isComplement : byte === character);
    });
  });
}

/** The set for what stands between `[` and `]`. */
function bracketSet(inside: Bytes): ByteSet {
  const set = new Uint8Array(256);
  const isComplement = inside[0] === '^';
  for (let at = Number(isComplement); at < inside.length; at++) {
    spend(4);
    if (inside[at] === '%') {
      const members = simpleSet(`%${inside[++at] ?? ']'}`);
      for (let code = 0; code < 256; code++) set[code] |= members[code];
    } else if (inside[at + 1] === '-' && at + 2 < inside.length) {
      set.fill(1, inside.charCodeAt(at), inside.charCodeAt(at + 2) + 1);
      at += 2;
    } else {
      set[inside.charCodeAt(at)] = 1;
    }
  }
  return isComplement ? set.map((member) => 1 - member) : set;
}

class PatternReader implements Pattern {
  readonly steps: Step[] = [];
  readonly captures: Pattern['captures'] = [];
  private at = 0;

  constructor(private readonly source: Bytes) {
    while (this.at < source.length) {
      spend(1);
      this.readStep();
    }
    this.add('done');
  }

  private add(kind: StepKind, { set = ANY, capture = 0, text = '' }: Partial<Step> = {}): void {
    this.steps.push({ kind, set, capture, text });
  }

  private fail(text: string): undefined {
    this.add('mistake', { text });
    this.at = this.source.length;
  }

  private accept(text: string): boolean {
    if (!this.source.startsWith(text, this.at)) return false;
    this.at += text.length;
    return true;
  }

  private readStep(): void {
    const { source, at } = this;
    if (this.accept('(')) this.openCapture();
    else if (this.accept(')')) this.closeCapture();
    else if (at === source.length - 1 && this.accept('$')) this.add('end');
    else if (this.accept('%b')) this.readBalance();
    else if (this.accept('%f')) this.readFrontier();
    else if (source[at] === '%' && source[at + 1] >= '0' && source[at + 1] <= '9') this.readRepeat();
    else this.readItem();
  }

  private openCapture(): void {
    if (this.captures.length === MAX_CAPTURES) this.fail('too many captures');
    else this.add('open', { capture: this.captures.push(this.accept(')') ? 'position' : 'unfinished') - 1 });
  }

  private closeCapture(): void {
    const capture = this.captures.lastIndexOf('unfinished');
    if (capture < 0) {
      this.fail('invalid pattern capture');
      return;
    }
    this.captures[capture] = 'text';
    this.add('close', { capture });
  }

  private readBalance(): void {
    const text = this.source.slice(this.at, this.at + 2);
    this.at += 2;
    if (text.length < 2) this.fail('unbalanced pattern');
    else this.add('balance', { text });
  }

  private readFrontier(): void {
    const set = this.source[this.at] === '[' ? this.readSet() : this.fail("missing '[' after '%f' in pattern");
    if (set) this.add('frontier', { set });
  }

  private readRepeat(): void {
    const capture = Number(this.source[this.at + 1]) - 1;
    this.at += 2;
    if ((this.captures[capture] ?? 'unfinished') === 'unfinished') this.fail('invalid capture index');
    else this.add('repeat', { capture });
  }

  private readItem(): void {
    const set = this.readSet();
    if (!set) return;
    if (this.accept('?')) this.add('optional', { set });
    else if (this.accept('*')) this.add('longest', { set });
    else if (this.accept('-')) this.add('shortest', { set });
    else {
      this.add('one', { set });
      if (this.accept('+')) this.add('longest', { set });
    }
  }

  private readSet(): ByteSet | undefined {
    const source = this.source;
    const start = this.at;
    if (!this.accept('[')) {
      this.at += source[start] === '%' ? 2 : 1;
      if (this.at > source.length) return this.fail("malformed pattern (ends with '%')");
      return simpleSet(source.slice(start, this.at));
    }
    this.accept('^');
    // The first member may be `]` itself.
    do {
      if (this.at >= source.length) return this.fail("malformed pattern (missing ']')");
      this.at += source[this.at] === '%' ? 2 : 1;
    } while (!this.accept(']'));
    return bracketSet(source.slice(start + 1, this.at - 1));
  }
}

/** A pattern ends at its first zero byte. A leading `^` is the caller's to handle. */
/** `skipsAnchor` leaves out the `^` at its start. */
export function compilePattern(source: Bytes, skipsAnchor: boolean): Pattern {
  const cache = skipsAnchor ? anchoredPatterns : patterns;
  const known = source.length <= CACHED_LENGTH ? cache.get(source) : undefined;
  if (known) return known;
  const pattern = new PatternReader(cString(skipsAnchor ? source.slice(1) : source));
  if (cache.size >= CACHED_PATTERNS) cache.clear();
  if (source.length <= CACHED_LENGTH) cache.set(source, pattern);
  return pattern;
}
