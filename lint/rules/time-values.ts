// Works out what a number measures as a time: from the command that gave it, its arithmetic, its names and comments.
import type { Variable } from '../../analysis/bindings';
import { alternativesOf, sourcesOf } from '../../analysis/derivation';
import { constantOf, numberConstant, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { readHeader } from '../../core/script/header';
import type { RuleContext } from './rule';
import { namesGivenTo, wordsOf } from './values';

export type Unit = 'days' | 'hours' | 'minutes' | 'seconds' | 'milliseconds' | 'microseconds';

/** Each `why` says how it is known, such as "PTTL gives it". */
export interface Time {
  /** `added` is the unit of another term of a sum, where that differs. */
  unit?: { name: Unit; why: string; added?: Unit };
  kind?: { name: 'instant' | 'duration'; why: string };
}

const MICROSECONDS: Record<Unit, number> = {
  days: 864e8,
  hours: 36e8,
  minutes: 6e7,
  seconds: 1e6,
  milliseconds: 1e3,
  microseconds: 1,
};
const UNIT_WORDS: [RegExp, Unit][] = [
  [/^(ms|msecs?|millis?|millisecs?|milliseconds?|pttl)$/, 'milliseconds'],
  [/^(secs?|seconds)$/, 'seconds'],
  [/^(usecs?|micros|microseconds?)$/, 'microseconds'],
  [/^(mins|minutes)$/, 'minutes'],
  [/^hours$/, 'hours'],
  [/^days$/, 'days'],
];
/** These are units only as the last word of a longer name. */
const UNIT_ENDINGS = new Map<string, Unit>([
  ['s', 'seconds'],
  ['second', 'seconds'],
  ['us', 'microseconds'],
]);
const INSTANT_WORD = /^(now|timestamp|deadline|epoch|unixtime|at)$/;
const DURATION_WORD = /^(ttl|duration|lifetime|window|interval|period)$/;

const REPLIES: [RegExp, Unit, 'instant' | 'duration'][] = [
  [/^(H?TTL|OBJECT IDLETIME)$/, 'seconds', 'duration'],
  [/^H?PTTL$/, 'milliseconds', 'duration'],
  [/^H?EXPIRETIME$/, 'seconds', 'instant'],
  [/^H?PEXPIRETIME$/, 'milliseconds', 'instant'],
];

const KEEPS_TIME = /^(tonumber|tostring|math\.(floor|ceil|abs)|%[\d.]*[dfig])$/;
const PICKS_ONE = /^(either|math\.(min|max))$/;
/** A larger factor most likely converts to some unit, as 60 or 3600 do. */
const MAX_PLAIN_FACTOR = 10;
const MAX_DEPTH = 12;

function unitOfWord(word: string): Unit | undefined {
  return UNIT_WORDS.find(([pattern]) => pattern.test(word))?.[1];
}

function theOnly<Item>(items: (Item | undefined)[]): Item | undefined {
  const distinct = new Set(items.filter((item) => item !== undefined));
  return distinct.size === 1 ? [...distinct][0] : undefined;
}

export function timeOfName(name: string): Time {
  const words = wordsOf(name);
  // A rate, or a factor between units.
  if (words.some((word) => word === 'per' || word === 'to')) return {};
  const units = words.map(
    (word, at) => unitOfWord(word) ?? (at > 0 && at === words.length - 1 ? UNIT_ENDINGS.get(word) : undefined),
  );
  const unit = theOnly(units);
  const last = words.findLast((word, at) => !units[at] && word !== 'in') ?? '';
  const kind = INSTANT_WORD.test(last)
    ? 'instant'
    : DURATION_WORD.test(last) && !words.some((word) => /^(abs|current|next|last|prev)/.test(word))
      ? 'duration'
      : undefined;
  const why = `going by the name \`${name}\``;
  return { unit: unit && { name: unit, why }, kind: kind && { name: kind, why } };
}

/** A comment that names two units, or a number of them, is most likely about a conversion or a default. */
function unitOfComment(comment: string): Time['unit'] {
  const words = wordsOf(comment.replace(/\b\d+(\.\d+)?\s*[a-z]+/gi, ''));
  const name = words.some((word) => /^(per|convert.*)$/.test(word)) ? undefined : theOnly(words.map(unitOfWord));
  return name && { name, why: 'going by its comment' };
}

/** Gives the function that tells what a value of this script measures. */
export function timeReader(context: RuleContext): (value: Value) => Time {
  const known = new Map<Value, Time>();
  const commentOn = commentReader(context);

  function timeOf(value: Value, depth: number): Time {
    const seen = known.get(value);
    if (seen || depth > MAX_DEPTH) return seen ?? {};
    const time = timeByMaking(value, (operand) => timeOf(operand, depth + 1));
    const variables = namesGivenTo(context.uses, value);
    const named = [...variables.map(({ name }) => name), ...fieldNames(value)].map(timeOfName);
    // The first name is the nearest to where the value comes from.
    time.unit ??= named.find(({ unit }) => unit)?.unit ?? commentOn(value, variables[0]);
    if (isNamedByKind(value, variables[0])) time.kind ??= named[0]?.kind;
    known.set(value, time);
    return time;
  }
  return (value) => timeOf(value, 0);
}

/** After `ttl = now + ttl` the name says nothing, and a product such as `rounds * interval` is often misnamed `expireAt`. */
function isNamedByKind(value: Value, variable?: Variable): boolean {
  const { derivation } = sourcesOf(value, (operator) => KEEPS_TIME.test(operator)).at(-1) ?? value;
  return derivation?.operator === '+' || derivation?.operator === '-'
    ? variable?.writes.length === 0
    : !/^[*/]$/.test(derivation?.operator ?? '');
}

/** The name of the table's field, or of the hash's, that a value was read from. */
function fieldNames({ derivation, origin }: Value): string[] {
  const isField = origin?.kind === 'reply' && origin.command === 'HGET';
  const name =
    derivation?.operator === '[]'
      ? constantOf(derivation.operands[1])
      : isField
        ? origin.use.words[2]?.text
        : undefined;
  return typeof name === 'string' ? [toText(name.slice(0, 60))] : [];
}

function timeByMaking({ origin, derivation }: Value, timeOf: (operand: Value) => Time): Time {
  if (!derivation) {
    if (origin?.kind !== 'reply') return {};
    const why = `as ${origin.command} gives it`;
    if (origin.command === 'TIME' && origin.item === 2) return { unit: { name: 'microseconds', why } };
    const isNow = origin.command === 'TIME' && origin.item === 1;
    const [, unit, kind] = isNow
      ? ([0, 'seconds', 'instant'] as const)
      : (REPLIES.find(([names]) => names.test(origin.command)) ?? []);
    return unit && kind ? { unit: { name: unit, why }, kind: { name: kind, why } } : {};
  }
  const { operator, operands } = derivation;
  const unknowns = operands.filter((operand) => constantOf(operand) === undefined);
  if (
    KEEPS_TIME.test(operator) ||
    (operator === '..' &&
      unknowns.length === 1 &&
      operands.every((part) => unknowns.includes(part) || part.constant === ''))
  )
    return unknowns.length > 0 ? { ...timeOf(unknowns[0]) } : { ...timeOf(operands[0]) };
  if (PICKS_ONE.test(operator)) {
    const times = unknowns.map(timeOf);
    const agreed = <Part extends { name: string }>(parts: (Part | undefined)[]): Part | undefined =>
      theOnly(parts.map((part) => part?.name)) ? parts.find(Boolean) : undefined;
    return {
      unit: agreed(times.map(({ unit }) => unit)),
      kind: times.every(({ kind }) => kind) ? agreed(times.map(({ kind }) => kind)) : undefined,
    };
  }
  if (operator === '+' || operator === '-') return timeOfSum(operator, operands, operands.map(timeOf));
  if (operator === '%') return { unit: timeOf(operands[0]).unit };
  if (operator !== '*' && operator !== '/') return {};
  const factorAt = numberConstant(operands[1]) !== undefined ? 1 : operator === '*' ? 0 : 1;
  const factor = numberConstant(operands[factorAt]);
  return factor === undefined ? {} : scaled(timeOf(operands[1 - factorAt]), operator === '*' ? factor : 1 / factor);
}

function scaled({ unit, kind }: Time, factor: number): Time {
  if (factor <= MAX_PLAIN_FACTOR && factor >= 1 / MAX_PLAIN_FACTOR)
    return { unit, kind: kind?.name === 'duration' ? kind : undefined };
  const units = Object.keys(MICROSECONDS) as Unit[];
  const name =
    unit && units.find((other) => Math.abs((MICROSECONDS[other] * factor) / MICROSECONDS[unit.name] - 1) < 1e-9);
  const isConversion = [1e3, 1e6, 1e-3, 1e-6].includes(factor);
  return { unit: name && { name, why: `converted from ${unit.name}` }, kind: name || isConversion ? kind : undefined };
}

function timeOfSum(operator: string, operands: Value[], [a, b]: Time[]): Time {
  const isMixed = a.unit && b.unit && a.unit.name !== b.unit.name;
  const unit = a.unit && isMixed ? { ...a.unit, added: b.unit?.name } : b.unit?.added ? b.unit : (a.unit ?? b.unit);
  const [first, second] = [a, b].map(
    ({ kind }, at) => kind?.name ?? (numberConstant(operands[at]) === undefined ? undefined : 'offset'),
  );
  if (operator === '-' && second === 'instant')
    return {
      unit,
      kind: first === 'instant' && a.kind ? { name: 'duration', why: 'as a difference of two times' } : undefined,
    };
  if (operator === '+' && (first === 'instant' || second === 'instant'))
    return { unit, kind: first === 'instant' ? a.kind : b.kind };
  // What is not known may be a Unix time.
  return { unit, kind: first && second ? (a.kind ?? b.kind) : undefined };
}

/** Gives the function that finds the unit of an argument in the comments on it, or on the first variable that holds it. */
function commentReader({
  script,
  bytes,
  comments,
  isLibrary,
}: RuleContext): (value: Value, variable?: Variable) => Time['unit'] {
  const lines = comments
    .flatMap(({ range }) => bytes.slice(...range).split(/[\r\n]+/))
    .filter((line) => line.length < 300 && wordsOf(line).some(unitOfWord));
  const header = isLibrary ? [] : readHeader(script);
  return (value, variable) => {
    const inputs = alternativesOf(value).filter((source) => constantOf(source) === undefined);
    const origin = inputs.length === 1 ? inputs[0].origin : undefined;
    if (origin?.kind !== 'argv' || origin.index === undefined) return undefined;
    const mention = `ARGV[${origin.index}]`;
    const texts = [
      ...(variable && lines.length > 0 ? commentsOfLocal(bytes, variable, lines) : []),
      ...lines.flatMap((line) =>
        line.includes(mention) ? line.slice(line.indexOf(mention) + mention.length).split(/ARGV\[|KEYS\[/, 1) : [],
      ),
      ...header.flatMap(({ table, index, name }) => (table === 'ARGV' && index === origin.index && name) || []),
    ];
    return texts.map(unitOfComment).find(Boolean);
  };
}

/** The comment that ends a local's line or stands alone above it, and those that start with its name. */
function commentsOfLocal(bytes: string, { name, statement }: Variable, lines: string[]): string[] {
  const described = lines.filter((line) => /^[\s\-[*]*(?:@param\s+)?(\w+)/.exec(line)?.[1] === name);
  if (statement.type !== 'LocalStatement' || statement.variables.length > 1) return described;
  const [start, end] = statement.range;
  const after = /^[ \t;]*--([^\r\n]*)/.exec(bytes.slice(end, end + 300))?.[1];
  const above = /(?:^|\n)[ \t]*--([^\r\n]*)\r?\n[ \t]*$/.exec(bytes.slice(Math.max(0, start - 300), start))?.[1];
  // A line above that names an input is a part of the header.
  return [after ?? '', ...described, above !== undefined && !/ARGV\[|KEYS\[/.test(above) ? above : ''];
}
