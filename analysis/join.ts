import { copy, FALSY, type Fact, NEVER, NUMBER, type Origin, TABLE, type Table, TRUTHY, type Value } from './value';

/** A value follows this many tables at most, so that joining takes constant time. */
const MAX_TABLES = 4;

function common(a: Fact[] | undefined, b: Fact[] | undefined): Fact[] | undefined {
  return a && b && a.filter((fact) => b.includes(fact));
}

/** Of two origins, the one that a rule has more to say about. */
const INTEREST = ['keys', 'literal', 'computed', 'decoded', 'argv', 'reply'];

function joinOrigins(a: Value, b: Value): Origin | undefined {
  if (!a.origin || !b.origin) return undefined;
  // An empty string stands in for a value to come.
  if (a.constant === '' || b.constant === '') return a.constant === '' ? b.origin : a.origin;
  if (a.origin.kind !== b.origin.kind) {
    return INTEREST.indexOf(a.origin.kind) > INTEREST.indexOf(b.origin.kind) ? a.origin : b.origin;
  }
  const differ = 'index' in a.origin && 'index' in b.origin && a.origin.index !== b.origin.index;
  return differ ? { kind: a.origin.kind as 'keys' | 'argv', node: a.origin.node } : a.origin;
}

function joinTables(a: Value, b: Value): Table[] | undefined {
  if (!(a.kinds & b.kinds & TABLE) || a.tables === b.tables) return a.tables ?? b.tables;
  const tables = a.tables && b.tables && [...new Set([...a.tables, ...b.tables])];
  return tables && tables.length <= MAX_TABLES ? tables : undefined;
}

function hasOnlyLiteralNumbers({ kinds, defaulted, origin }: Value): boolean {
  return !(kinds & NUMBER) || defaulted || origin?.kind === 'literal';
}

/** What is known of a value that is one or the other. */
export function join(a: Value, b: Value): Value {
  if (a === b || b.kinds === 0) return a;
  if (a.kinds === 0) return b;
  const bothPresent = a.kinds & TRUTHY && b.kinds & TRUTHY;
  const value = copy(bothPresent ? NEVER : a.kinds & TRUTHY ? a : b);
  value.kinds = a.kinds | b.kinds;
  value.missing = a.missing ?? b.missing;
  value.ifFalse = !(a.kinds & FALSY) ? b.ifFalse : !(b.kinds & FALSY) ? a.ifFalse : common(a.ifFalse, b.ifFalse);
  if (!bothPresent) return value;
  if (a.constant === b.constant) value.constant = a.constant;
  if (a.closure === b.closure) value.closure = a.closure;
  if (a.api === b.api) value.api = a.api;
  if (a.measure === b.measure) value.measure = a.measure;
  if (a.step === b.step) value.step = a.step;
  if (a.reaches === b.reaches) value.reaches = a.reaches;
  value.origin = joinOrigins(a, b);
  value.tables = joinTables(a, b);
  value.attempt = a.attempt ?? b.attempt;
  value.ifTrue = common(a.ifTrue, b.ifTrue);
  value.numeric = a.numeric || b.numeric;
  value.defaulted = hasOnlyLiteralNumbers(a) && hasOnlyLiteralNumbers(b);
  value.fraction = a.fraction || b.fraction;
  value.magnitude = a.magnitude && b.magnitude && Math.min(a.magnitude, b.magnitude);
  return value;
}
