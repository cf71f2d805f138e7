import { derive } from './derivation';
import { valueAt } from './expressions';
import { noteOperation } from './flow';
import type { Model } from './library';
import { asNumber } from './operators';
import {
  constant,
  constantOf,
  copy,
  FALSY,
  factsIfTrue,
  isUsually,
  NIL,
  NUMBER,
  newNumber,
  numberConstant,
  type Operand,
  ofKinds,
  STRING,
  withProofs,
} from './value';
import { failureOf, measureOf, type NumberFacts, numberFacts, proofsOf } from './value-facts';

/** A longer format is not read, as a function may be followed many times. */
const MAX_FORMAT_LENGTH = 4096;

export const toNumber: Model = (_flow, _node, args) => {
  const value = valueAt(args, 0);
  if (value.kinds === NUMBER) return value;
  const text = constantOf(value);
  if (value.number.numeric && text !== undefined && args.list.length === 1) return constant(Number(text));
  const number = isUsually(value, NUMBER) ? copy(value) : asNumber(value);
  number.kinds = NUMBER | NIL;
  if (isUsually(value, NUMBER)) return number;
  const { measure, ifFalse } = value.proofs;
  const asNumbers =
    measure && Number(measure.empty) === 0
      ? measureOf(0, measure.filled, measure.bounded, measure.nothing, measure.most)
      : undefined;
  number.failure = failureOf(value.failure.missing);
  number.proofs = proofsOf(factsIfTrue(value), value.kinds & FALSY ? ifFalse : undefined, asNumbers);
  return number;
};

export const toText: Model = (_flow, node, args) => {
  const value = valueAt(args, 0);
  if (value.kinds === STRING && !value.failure.pcallResult) return value;
  const isText = isUsually(value, STRING);
  const isNumber = isUsually(value, NUMBER);
  const text = ofKinds(STRING, isText ? value.origin : isNumber ? { kind: 'computed', node } : undefined);
  text.number = numberFacts({ numeric: isText ? value.number.numeric : isNumber, fraction: value.number.fraction });
  return text;
};

export const extreme: Model = (_flow, _node, { list }, api) => {
  const sizes = list.map(({ value }) => value.number.magnitude ?? 0);
  const magnitude = (api === 'math.max' ? Math.max : Math.min)(...sizes.slice(0, 8)) || undefined;
  const number = newNumber({ fraction: largestFraction(list), magnitude });
  const measure = api === 'math.min' && list.find(({ value }) => value.proofs.measure)?.value.proofs.measure;
  return measure ? withProofs(number, { measure: measureOf(measure.empty, measure.filled, []) }) : number;
};

function largestFraction(operands: Operand[]): NumberFacts['fraction'] {
  const fractions = operands.map(({ value }) => value.number.fraction);
  return fractions.includes(true) || fractions.find(Boolean);
}

export const round: Model = (_flow, _node, args, api) => {
  const value = valueAt(args, 0);
  const known = numberConstant(value);
  if (known !== undefined) return constant(api === 'math.floor' ? Math.floor(known) : Math.ceil(known));
  return newNumber({ magnitude: value.number.magnitude });
};

export const power: Model = (_flow, _node, args) => {
  const [base, exponent] = [0, 1].map((at) => numberConstant(valueAt(args, at)));
  if (base !== undefined && exponent !== undefined) return constant(base ** exponent);
  return newNumber({ fraction: largestFraction(args.list) });
};

export const changeCase: Model = (_flow, node, args, api) => {
  const text = constantOf(valueAt(args, 0));
  if (typeof text !== 'string' || /[\x80-\xff]/.test(text)) return undefined;
  return constant(api === 'string.upper' ? text.toUpperCase() : text.toLowerCase(), { kind: 'computed', node });
};

export const format: Model = (flow, node, { list: [template, ...values], rest }) => {
  const text = template && constantOf(template.value);
  // Texts and directives, in turn.
  const pieces =
    typeof text === 'string' && text.length <= MAX_FORMAT_LENGTH ? text.split(/(%[^a-zA-Z%]*[a-zA-Z%])/) : [];
  const directives = pieces.filter((piece, at) => at % 2 === 1 && piece !== '%%');
  for (const [at, value] of values.entries())
    noteOperation(flow, value, directives[at] === '%s' ? '%s' : 'string.format');
  if (pieces.length === 0 || rest || directives.length > values.length) return undefined;
  let next = 0;
  const parts = pieces.map((piece, at) => {
    if (at % 2 === 0 || piece === '%%') return constant(at % 2 === 0 ? piece : '%');
    const { value } = values[next++];
    const isAsItIs = piece === '%s' || (piece === '%d' && value.number.fraction !== true);
    return isAsItIs ? value : derive(ofKinds(STRING), piece, [value]);
  });
  return derive(ofKinds(STRING, { kind: 'computed', node }), '..', parts, node);
};
