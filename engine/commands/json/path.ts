// The JSON module's two path syntaxes. Its JSONPath is not RFC 9535's: names, indices, filters and errors all differ.
import type { Bytes } from '../../../core/bytes';
import { isLegacyJsonPath } from '../../../core/catalog/modules';
import { ReplyError } from '../../errors';
import type { Json } from '../../values/json/tree';

/** A legacy path, such as `.a.b` or `a.b`, gives one value. One that starts with `$` gives a list of them. */
export interface Path {
  written: Bytes;
  /** The same path, starting with `$`. */
  query: Bytes;
  legacy: boolean;
}

export type Selector =
  | { kind: 'descendants' | 'all' }
  | { kind: 'names'; names: Bytes[] }
  | { kind: 'indices'; indices: number[] }
  | { kind: 'slice'; start?: number; end?: number; step?: number }
  | { kind: 'filter'; filter: Filter };

export type Operator = '>=' | '>' | '<=' | '<' | '==' | '!=' | '=~';

export type Term =
  | { from: '@' | '$'; selectors: Selector[] }
  /** `escaped`: a string with a quote or a backslash in it, which the module never takes as a regular expression. */
  | { value: Json; escaped?: boolean };

/** Alternatives, each of which holds if all its tests do. */
export type Filter = Test[][];
export type Test = { group: Filter } | { left: Term; operator?: Operator; right?: Term };

export function toPath(written: Bytes = '.'): Path {
  if (!isLegacyJsonPath(written)) return { written, query: written, legacy: false };
  return { written, query: written === '.' ? '$' : written[0] === '.' ? `$${written}` : `$.${written}`, legacy: true };
}

export function parsePath({ query }: Path): Selector[] {
  return new Parser(query).query();
}

/** The parts of a path as an error names them, in the order in which it lists them. */
const PARTS = [
  ...['EOI', '<string>', "'<string>[,<string>,...]'", 'pos_number', "'<number>'", 'decimal'],
  ...["'<number>[,<number>,...]'", "['start:end:steps']", 'from_current', 'from_root'],
  ...['ge', 'gt', 'le', 'lt', 'eq', 'ne', 're', 'boolean_true', 'boolean_false', 'null'],
  ...['single_filter', 'and', 'or', "'[?(filter_expression)]'", "'*'", "'..'", 'root'],
];
const OPERATORS: Record<string, Operator> = { ge: '>=', gt: '>', le: '<=', lt: '<', eq: '==', ne: '!=', re: '=~' };
const WORDS: Record<string, Json> = { boolean_true: true, boolean_false: false, null: null };

