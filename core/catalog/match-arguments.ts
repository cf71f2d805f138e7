import type { Bytes } from '../bytes';
import type { Argument } from './arguments';
import type { Command } from './catalog';
import { type SyntaxNode, stepsOf, syntaxOf } from './syntax';

/** A command's words, its name first, with `undefined` for each whose value is not known. */
export type Words = readonly (Bytes | undefined)[];

interface WordHints {
  /** Any number of further words may follow. */
  open?: boolean;
  /** Whether an unknown word is known not to be a keyword, as a number is. */
  isOperand?(at: number): boolean;
}

type Mismatch =
  | { kind: 'unexpected'; at: number; expected: string[] }
  | { kind: 'conflict'; at: number; other: number }
  /** `at` is the keyword that lacks its value, or else the last word. */
  | { kind: 'missing' | 'missing-value' | 'unpaired'; at: number; argument: Argument };

export interface ArgumentMatch {
  /** Each keyword found, in upper case, and where. */
  options: Map<string, number>;
  /** For each word that is a value, what it is a value of. */
  values: (Argument | undefined)[];
  /** No unknown word can be a keyword, so `options` is complete. */
  certain: boolean;
  /** Given only where it holds whatever the unknown words are. */
  mismatch?: Mismatch;
}

interface NextWords {
  /** The keywords that may come next. */
  keywords: string[];
  /** The top-level argument that the next word most likely belongs to. */
  argument?: Argument;
}

/** Alternatives in the documented syntax that Redis takes together. */
const COMPATIBLE = /^(ASC DESC|BIT BYTE|GT XX|LT XX|STORE STOREDIST|ASYNC SYNC)$/;
const COUNTER = /^num(keys|fields|ids|ranges)$/;

/** Reads words from left to right, as Redis does. A run of options may come in any order. */
class Matcher {
  readonly match: ArgumentMatch = { options: new Map(), values: [], certain: true };
  readonly next: NextWords = { keywords: [] };
  private at: number;
  private stopped = false;
  /** The value of the last `numkeys` or the like: NaN if it is not known. */
  private count: number | undefined;
  private keywordAt = -1;
  private top: Argument | undefined;
  private passedOver: string[] = [];

  constructor(
    private readonly command: Command,
    private readonly words: Words,
    private readonly hints: WordHints,
  ) {
    this.at = command.name.includes('|') ? 2 : 1;
    this.sequence(syntaxOf(command).nodes, 0, [], true);
    if (!this.stopped && !this.ended) this.unexpected();
    if (hints.open) this.match.certain = false;
  }

  private get ended(): boolean {
    return this.at >= this.words.length;
  }

  private get keyword(): string | undefined {
    return this.words[this.at]?.toUpperCase();
  }

  private get mayBeAnything(): boolean {
    return this.words[this.at] === undefined && !this.hints.isOperand?.(this.at);
  }

  private stop(mismatch?: Mismatch): void {
    if (this.match.certain) this.match.mismatch = mismatch;
    this.match.certain = false;
    this.stopped = true;
  }

  private unexpected(): void {
    const { keywords } = syntaxOf(this.command);
    // Redis takes many keywords in places where the documented syntax does not have them.
    const doubtful = keywords.has(this.keyword ?? '') || (this.mayBeAnything && keywords.size > 0);
    this.stop(doubtful ? undefined : { kind: 'unexpected', at: this.at, expected: this.passedOver });
  }

  private offer(node: SyntaxNode): void {
    this.next.keywords.push(...node.keywords);
    this.next.argument ??= this.top;
  }

  private runOut({ argument }: SyntaxNode, kind: 'missing' | 'unpaired' = 'missing'): void {
    const afterKeyword = this.keywordAt >= 0 && !argument.multiple && kind === 'missing';
    const at = afterKeyword ? this.keywordAt : this.words.length - 1;
    this.stop(this.hints.open ? undefined : { kind: afterKeyword ? 'missing-value' : kind, at, argument });
  }

  private advance(): void {
    this.at++;
    this.passedOver = [];
  }

  /** `reserve` words must be left for what follows, which starts with one of `follow` if with a keyword. */
  private sequence(nodes: SyntaxNode[], reserve: number, follow: string[], isTop = false): void {
    for (const { group, needed, next } of stepsOf(nodes)) {
      if (this.stopped) return;
      const node = group[0];
      const after = needed === 0 ? next.concat(follow) : next;
      if (isTop) this.top = node.argument;
      if (node.keywordLed) this.options(group, reserve + needed, after, isTop);
      else this.positional(node, reserve + needed, after);
    }
  }

