import type { BinaryExpression } from 'luaparse';
import type { Bytes } from '../../core/bytes';
import { join } from './join';
import {
  type Cell,
  constantOf,
  FALSE,
  FALSY,
  type Fact,
  FUNCTION,
  factsIfTrue,
  isKnown,
  isOnly,
  NIL,
  NUMBER,
  newValue,
  type Operand,
  restrict,
  STRING,
  TABLE,
  TRUE,
  TRUTHY,
  type Value,
  vary,
  YES,
} from './value';

/** What cells hold on one side of a test. Later entries win. */
export type Narrowing = (readonly [Cell, Value])[];

/** What a test tells when it passes and when it fails. A side that cannot happen is left out. */
export interface Outcome {
  yes?: Narrowing;
  no?: Narrowing;
}

type Comparer = BinaryExpression['operator'];

const TYPE_KINDS = new Map(
  Object.entries({ nil: NIL, boolean: TRUE | FALSE, number: NUMBER, string: STRING, table: TABLE, function: FUNCTION }),
);
const MIRRORED: Partial<Record<Comparer, Comparer>> = { '<': '>', '>': '<', '<=': '>=', '>=': '<=' };
const HUGE = 1e9;

const proofs = (facts: Fact[] = []): Narrowing => facts.map((fact) => [fact, YES]);

/** Where the operand is of these kinds. */
function narrow({ value, cell }: Operand, kinds: number): Narrowing {
  const narrowed = restrict(value, kinds);
  // An item that is not nil proves that its list has items, even if the item could be false.
  const isPresent = !(narrowed.kinds & FALSY) || (kinds === ~NIL && !value.missing && !isKnown(value));
  const facts = proofs(isPresent ? factsIfTrue(value) : narrowed.kinds & TRUTHY ? [] : value.ifFalse);
  return cell && narrowed !== value ? [...facts, [cell, narrowed]] : facts;
}

/**
 * Whether the script's own constants settle a test of this value. What a reply's type settles is left open: such
 * a test is a mistake, and the code behind it still needs checking.
 */
function isSettled({ origin, attempt }: Value): boolean {
  return !attempt && (!origin || origin.kind === 'literal');
}

function split(operand: Operand, kinds: number, settled: boolean): Outcome {
  const own = operand.value.kinds;
  return {
    yes: settled && own !== 0 && !(own & kinds) ? undefined : narrow(operand, kinds),
    no: settled && own !== 0 && !(own & ~kinds) ? undefined : narrow(operand, ~kinds),
  };
}

export function truthOutcome(operand: Operand): Outcome {
  return split(operand, TRUTHY, isSettled(operand.value) && !operand.value.measure);
}

export function negate({ yes, no }: Outcome): Outcome {
  return { yes: no, no: yes };
}

export function both(first?: Narrowing, second?: Narrowing): Narrowing | undefined {
  if (!first || !second) return undefined;
  return first.length === 0 ? second : second.length === 0 ? first : first.concat(second);
}

/** What holds when one or the other does. */
export function either(first?: Narrowing, second?: Narrowing): Narrowing | undefined {
  if (!first || !second) return first ?? second;
  if (first.length === 0 || second.length === 0) return [];
  const others = new Map(second);
  return [...new Map(first)].flatMap(([cell, value]) => {
    const other = others.get(cell);
    return other ? [[cell, join(value, other)] as const] : [];
  });
}

function holds(left: Bytes | number, operator: Comparer, right: Bytes | number): boolean {
  if (operator === '==') return left === right;
  return operator === '<'
    ? left < right
    : operator === '<='
      ? left <= right
      : operator === '>'
        ? left > right
        : left >= right;
}

/** What comparing a length, a count or a counter with `other` tells. */
function measureOutcome({ value, cell }: Operand, operator: Comparer, other: Value): Required<Outcome> {
  const outcome: Required<Outcome> = { yes: [], no: [] };
  if (!value.measure && value.reaches === undefined) return outcome;
  const limit = constantOf(other);
  const sideWithout = (sample: Bytes | number): Narrowing =>
    holds(sample, operator, limit ?? 1) ? outcome.no : outcome.yes;
  if (value.measure) {
    sideWithout(value.measure.empty).push(...proofs(value.measure.filled));
    if (Number(limit ?? 1) <= 8000) sideWithout(HUGE).push(...proofs(value.measure.bounded));
  }
  if (cell && value.reaches !== undefined && limit !== undefined) {
    sideWithout(value.reaches).push([cell, vary(value, { reaches: undefined })]);
  }
  return outcome;
}

function equalityOutcome(subject: Operand, other: Value): Outcome {
  const { typeOf, kinds } = subject.value;
  const typeKinds = TYPE_KINDS.get(constantOf(other) as Bytes);
  if (typeOf && typeKinds) {
    const isCurrent = typeOf.cell?.value.kinds === typeOf.value.kinds;
    return split(
      isCurrent ? typeOf : { ...typeOf, cell: undefined },
      typeKinds,
      !typeOf.value.attempt && typeKinds === TABLE,
    );
  }
  if (other.kinds === NIL || other.kinds === FALSE || other.kinds === TRUE) {
    return split(subject, other.kinds, isSettled(subject.value));
  }
  // Equal to something that is usually there, it is there too.
  const mayBothLack = other.missing !== undefined || isOnly(other, FALSY);
  return { yes: mayBothLack || !(kinds & TRUTHY) ? [] : narrow(subject, TRUTHY), no: [] };
}

export function comparisonOutcome(left: Operand, operator: Comparer, right: Operand): Outcome {
  if (operator === '~=') return negate(comparisonOutcome(left, '==', right));
  const [first, second] = [constantOf(left.value), constantOf(right.value)];
  if (first !== undefined && second !== undefined && typeof first === typeof second) {
    return holds(first, operator, second) ? { yes: [] } : { no: [] };
  }
  const outcomes: Outcome[] = [
    measureOutcome(left, operator, right.value),
    measureOutcome(right, MIRRORED[operator] ?? operator, left.value),
  ];
  if (operator === '==') {
    const isFixed = ({ value }: Operand): boolean =>
      value.kinds === NIL || value.kinds === FALSE || value.kinds === TRUE;
    if (!isFixed(right) || isFixed(left)) outcomes.push(equalityOutcome(right, left.value));
    if (!isFixed(left)) outcomes.push(equalityOutcome(left, right.value));
  }
  return outcomes.reduce((all, one) => ({ yes: both(all.yes, one.yes), no: both(all.no, one.no) }));
}

/** The boolean that a test gives, which proves what the test does. */
export function outcomeValue({ yes, no }: Outcome): Value {
  const facts = (side: Narrowing = []): Fact[] => side.filter(([, value]) => value === YES).map(([fact]) => fact);
  return newValue({ kinds: (yes ? TRUE : 0) | (no ? FALSE : 0), ifTrue: facts(yes), ifFalse: facts(no) });
}
