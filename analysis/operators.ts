import type { BinaryExpression, Expression } from 'luaparse';
import { derive, exactText, isSame, operandsOf, sourcesOf } from './derivation';
import { type Flow, noteOperation } from './flow';
import { isInput } from './tables';
import {
  constant,
  isKnown,
  newNumber,
  numberConstant,
  type Operand,
  type Origin,
  ofKinds,
  STRING,
  UNKNOWN,
  type Value,
} from './value';
import { measureOf, type NumberFacts, proofsOf } from './value-facts';

/** Longer strings are not worked out, so that doubling one costs nothing. */
const MAX_CONSTANT_LENGTH = 256;

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a - Math.floor(a / b) * b,
  '^': (a, b) => a ** b,
};

/** A number with the size and fraction of the value, or of the number that it spells. */
export function asNumber({ number: { fraction, magnitude, step } }: Value): Value {
  return newNumber({ fraction, magnitude, step });
}

export function arithmetic(flow: Flow, node: BinaryExpression, left: Operand, right: Operand): Value {
  noteOperation(flow, left, 'arithmetic');
  noteOperation(flow, right, 'arithmetic');
  const { operator } = node;
  const x = numberConstant(left.value);
  const y = numberConstant(right.value);
  const isConstant = x !== undefined && y !== undefined;
  const value = isConstant
    ? constant(ARITHMETIC[operator](x, y))
    : newNumber(calculate(operator, left.value, right.value));
  return derive(value, operator, [left.value, right.value], node);
}

function calculate(operator: string, left: Value, right: Value): NumberFacts {
  const a = left.number;
  const b = right.number;
  const x = numberConstant(left);
  const y = numberConstant(right);
  const from = x ?? a.sample;
  const to = y ?? b.sample;
  const sample = from !== undefined && to !== undefined ? ARITHMETIC[operator](from, to) : undefined;
  const isOffset = (operator === '+' || operator === '-') && x === undefined && y === undefined;
  const fraction = a.fraction === true || b.fraction === true || (!isOffset && (a.fraction || b.fraction));
  const step = Math.min(a.step ?? 1, b.step ?? 1);
  switch (operator) {
    case '+':
      return {
        sample,
        fraction,
        step,
        magnitude: Math.max(a.magnitude ?? 0, b.magnitude ?? 0) || undefined,
        countsGroups: a.countsGroups,
      };
    case '-': {
      // The difference of two timestamps is small, and one that is not known may be a timestamp.
      const magnitude = (b.magnitude ?? Number.POSITIVE_INFINITY) < (a.magnitude ?? 0) / 10 ? a.magnitude : undefined;
      const isWhole = fraction && numberConstant(remainderDivisor(left, right) ?? UNKNOWN) === 1;
      return { sample, fraction: fraction && !isWhole, step, magnitude, countsGroups: a.countsGroups };
    }
    case '*': {
      const scaled = step * Math.abs(x ?? y ?? 1);
      const isWhole =
        (step < 1 && Number.isInteger(scaled)) ||
        (y !== undefined && !a.fraction && Number.isInteger(constantFactor(left) * y));
      const isSized = a.magnitude !== undefined || b.magnitude !== undefined;
      const magnitude = isSized ? (a.magnitude ?? 1) * (b.magnitude ?? 1) : undefined;
      return { sample, fraction: fraction && !isWhole, step: step < 1 ? scaled : 1, magnitude };
    }
    case '/': {
      const isGroupSize = a.countsGroups && right.origin?.kind === 'literal';
      if (y === undefined) return { fraction: !(isGroupSize || isMultiple(left, right)) || fraction };
      const magnitude = a.magnitude && a.magnitude / Math.abs(y);
      if (!a.fraction && (Number.isInteger(1 / y) || (a.countsGroups && y <= 4) || isMultiple(left, right)))
        return { magnitude };
      return { fraction: true, magnitude, step: a.fraction && step === 1 ? 1 : step / Math.abs(y) };
    }
    default:
      return { fraction: fraction || (operator === '^' && (y ?? 0) < 0) };
  }
}

