import type { BinaryExpression, Expression, LogicalExpression } from 'luaparse';
import { isComparison, leftChain } from '../core/lua/syntax-tree';
import { newBlock } from './blocks';
import { operandsOf } from './derivation';
import { evaluate } from './expressions';
import { closeBlock, type Flow, isRecording, noteOperation, noteValue } from './flow';
import { join } from './join';
import { booleanOf, both, comparisonSides, either, NOTHING, negate, type TestSides, truthSides } from './narrowing';
import { NO_CHANGES, withNarrowing } from './store';
import {
  constantOf,
  FALSY,
  factsIfTrue,
  type Operand,
  proving,
  restrict,
  TRUTHY,
  type Value,
  withProofs,
} from './value';
import { measureOf } from './value-facts';

/** In a longer chain of `and` and `or`, the rules look at each operand alone, which keeps them linear. */
const MAX_RELATED_TESTS = 100;

export function isTest(node: Expression): boolean {
  const { type } = node;
  if (type === 'BinaryExpression') return isComparison(node.operator);
  return type === 'LogicalExpression' || (type === 'UnaryExpression' && node.operator === 'not');
}

interface TestedOperand extends TestSides {
  operand: Operand;
}

/** Evaluates an expression, and works out what is known when it is true, and when it is not. `whole` is the outermost test. */
export function test(flow: Flow, node: Expression, whole: Expression, isCondition: boolean): TestedOperand {
  if (node.type === 'LogicalExpression') return testChain(flow, node, whole, isCondition);
  if (!isTest(node)) {
    const operand = evaluate(flow, node);
    if (isCondition && isRecording(flow))
      flow.uses.condition.push({ node, value: operand.value, whole, fallback: undefined });
    const { yes, no } = withBothSides(flow, truthSides(operand));
    return { operand, yes, no };
  }
  const sides =
    node.type === 'UnaryExpression'
      ? negate(test(flow, node.argument, whole, true))
      : withBothSides(flow, compare(flow, node as BinaryExpression, whole));
  const value = booleanOf(sides);
  noteValue(flow, node, value);
  const operand = { node, value };
  return { operand, yes: sides.yes, no: sides.no };
}

/** On the first pass over a loop both sides stay possible, as a later round may take the other one. */
function withBothSides(flow: Flow, sides: TestSides): TestSides {
  return flow.isFirstPass ? { yes: sides.yes ?? NOTHING, no: sides.no ?? NOTHING } : sides;
}

function compare(flow: Flow, node: BinaryExpression, whole: Expression): TestSides {
  const left = evaluate(flow, node.left);
  const right = evaluate(flow, node.right);
  if (isRecording(flow)) flow.uses.comparison.push({ node, left, right, whole, block: flow.block });
  if (node.operator !== '==' && node.operator !== '~=') {
    noteOperation(flow, left, 'ordering');
    noteOperation(flow, right, 'ordering');
  }
  return comparisonSides(left, node.operator, right);
}

function testChain(flow: Flow, last: LogicalExpression, whole: Expression, isCondition: boolean): TestedOperand {
  const { reachable } = flow;
  const links = leftChain(last);
  const isLong = links.length > MAX_RELATED_TESTS;
  // All that comes before an `and` is a condition.
  let lastAnd = links.length - 1;
  while (lastAnd >= 0 && links[lastAnd].operator !== 'and') lastAnd--;
  const first = links[0].left;
  let tested = test(flow, first, isLong ? first : whole, isCondition || lastAnd >= 0);
  for (let at = 0; at < links.length; at++) {
    const link = links[at];
    tested = testLink(flow, link, tested, isLong ? link.right : whole, isCondition || at < lastAnd, reachable);
    noteValue(flow, link, tested.operand.value);
  }
  return tested;
}

/** One `and` or `or`, once its left side is tested. `reachable` says whether the start of the chain can be reached. */
function testLink(
  flow: Flow,
  node: LogicalExpression,
  left: TestedOperand,
  whole: Expression,
  isCondition: boolean,
  reachable: boolean,
): TestedOperand {
  const { store } = flow;
  const isAnd = node.operator === 'and';
  const { value } = left.operand;
  if (!isAnd && !isCondition && !isTest(node.left) && isRecording(flow)) {
    flow.uses.condition.push({ node: node.left, value, whole, fallback: node.right });
  }
  const onward = isAnd ? left.yes : left.no;
  const short = isAnd ? left.no : left.yes;
  const mark = store.mark();
  store.apply(onward);
  const narrowed = store.mark();
  flow.reachable &&= onward !== undefined;
  flow.block = newBlock('branch', node, flow.block, node.left);
  const right = test(flow, node.right, whole, isCondition);
  closeBlock(flow);
  const finishes = flow.reachable;
  const effects = finishes && store.mark() > narrowed ? store.changesSince(mark) : undefined;
  store.undo(mark);
  flow.reachable = reachable && (finishes || short !== undefined);
  if (effects) store.merge(short ? [effects, withNarrowing(NO_CHANGES, short)] : [effects]);
  // As in `value or error('...')`.
  else if (!finishes) store.apply(short);

  const kept = restrict(value, isAnd ? FALSY : TRUTHY);
  const reached = proving(right.operand.value, isAnd ? factsIfTrue(value) : (value.proofs.ifFalse ?? []));
  const shortValue = isAnd ? kept : proving(kept, factsIfTrue(value));
  const skipsRight = !finishes || (value.kinds !== 0 && kept.kinds === value.kinds && !flow.isFirstPass);
  const joined = skipsRight ? shortValue : join(shortValue, reached);
  const operand = { node, value: isAnd ? joined : withDefault(joined, value, reached) };
  const through = finishes ? onward : undefined;
  if (isAnd) return { operand, yes: both(through, right.yes), no: either(short, both(through, right.no)) };
  return { operand, yes: either(short, both(through, right.yes)), no: both(through, right.no) };
}

/** `reply or 0` is 0 where the command found nothing. */
function withDefault(joined: Value, value: Value, fallback: Value): Value {
  const { failure } = value;
  const { origin } = operandsOf(value, 'tonumber')?.[0] ?? value;
  const empty = constantOf(fallback);
  if (!failure.missing || (empty !== 0 && empty !== '0')) return joined;
  const nothing = origin?.kind === 'reply' && !origin.part ? origin.use.nothing : undefined;
  return withProofs(joined, { measure: measureOf(empty, [failure.missing.present], [], nothing) });
}
