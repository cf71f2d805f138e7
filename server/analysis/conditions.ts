import type { BinaryExpression, Expression, LogicalExpression } from 'luaparse';
import { evaluate } from './expressions';
import { type Flow, isRecording, note, operate } from './flow';
import { join } from './join';
import { both, comparisonOutcome, either, negate, type Outcome, outcomeValue, truthOutcome } from './narrowing';
import { FALSY, factsIfTrue, type Operand, proving, restrict, TRUTHY } from './value';

const COMPARERS = new Set(['==', '~=', '<', '<=', '>', '>=']);

export function isTest(node: Expression): boolean {
  if (node.type === 'BinaryExpression') return COMPARERS.has(node.operator);
  return node.type === 'LogicalExpression' || (node.type === 'UnaryExpression' && node.operator === 'not');
}

export interface Tested extends Outcome {
  operand: Operand;
}

/** Evaluates an expression, and works out what its being true or not tells. `whole` is the outermost test. */
export function test(flow: Flow, node: Expression, whole: Expression, isCondition: boolean): Tested {
  let tested: Tested;
  if (node.type === 'LogicalExpression') tested = testLogical(flow, node, whole, isCondition);
  else if (!isTest(node)) {
    const operand = evaluate(flow, node);
    if (isCondition && isRecording(flow)) flow.uses.condition.push({ node, value: operand.value, whole });
    const { yes, no } = open(flow, truthOutcome(operand));
    return { operand, yes, no };
  } else {
    const outcome =
      node.type === 'UnaryExpression'
        ? negate(test(flow, node.argument, whole, true))
        : open(flow, compare(flow, node as BinaryExpression, whole));
    tested = { operand: { node, value: outcomeValue(outcome) }, yes: outcome.yes, no: outcome.no };
  }
  note(flow, node, tested.operand.value);
  return tested;
}

/** A later round of a loop may take the side that the first cannot. */
function open(flow: Flow, outcome: Outcome): Outcome {
  return flow.rehearsing ? { yes: outcome.yes ?? [], no: outcome.no ?? [] } : outcome;
}

function compare(flow: Flow, node: BinaryExpression, whole: Expression): Outcome {
  const left = evaluate(flow, node.left);
  const right = evaluate(flow, node.right);
  if (isRecording(flow)) flow.uses.comparison.push({ node, left, right, whole });
  if (node.operator !== '==' && node.operator !== '~=') {
    operate(flow, left, 'ordering');
    operate(flow, right, 'ordering');
  }
  return comparisonOutcome(left, node.operator, right);
}

function testLogical(flow: Flow, node: LogicalExpression, whole: Expression, isCondition: boolean): Tested {
  const { store, reachable } = flow;
  const isAnd = node.operator === 'and';
  const left = test(flow, node.left, whole, isAnd || isCondition);
  const { value } = left.operand;
  if (!isAnd && !isCondition && !isTest(node.left) && isRecording(flow)) {
    flow.uses.condition.push({ node: node.left, value, whole, fallback: node.right });
  }
  const [onward, short] = isAnd ? [left.yes, left.no] : [left.no, left.yes];
  const mark = store.mark();
  store.apply(onward ?? []);
  const narrowed = store.mark();
  flow.reachable &&= onward !== undefined;
  const right = test(flow, node.right, whole, isCondition);
  const finishes = flow.reachable;
  const effects = finishes && store.mark() > narrowed ? store.changesSince(mark) : undefined;
  store.undo(mark);
  flow.reachable = reachable && (finishes || short !== undefined);
  if (effects) store.merge(short ? [effects, new Map(short)] : [effects]);
  // As in `value or error('...')`.
  else if (!finishes) store.apply(short ?? []);

  const kept = restrict(value, isAnd ? FALSY : TRUTHY);
  const reached = proving(right.operand.value, isAnd ? factsIfTrue(value) : (value.ifFalse ?? []));
  const shortValue = isAnd ? kept : proving(kept, factsIfTrue(value));
  const skipsRight = !finishes || (value.kinds !== 0 && kept.kinds === value.kinds && !flow.rehearsing);
  const operand = { node, value: skipsRight ? shortValue : join(shortValue, reached) };
  const through = finishes ? onward : undefined;
  if (isAnd) return { operand, yes: both(through, right.yes), no: either(short, both(through, right.no)) };
  return { operand, yes: either(short, both(through, right.yes)), no: both(through, right.no) };
}
