import type { BinaryExpression, Expression } from 'luaparse';
import { type Flow, operate, textOf } from './flow';
import { isInput } from './tables';
import {
  constant,
  constantOf,
  isKnown,
  NUMBER,
  newValue,
  numberConstant,
  type Operand,
  type Origin,
  ofKinds,
  STRING,
  type Value,
} from './value';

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
export function asNumber({ fraction, magnitude, step }: Value): Value {
  const number = ofKinds(NUMBER);
  number.fraction = fraction;
  number.magnitude = magnitude;
  number.step = step;
  return number;
}

export function arithmetic(flow: Flow, node: BinaryExpression, left: Operand, right: Operand): Value {
  operate(flow, left, 'arithmetic');
  operate(flow, right, 'arithmetic');
  const { operator } = node;
  const a = left.value;
  const b = right.value;
  const x = numberConstant(a);
  const y = numberConstant(b);
  const calculate = ARITHMETIC[operator];
  if (x !== undefined && y !== undefined) return constant(calculate(x, y));
  const from = x ?? a.reaches;
  const to = y ?? b.reaches;
  const reaches = from !== undefined && to !== undefined ? calculate(from, to) : undefined;
  const isOffset = (operator === '+' || operator === '-') && x === undefined && y === undefined;
  const fraction = a.fraction === true || b.fraction === true || (!isOffset && (a.fraction || b.fraction));
  const step = Math.min(a.step ?? 1, b.step ?? 1);
  switch (operator) {
    case '+':
      return newValue({ kinds: NUMBER, reaches, fraction, step, magnitude: largest(a, b), grouped: a.grouped });
    case '-': {
      // The difference of two timestamps is small, and one that is not known may be a timestamp.
      const magnitude = (b.magnitude ?? Number.POSITIVE_INFINITY) < (a.magnitude ?? 0) / 10 ? a.magnitude : undefined;
      const isWhole = remainderDivisor(flow, node) === '1';
      return newValue({ kinds: NUMBER, reaches, fraction: fraction && !isWhole, step, magnitude, grouped: a.grouped });
    }
    case '*': {
      const scaled = step * Math.abs(x ?? y ?? 1);
      const magnitude = (a.magnitude ?? 1) * (b.magnitude ?? 1);
      const isWhole = step < 1 && Number.isInteger(scaled);
      const known = a.magnitude !== undefined || b.magnitude !== undefined;
      return newValue({
        kinds: NUMBER,
        reaches,
        fraction: fraction && !isWhole,
        step: step < 1 ? scaled : 1,
        magnitude: known ? magnitude : undefined,
      });
    }
    case '/': {
      const isGroupSize = a.grouped && b.origin?.kind === 'literal';
      if (y === undefined)
        return newValue({ kinds: NUMBER, fraction: fraction || !(isGroupSize || dividesExactly(flow, node, a)) });
      const magnitude = a.magnitude && a.magnitude / Math.abs(y);
      if (!a.fraction && (Number.isInteger(1 / y) || dividesExactly(flow, node, a, y)))
        return newValue({ kinds: NUMBER, magnitude });
      return newValue({
        kinds: NUMBER,
        fraction: true,
        magnitude,
        step: a.fraction && step === 1 ? 1 : step / Math.abs(y),
      });
    }
    default:
      return newValue({ kinds: NUMBER, fraction: fraction || (operator === '^' && (y ?? 0) < 0) });
  }
}

function largest(a: Value, b: Value): number | undefined {
  return Math.max(a.magnitude ?? 0, b.magnitude ?? 0) || undefined;
}

/** The `d` of `x - x % d`. */
function remainderDivisor(flow: Flow, node: Expression): string | undefined {
  if (node.type !== 'BinaryExpression' || node.operator !== '-') return undefined;
  const { right } = node;
  return right.type === 'BinaryExpression' && right.operator === '%' ? textOf(flow, right.right) : undefined;
}

function dividesExactly(flow: Flow, { left, right }: BinaryExpression, dividend: Value, divisor?: number): boolean {
  if (remainderDivisor(flow, left) === textOf(flow, right)) return true;
  if (divisor === undefined) return false;
  if (dividend.grouped && divisor <= 4) return true;
  if (left.type !== 'BinaryExpression' || left.operator !== '*') return false;
  const isTriangular = divisor === 2 && textOf(flow, left.right).startsWith(textOf(flow, left.left));
  return (
    isTriangular ||
    [left.left, left.right].some((factor) => factor.type === 'NumericLiteral' && factor.value % divisor === 0)
  );
}

export function negative(flow: Flow, operand: Operand): Value {
  operate(flow, operand, 'arithmetic');
  const known = numberConstant(operand.value);
  return known === undefined ? asNumber(operand.value) : constant(-known, operand.value.origin);
}

export function concatenate(flow: Flow, node: Expression, left: Operand, right: Operand): Value {
  operate(flow, left, '..');
  operate(flow, right, '..');
  const origin: Origin = { kind: 'computed', node };
  const first = exactText(left.value);
  const second = exactText(right.value);
  const isKnownText =
    first !== undefined && second !== undefined && first.length + second.length <= MAX_CONSTANT_LENGTH;
  return isKnownText ? constant(first + second, origin) : ofKinds(STRING, origin);
}

function exactText(value: Value): string | undefined {
  const known = constantOf(value);
  if (typeof known !== 'number') return known;
  return Number.isInteger(known) && Math.abs(known) < 1e14 ? `${known}` : undefined;
}

export function length(flow: Flow, operand: Operand): Value {
  operate(flow, operand, '#');
  const { tables } = operand.value;
  if (!tables) return newValue({ kinds: NUMBER, grouped: !isKnown(operand.value) });
  for (const table of tables) flow.ranged.add(table);
  const shape = tables[0].source?.shape;
  return newValue({
    kinds: NUMBER,
    measure: { empty: 0, filled: tables.map(({ filled }) => filled), bounded: tables.map(({ bounded }) => bounded) },
    grouped: isInput(tables[0]) || (shape?.kind === 'list' && shape.items.length > 1),
  });
}