/** The 1000 of `n * 1000`. */
function constantFactor(value: Value): number {
  return operandsOf(value, '*')?.map(numberConstant).find(Boolean) ?? 1;
}

/** The `d` of `x - x % d`. */
function remainderDivisor(left: Value, right: Value): Value | undefined {
  const [dividend, divisor] = operandsOf(right, '%') ?? [];
  return dividend && isSame(dividend, left) ? divisor : undefined;
}

/** By how much each loop counter in a sum moves from one round to the next. */
function stridesOf(sum: Value): Value[] {
  return sourcesOf(sum, (operator) => operator === '+' || operator === '-').flatMap((term) => {
    const [first, second] = operandsOf(term, 'loop') ?? [];
    const stride = second
      ? (operandsOf(second, '+') ?? operandsOf(second, '-'))?.[1]
      : first && operandsOf(first, 'step')?.[0];
    return stride ?? [];
  });
}

/** Whether the way in which the dividend was made shows that the divisor goes into it. */
function isMultiple(dividend: Value, divisor: Value): boolean {
  const difference = operandsOf(dividend, '-');
  const step = difference && remainderDivisor(difference[0], difference[1]);
  const factors = step ? [step] : (operandsOf(dividend, '*') ?? []);
  const known = numberConstant(divisor) ?? Number.NaN;
  if (factors.some((factor) => isSame(factor, divisor) || (numberConstant(factor) ?? 0.5) % known === 0)) return true;
  // As `(i + 1) / 2` is in `for i = 1, n, 2`.
  const startsWhole = !((dividend.number.sample ?? 0) % known > 0);
  const isStep = (stride: Value): boolean => isSame(stride, divisor) || (numberConstant(stride) ?? 0.5) % known === 0;
  if (startsWhole && stridesOf(dividend).some(isStep)) return true;
  // Of two neighbours, one is even.
  const isNextTo = (value: Value, other: Value): boolean => {
    const terms = operandsOf(value, '+') ?? operandsOf(value, '-') ?? [];
    return terms.some((term) => numberConstant(term) === 1) && terms.some((term) => isSame(term, other));
  };
  return known === 2 && factors.length === 2 && (isNextTo(factors[0], factors[1]) || isNextTo(factors[1], factors[0]));
}

export function negative(flow: Flow, operand: Operand): Value {
  noteOperation(flow, operand, 'arithmetic');
  const { value } = operand;
  const known = numberConstant(value);
  return known === undefined ? derive(asNumber(value), 'negate', [value]) : constant(-known, value.origin);
}

export function concatenate(flow: Flow, node: Expression, left: Operand, right: Operand): Value {
  noteOperation(flow, left, '..');
  noteOperation(flow, right, '..');
  const origin: Origin = { kind: 'computed', node };
  const first = exactText(left.value);
  const second = exactText(right.value);
  const isKnownText =
    first !== undefined && second !== undefined && first.length + second.length <= MAX_CONSTANT_LENGTH;
  return isKnownText
    ? constant(first + second, origin)
    : derive(ofKinds(STRING, origin), '..', [left.value, right.value], node);
}

export function length(flow: Flow, operand: Operand): Value {
  noteOperation(flow, operand, '#');
  const { tables, origin } = operand.value;
  if (!tables)
    return derive(
      newNumber({ countsGroups: !isKnown(operand.value) }),
      '#',
      [operand.value],
      undefined,
      flow.unknownWrites,
    );
  for (const table of tables) flow.ranged.add(table);
  const shape = tables[0].source?.shape;
  const value = newNumber({ countsGroups: isInput(tables[0]) || (shape?.kind === 'list' && shape.items.length > 1) });
  const nothing = origin?.kind === 'reply' && !origin.part && tables.length === 1 ? origin.use.nothing : undefined;
  const measure = measureOf(
    0,
    tables.map(({ filled }) => filled),
    tables.map(({ bounded }) => bounded),
    nothing,
  );
  value.proofs = proofsOf(undefined, undefined, measure);
  return derive(value, '#', [operand.value], undefined, tables[0].writes);
}
