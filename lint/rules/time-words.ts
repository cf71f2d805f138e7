// What names and comments say about a time.
import type { Variable } from '../../analysis/bindings';
import { alternativesOf } from '../../analysis/derivation';
import { constantOf, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { cached } from '../../core/cached';
import type { RuleContext } from './rule';
import { headerOf, wordsOf } from './values';

export type Unit =
  'thousands of seconds' | 'days' | 'hours' | 'minutes' | 'seconds' | 'milliseconds' | 'microseconds' | 'nanoseconds';

/** Each `why` says how it is known, such as "as PTTL gives it". */
export interface Time {
  /** `added` is the unit of another term of a sum, where that differs. */
  unit?: { name: Unit; why: string; added?: Unit };
  kind?: { name: 'instant' | 'duration'; why: string };
}

const SPELLINGS: Partial<Record<Unit, string>> = {
  nanoseconds: 'nanos nanoseconds',
  microseconds: 'usec usecs micros microsecond microseconds',
  milliseconds: 'ms msec msecs milli millis millisec millisecs millisecond milliseconds pttl',
  seconds: 'sec secs seconds',
  minutes: 'mins minutes',
  hours: 'hours',
  days: 'days',
};
const UNIT_OF_WORD = new Map(
  Object.entries(SPELLINGS).flatMap(([unit, words]) => words.split(' ').map((word) => [word, unit as Unit])),
);
/** These are units only as the last word of a longer name. */
const UNIT_OF_ENDING = new Map<string, Unit>(
  Object.entries({ s: 'seconds', second: 'seconds', us: 'microseconds' } as const),
);
/** As in `5 * MINUTES`, these are factors into some other unit. */
const FACTOR_NAME = /^(MILLISECONDS|SECONDS|MINUTES|HOURS|DAYS)$/;
const NUMBER_WORD = /^(one|two|three|four|five|six|seven|eight|ten|twelve|\w+teen|twenty|thirty|sixty|ninety)$/;
const JOINED_UNIT = /^(ttl|timeout|expire|expiry|window|now|lease|delay|interval|duration)(?=ms$|sec|milli)/i;
const INSTANT_WORD = /^(now|timestamp|deadline|epoch|unixtime|at)$/;
const DURATION_WORD = /^(ttl|duration|lifetime|window|interval|period)$/;
/** As in `current_window`, these make a point in time of a duration's name. */
const POINT_WORD = /^(abs|current|next|last|prev)/;
const MAY_SPEAK_OF_TIME =
  /(?<![a-z])(?:[mu]s|sec|milli|micro|pttl|min(?:ute)?s|hours|days|unix|epoch|timestamp)|[([]s[)\]]|\xe7\xa7\x92/i;
/** Other ways in which a comment writes a unit: as a symbol in brackets, or in Chinese. */
const TRANSLATIONS: [RegExp, string][] = [
  [/微秒/g, ' micros '],
  [/毫秒/g, ' ms '],
  [/(?<= )[([]s[)\]]|(?<!纳)秒/g, ' seconds '],
  [/每|转换?[为成]|换算/g, ' per '],
];

const MAX_NAME_LENGTH = 60;
const MAX_COMMENT_LENGTH = 300;

export function theOnly<Item>(items: (Item | undefined)[]): Item | undefined {
  const known = items.filter((item) => item !== undefined);
  return known.every((item) => item === known[0]) ? known[0] : undefined;
}

/** `FIVE_SECONDS` and `ONE_HOUR_MS` say how long a time is, and only the second says in which unit. */
function withoutAmount(words: string[]): string[] {
  return words.filter((word, at) => !(NUMBER_WORD.test(words[at - 1]) && /^(sec|min|hour|day)/.test(word)));
}

export function timeOfName(name: string): Time {
  const words =
    name.length > MAX_NAME_LENGTH
      ? []
      : withoutAmount(wordsOf(name.replace(JOINED_UNIT, '$1_').replace(/(?<![^_])\d+/g, '_one_')));
  if (FACTOR_NAME.test(name)) return {};
  // A rate, or a factor between units.
  if (words.includes('per') || (words.includes('to') && !words.includes('live'))) return {};
  const units = words.map(
    (word, at) => UNIT_OF_WORD.get(word) ?? (at > 0 && at === words.length - 1 ? UNIT_OF_ENDING.get(word) : undefined),
  );
  const unit = theOnly(units);
  const last = words.findLast((word, at) => !units[at] && word !== 'in') ?? '';
  const isDuration = DURATION_WORD.test(last) && !words.some((word) => POINT_WORD.test(word));
  // `valid_until` is a point in time, and `time_until` is not.
  const isEnd = /(?:valid|ed) until$/.test(words.join(' '));
  const kind = INSTANT_WORD.test(last) || isEnd ? 'instant' : isDuration ? 'duration' : undefined;
  const why = `going by the name \`${name}\``;
  return { unit: unit && { name: unit, why }, kind: kind && { name: kind, why } };
}

/** A comment that names two units, or a number of them, is most likely about a conversion or a default. */
function timeOfComment(bytes: string): Time {
  const comment = TRANSLATIONS.reduce((text, [written, word]) => text.replace(written, word), toText(bytes));
  const words = wordsOf(comment.replace(/\b\d+(\.\d+)?\s*[a-z]+/gi, ''));
  if (words.some((word) => word === 'per' || word.startsWith('convert'))) return {};
  const unit = theOnly(words.map((word) => UNIT_OF_WORD.get(word)));
  const isInstant =
    /\b(unix|epoch|timestamp)\b/i.test(comment) && !/\b(not|until|after|before|from|of|for|or)\b/i.test(comment);
  const why = 'going by its comment';
  return { unit: unit && { name: unit, why }, kind: isInstant ? { name: 'instant', why } : undefined };
}

/** What comments say after `ARGV[n]`, under that text, and after the name that starts a line, under that name. */
function commentsBySubject({ comments, bytes, shared, isLibrary }: RuleContext): Map<string, string[]> {
  const bySubject = new Map<string, string[]>();
  const add = (subject: string, text: string): unknown =>
    MAY_SPEAK_OF_TIME.test(text) && cached(bySubject, subject, () => []).push(text);
  for (const { range } of comments) {
    const comment = bytes.slice(range[0], range[1]);
    for (const line of MAY_SPEAK_OF_TIME.test(comment) ? comment.split(/[\r\n]+/) : []) {
      if (line.length > MAX_COMMENT_LENGTH) continue;
      const [start, ...rest] = line.split(/((?:ARGV|KEYS)\[\d+\])/);
      const [, name, text] = /^[\s\-[*]*(?:@param\s+)?(\w+)(.*)/.exec(start) ?? [];
      if (name) add(name, text);
      for (let at = 0; at < rest.length; at += 2) add(rest[at], rest[at + 1]);
    }
  }
  // A host program's comment may be the header.
  for (const { table, index, name = '' } of isLibrary ? [] : shared(headerOf)) add(`${table}[${index}]`, name);
  return bySubject;
}

/** The comment that ends the line of a local with a statement of its own, and the one that stands alone above it. */
function commentsAround(bytes: string, variable: Variable | undefined): [after: string, above: string] {
  const statement = variable?.statement;
  if (statement?.type !== 'LocalStatement' || statement.variables.length > 1) return ['', ''];
  const [start, end] = statement.range;
  const after = /^[ \t;]*--([^\r\n]*)/.exec(bytes.slice(end, end + MAX_COMMENT_LENGTH))?.[1] ?? '';
  const above =
    /(?:^|[\r\n])[ \t]*--([^\r\n]*)(?:\r\n?|\n)[ \t]*$/.exec(
      bytes.slice(Math.max(0, start - MAX_COMMENT_LENGTH), start),
    )?.[1] ?? '';
  // A line above that names an input is a part of the header.
  return [after, /ARGV\[|KEYS\[/.test(above) ? '' : above];
}

/** What comments say of a value, or of the first variable that holds it. */
export function timeOfComments(
  { bytes, comments, script, shared }: RuleContext,
  value: Value,
  variable?: Variable,
): Time {
  if (comments.length === 0 && !script.host) return {};
  const [after, above] = commentsAround(bytes, variable);
  const [input, other] = alternativesOf(value).filter((source) => constantOf(source) === undefined);
  const index = !other && input?.origin?.kind === 'argv' ? input.origin.index : undefined;
  // In `5 * 60 -- minutes`, the comment is about the first factor.
  if (value.derivation?.operator === '*' && constantOf(value) !== undefined) return {};
  // Beside anything but an argument, a longer comment may be about how the value is made.
  if (index === undefined) return /^\s*\(?(in )?\w+\)?\.?\s*$/.test(after) ? timeOfComment(after) : {};
  const bySubject = shared(commentsBySubject);
  const texts = [
    after,
    bySubject.get(variable?.name ?? '')?.[0],
    above,
    ...(bySubject.get(`ARGV[${index}]`) ?? []).slice(0, 4),
  ];
  const times = texts.filter((text) => text && MAY_SPEAK_OF_TIME.test(text)).map((text) => timeOfComment(text ?? ''));
  return { unit: times.find(({ unit }) => unit)?.unit, kind: times.find(({ kind }) => kind)?.kind };
}
