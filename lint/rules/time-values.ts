// Works out what a number measures as a time: from the command that gave it, its arithmetic, its names and comments.
import type { Node } from 'luaparse';
import type { Variable } from '../../analysis/bindings';
import { operandsOf, sourcesOf } from '../../analysis/derivation';
import { constantOf, numberConstant, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { cached } from '../../core/cached';
import type { RuleContext } from './rule';
import { type Time, theOnly, timeOfComments, timeOfName, type Unit } from './time-words';
import { namesGivenTo } from './values';

const MICROSECONDS: Record<Unit, number> = {
  // What seconds become where they are divided by 1000, and not multiplied.
  'thousands of seconds': 1e9,
  days: 864e8,
  hours: 36e8,
  minutes: 6e7,
  seconds: 1e6,
  milliseconds: 1e3,
  microseconds: 1,
  nanoseconds: 1e-3,
};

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

export function givesTime(command: string): boolean {
  return /TTL|TIME/.test(command) && (command === 'TIME' || REPLIES.some(([names]) => names.test(command)));
}

/** Gives the function that tells what a value of this script measures. */
export function timeReader(context: RuleContext): (value: Value) => Time {
  const known = new Map<Value, Time>();
  const byName = new Map<string, Time>();

  function timeOf(value: Value, depth: number): Time {
    const seen = known.get(value);
    if (seen || depth > MAX_DEPTH) return seen ?? {};
    const time = timeByMaking(value, (operand) => {
      const own = timeOf(operand, depth + 1);
      return own.unit ? own : { ...own, unit: timeOfField(nodeOfOperand(value, operand)).unit };
    });
    const variables = namesGivenTo(context, value);
    const names = variables.map(({ name }) => name).concat(fieldNames(value));
    const named = names.map((name) => cached(byName, name, () => timeOfName(name)));
    const described = time.unit ? {} : timeOfComments(context, value, variables[0]);
    // The first name is the nearest to where the value comes from.
    time.unit ??= named.find(({ unit }) => unit)?.unit ?? described.unit;
    if (isNamedByKind(value, variables[0])) time.kind ??= described.kind ?? named[0]?.kind;
    known.set(value, time);
    return time;
  }
  return (value) => timeOf(value, 0);
}

function nodeOfOperand({ derivation }: Value, operand: Value): Node | undefined {
  const { node, operands } = derivation ?? {};
  return node?.type === 'BinaryExpression' ? (operands?.[0] === operand ? node.left : node.right) : undefined;
}

/** What the name says in `options.ttl_ms`, whatever was stored there. */
export function timeOfField(node: Node | undefined): Time {
  return node?.type === 'MemberExpression' ? timeOfName(node.identifier.name) : {};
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
  const isField =
    origin?.kind === 'reply' && (origin.command === 'HGET' || (origin.command === 'HMGET' && origin.item));
  const name = isField
    ? origin.use.words[1 + (origin.item ?? 1)]?.text
    : derivation?.operator === '[]' && constantOf(derivation.operands[1]);
  return typeof name === 'string' ? [toText(name)] : [];
}

/** The unit, or the kind, of all those that have one. */
export function agreed<Part extends { name: string }>(parts: (Part | undefined)[]): Part | undefined {
  return theOnly(parts.map((part) => part?.name)) ? parts.find(Boolean) : undefined;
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
  if (factor !== undefined) return scaled(timeOf(operands[1 - factorAt]), operator === '*' ? factor : 1 / factor);
  const countAt = operator === '*' ? operands.findIndex(isCount) : -1;
  return countAt < 0 ? {} : { unit: timeOf(operands[1 - countAt]).unit };
}

/** As `2 ^ tries` or a random share is. Any other factor may be a rate, or may convert. */
function isCount({ derivation, origin, number }: Value): boolean {
  if (origin?.kind === 'reply') return origin.use.roles?.measures === 'size' || origin.command === 'INCR';
  return derivation ? /^(\^|math\.pow)$/.test(derivation.operator) : number.fraction === true;
}

/** Whether it is made as `n * 1000`, which hardly anyone writes for a number of seconds. */
export function isTimesThousand(value: Value): boolean {
  return sourcesOf(value, (operator) => operator === '*' || KEEPS_TIME.test(operator)).some((product) =>
    operandsOf(product, '*')?.some((factor) => numberConstant(factor) === 1000),
  );
}

export function scaled({ unit, kind }: Time, factor: number): Time {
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
    ({ kind }, at) =>
      kind?.name ??
      (numberConstant(operands[at]) !== undefined || operandsOf(operands[at], '%') ? 'offset' : undefined),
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