  private options(group: SyntaxNode[], reserve: number, follow: string[], isTop: boolean): void {
    const used = new Map<SyntaxNode, number>();
    const keywords = [...group.flatMap((node) => node.keywords), ...follow];
    const firstMissing = (): SyntaxNode | undefined => group.find((node) => !node.argument.optional && !used.has(node));
    const ordered = group.every(({ argument }) => !argument.optional && !argument.multiple);
    while (!this.ended && !this.stopped && !(ordered && used.size === group.length)) {
      const fitting = group.filter((node) => node.keywords.includes(this.keyword as string));
      const node = fitting.find((candidate) => !used.has(candidate)) ?? fitting[0];
      if (node) {
        if (isTop) this.top = node.argument;
        this.checkConflict(node, used.get(node));
        used.set(node, this.at);
        if (!this.stopped) this.once(node, reserve, keywords);
      } else if (this.mayBeAnything && (firstMissing() || this.words.length - this.at > reserve)) {
        const missing = firstMissing();
        if (missing && missing === group.find((candidate) => !used.has(candidate)) && missing.size === 1) {
          used.set(missing, this.at);
          this.advance();
        } else this.stop();
      } else break;
    }
    if (this.stopped) return;
    const missing = firstMissing();
    const remaining = group.filter(
      (node) => (!used.has(node) || node.argument.multiple) && (!ordered || node === missing),
    );
    if (this.ended) {
      // A positional argument that follows is the likelier one.
      if (isTop) this.top = missing?.argument ?? (reserve > 0 ? undefined : remaining[0]?.argument);
      for (const node of remaining) this.offer(node);
      if (missing) this.runOut(missing);
    } else {
      this.passedOver.push(...remaining.flatMap((node) => node.keywords));
      if (missing) this.unexpected();
    }
  }

  private checkConflict({ argument, parts }: SyntaxNode, other: number | undefined): void {
    if (other === undefined || argument.type !== 'oneof' || argument.multiple || argument.token) return;
    const pair = [this.keyword as string, this.words[other]?.toUpperCase() ?? (this.keyword as string)].sort();
    const [first, second] = pair.map((keyword) => parts.find((part) => part.keywords.includes(keyword)));
    if (first !== second && !COMPATIBLE.test(pair.join(' '))) this.stop({ kind: 'conflict', at: this.at, other });
  }

  private positional(node: SyntaxNode, reserve: number, follow: string[]): void {
    if (!node.argument.optional) this.once(node, reserve, follow);
    else if (this.ended) this.offer(node);
    else if (!follow.includes(this.keyword as string)) this.once(node, reserve, follow);
  }

  /** One appearance of an argument: its keyword, then its value or values. */
  private once(node: SyntaxNode, reserve: number, follow: string[]): void {
    const { token, type, multiple, multipleToken } = node.argument;
    const outerKeyword = this.keywordAt;
    if (token !== undefined) {
      this.match.options.set(token, this.at);
      this.keywordAt = this.at;
      this.advance();
    }
    if (type !== 'pure-token') {
      if (multiple && !multipleToken && (token !== undefined || !node.keywordLed)) this.repeated(node, reserve, follow);
      else this.value(node, reserve, follow);
    }
    // In `COUNT n ANY` and the like, the keyword's block goes on after it.
    if (type === 'block') this.keywordAt = outerKeyword;
  }

  private repeated(node: SyntaxNode, reserve: number, follow: string[]): void {
    const { count } = this;
    const counted = count !== undefined && !Number.isNaN(count);
    this.keywordAt = -1;
    for (let done = 0; !this.stopped && (!counted || done < count); done++) {
      if (done > 0 && !counted) {
        if (this.ended) this.next.argument ??= this.top;
        if (this.words.length - this.at <= reserve || follow.includes(this.keyword as string)) return;
        if (follow.length > 0 && this.mayBeAnything) this.match.certain = false;
      }
      const left = this.words.length - this.at;
      this.value(node, 0, []);
      const { mismatch } = this.match;
      if (mismatch?.kind === 'missing' && left > 0 && node.argument.type === 'block') mismatch.kind = 'unpaired';
    }
  }

  private value(node: SyntaxNode, reserve: number, follow: string[]): void {
    const { argument, parts } = node;
    if (argument.type === 'block') {
      const left = this.words.length - this.at;
      this.sequence(parts, reserve, follow);
      // The keys of STREAMS, then as many ids.
      const isTwoLists = parts.length === 2 && parts.every((part) => part.argument.multiple);
      if (isTwoLists && left % 2 === 1 && !this.stopped) this.runOut(parts[1], 'unpaired');
    } else if (this.ended) {
      this.next.keywords.push(...parts.flatMap((part) => part.keywords));
      this.next.argument ??= this.top;
      this.runOut(node);
    } else if (argument.type === 'oneof') {
      const chosen = parts.find((part) => part.keywords.includes(this.keyword as string));
      const part = chosen ?? parts.find(({ keywordLed }) => !keywordLed);
      if (part) this.once(part, reserve, follow);
      else if (this.mayBeAnything && parts.every(({ size }) => size === 1)) this.advance();
      else {
        this.passedOver = parts.flatMap(({ keywords }) => keywords);
        this.unexpected();
      }
    } else {
      if (COUNTER.test(argument.name)) this.count = Number(this.words[this.at]);
      this.match.values[this.at] = argument;
      this.advance();
    }
  }
}

/** Works out what each word of a command is, as far as the known words tell. */
export function matchArguments(command: Command, words: Words, hints: WordHints = {}): ArgumentMatch {
  return new Matcher(command, words, hints).match;
}

/** What may follow the words so far, for completion and signature help. Unknown words are taken as values. */
export function expectedAfter(command: Command, words: Words): NextWords {
  const { keywords, argument } = new Matcher(command, words, { open: true, isOperand: () => true }).next;
  return { keywords: [...new Set(keywords)].filter((keyword) => keyword !== ''), argument };
}