const NAME = /[\w\-`~+#%$^/:]+/y;
const NUMBER = /-?(?:[1-9]\d*|0)/y;
const POSITIVE = /[1-9]\d*/y;
const DECIMAL = /-?(?:[1-9]\d*|0)(?:\.\d+)?/y;
const PLAIN_STRING = /' *([^"'\\]*)'|" *([^"'\\]*)"/y;
const ESCAPED_STRING = /" *((?:[^"\\]|\\["\\])*)"|' *((?:[^'\\]|\\['\\])*)'/y;

/** Each method gives nothing, and takes nothing, where its part is not next. */
class Parser {
  private at = 0;
  /** The furthest position at which a part was tried, and the parts that were tried there. */
  private furthest = 0;
  private expected: string[] = [];

  constructor(private readonly text: Bytes) {}

  query(): Selector[] {
    this.symbol('$');
    const selectors = this.selectors() ?? [];
    if (this.part('EOI', () => this.at === this.text.length || undefined)) return selectors;
    const { furthest } = this;
    const expected = PARTS.filter((part) => this.expected.includes(part)).join(', ');
    throw new ReplyError(
      `Error occurred at position ${furthest}, Error at position ${furthest}: expected one of the following: ${expected}`,
    );
  }

  private selectors(): Selector[] | undefined {
    return this.part('root', () => {
      const first = this.element() ?? this.nameOrAll();
      return first && [first, ...this.repeat(() => this.element())].flat();
    });
  }

  private element(): Selector[] | undefined {
    return (
      this.attempt(() => this.symbol('.') && this.nameOrAll()) ??
      this.attempt(() => {
        const next = this.part("'..'", () => this.symbol('..')) && (this.nameOrAll() ?? this.bracket());
        return next && [{ kind: 'descendants' }, ...next];
      }) ??
      this.attempt(() => {
        this.symbol('.');
        return this.bracket();
      })
    );
  }

  private nameOrAll(): Selector[] | undefined {
    const name = this.token('<string>', NAME);
    const selector: Selector | undefined = name === undefined ? this.all() : { kind: 'names', names: [name] };
    return selector && [selector];
  }

  private all(): Selector | undefined {
    return this.part("'*'", () => this.symbol('*') && { kind: 'all' });
  }

  private bracket(): Selector[] | undefined {
    return this.attempt(() => {
      const selector =
        this.symbol('[') && (this.slice() ?? this.indices() ?? this.names() ?? this.all() ?? this.filterSelector());
      return selector && this.symbol(']') && [selector];
    });
  }

  private slice(): Selector | undefined {
    return this.part("['start:end:steps']", () => {
      const start = this.number("'<number>'", NUMBER);
      if (!this.symbol(':')) {
        // With a second try on record, an error names the slice rather than its first number.
        if (start === undefined) this.part('colon', () => undefined);
        return undefined;
      }
      const end = this.number("'<number>'", NUMBER);
      return { kind: 'slice', start, end, step: this.symbol(':') && this.number('pos_number', POSITIVE) };
    });
  }

  private indices(): Selector | undefined {
    const indices = this.part("'<number>[,<number>,...]'", () => this.list(() => this.number("'<number>'", NUMBER)));
    return indices && { kind: 'indices', indices };
  }

  private names(): Selector | undefined {
    const names = this.part("'<string>[,<string>,...]'", () => this.list(() => this.string()?.value));
    return names && { kind: 'names', names };
  }

  private filterSelector(): Selector | undefined {
    const filter = this.symbol('?') && this.filter();
    return filter && { kind: 'filter', filter };
  }

  private filter(): Filter | undefined {
    return this.part("'[?(filter_expression)]'", () => {
      const first = this.test();
      if (!first) return undefined;
      const alternatives = [[first]];
      this.repeat(() => {
        const and = this.part('and', () => this.symbol('&&'));
        const next = (and ?? this.part('or', () => this.symbol('||'))) && this.test();
        return next && (and ? alternatives[alternatives.length - 1].push(next) : alternatives.push([next]));
      });
      return alternatives;
    });
  }

  private test(): Test | undefined {
    return (
      this.part('single_filter', () => {
        const left = this.term();
        return left && { left, ...this.comparison() };
      }) ??
      this.attempt(() => {
        const group = this.symbol('(') && this.filter();
        return group && this.symbol(')') && { group };
      })
    );
  }

  private comparison(): { operator: Operator; right: Term } | undefined {
    return this.attempt(() => {
      const operator = Object.entries(OPERATORS).find(([part, text]) => this.part(part, () => this.symbol(text)))?.[1];
      const right = operator && this.term();
      return right && { operator, right };
    });
  }

  private term(): Term | undefined {
    const pathFrom = (from: '@' | '$'): Term | undefined =>
      this.symbol(from) && { from, selectors: this.selectors() ?? [] };
    const path = this.part('from_current', () => pathFrom('@')) ?? this.part('from_root', () => pathFrom('$'));
    if (path) return path;
    const decimal = this.token('decimal', DECIMAL);
    if (decimal) return { value: decimal.includes('.') ? Number(decimal) : BigInt(decimal) };
    const string = this.string();
    if (string) return string;
    const word = Object.entries(WORDS).find(([part, value]) => this.part(part, () => this.symbol(`${value}`)));
    return word && { value: word[1] };
  }

  private string(): { value: Bytes; escaped: boolean } | undefined {
    const plain = this.match(PLAIN_STRING);
    if (plain) return { value: plain[1] ?? plain[2], escaped: false };
    const found = this.match(ESCAPED_STRING);
    if (!found) return undefined;
    const quote = found[0][0];
    return { value: (found[1] ?? found[2]).replaceAll('\\\\', '\\').replaceAll(`\\${quote}`, quote), escaped: true };
  }

  private list<T>(item: () => T | undefined): T[] | undefined {
    const first = item();
    return first === undefined ? undefined : [first, ...this.repeat(() => this.symbol(',') && item())];
  }

  private repeat<T>(parse: () => T | undefined): T[] {
    const items: T[] = [];
    for (let item = this.attempt(parse); item !== undefined; item = this.attempt(parse)) items.push(item);
    return items;
  }

  private number(part: string, pattern: RegExp): number | undefined {
    const digits = this.token(part, pattern);
    return digits === undefined ? undefined : Number(digits);
  }

  private token(part: string, pattern: RegExp): Bytes | undefined {
    return this.part(part, () => this.match(pattern)?.[0]);
  }

  private match(pattern: RegExp): RegExpExecArray | undefined {
    this.skipSpaces();
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text) ?? undefined;
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  private symbol(text: string): true | undefined {
    this.skipSpaces();
    if (!this.text.startsWith(text, this.at)) return undefined;
    this.at += text.length;
    return true;
  }

  private skipSpaces(): void {
    while (this.text[this.at] === ' ') this.at++;
  }

  private attempt<T>(parse: () => T | undefined): T | undefined {
    const start = this.at;
    const result = parse();
    if (result === undefined) this.at = start;
    return result;
  }

  /** As `attempt`, and records a failure. It stands for the inner parts that failed there, unless there was just one. */
  private part<T>(name: string, parse: () => T | undefined): T | undefined {
    this.skipSpaces();
    const start = this.at;
    const before = start === this.furthest ? this.expected.length : 0;
    const result = this.attempt(parse);
    if (result !== undefined || start < this.furthest) return result;
    if (start > this.furthest) [this.furthest, this.expected] = [start, [name]];
    else if (this.expected.length !== before + 1) this.expected.splice(before, Infinity, name);
    return undefined;
  }
}
