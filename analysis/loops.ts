import type { ForGenericStatement, ForNumericStatement, Identifier, RepeatStatement, WhileStatement } from 'luaparse';
import type { Variable } from './bindings';
import { test } from './conditions';
import { evaluate, evaluateList, valueAt } from './expressions';
import { declare, type Flow, operate } from './flow';
import { join } from './join';
import { NOTHING } from './narrowing';
import { runBlock } from './statements';
import { type Changes, type Narrowing, NO_CHANGES, valueAfter, withNarrowing } from './store';
import {
  type Cell,
  copy,
  FALSY,
  isOnly,
  NO,
  NUMBER,
  newValue,
  numberConstant,
  settle,
  TRUE,
  UNKNOWN,
  type Value,
  YES,
} from './value';

type Loop = WhileStatement | RepeatStatement | ForNumericStatement | ForGenericStatement;

/** Runs one round of a loop. It leaves through `exit`, and is still reachable at its end if it goes round again. */
type Round = () => void;

/**
 * Runs the body twice: a rehearsal finds what a round changes, and the second run sees those cells widened. Inside
 * a rehearsal, inner loops run once, so nesting costs a run for each level, not twice as many.
 */
export function runLoop(flow: Flow, node: Loop): void {
  const { store, frame } = flow;
  const round = prepare(flow, node);
  const { reachable } = flow;
  const outer = frame.loop;
  if (reachable && !flow.rehearsing) {
    const mark = store.mark();
    const returns = frame.exits?.length;
    frame.loop = { mark, exits: [] };
    flow.rehearsing = true;
    round();
    flow.rehearsing = false;
    const changes = flow.reachable ? store.changesSince(mark) : NO_CHANGES;
    store.undo(mark);
    if (frame.exits) frame.exits.length = returns ?? 0;
    widen(flow, changes);
    flow.reachable = true;
  }
  const loop = { mark: store.mark(), exits: [] as Changes[] };
  frame.loop = loop;
  round();
  if (flow.rehearsing && node.type !== 'RepeatStatement') exit(flow, NOTHING);
  store.undo(loop.mark);
  frame.loop = outer;
  flow.reachable = reachable && loop.exits.length > 0;
  store.merge(loop.exits);
}

export function breakLoop(flow: Flow): void {
  exit(flow, NOTHING);
  flow.reachable = false;
}

function exit(flow: Flow, narrowing: Narrowing | undefined): void {
  const { loop } = flow.frame;
  if (!loop || !narrowing || !flow.reachable) return;
  loop.exits.push(withNarrowing(flow.store.changesSince(loop.mark), narrowing));
}

function proceed(flow: Flow, narrowing: Narrowing | undefined): void {
  flow.reachable &&= narrowing !== undefined;
  flow.store.apply(narrowing);
}

function widen(flow: Flow, changes: Changes): void {
  const widened: Narrowing[number][] = [];
  changes.forEach((_value, cell) => {
    widened.push({ cell, value: overAllRounds(cell, changes) });
  });
  flow.store.apply(widened);
}

function overAllRounds(cell: Cell, changes: Changes): Value {
  const before = cell.value;
  if (before === YES || before === NO) return changes.get(cell) === YES ? before : NO;
  const value = copy(join(settle(before), valueAfter(changes, cell)));
  // One round shows too little of `previous = current`.
  if (isOnly(value, FALSY) || isOnly(value, TRUE)) return UNKNOWN;
  value.constant = undefined;
  value.reaches = numberConstant(before);
  return value;
}

function prepare(flow: Flow, node: Loop): Round {
  switch (node.type) {
    case 'WhileStatement':
      return () => {
        const { yes, no } = test(flow, node.condition, node.condition, true);
        exit(flow, no);
        proceed(flow, yes);
        runBlock(flow, node.body);
      };
    case 'RepeatStatement':
      return () => {
        runBlock(flow, node.body);
        const { yes, no } = test(flow, node.condition, node.condition, true);
        exit(flow, yes);
        proceed(flow, no);
      };
    case 'ForNumericStatement':
      return prepareCounting(flow, node);
    default:
      return prepareIterating(flow, node);
  }
}

function forRound(flow: Flow, node: Loop, names: Identifier[], values: () => Value[], proofs: Value['ifTrue']): Round {
  return () => {
    exit(flow, NOTHING);
    flow.store.prove(proofs ?? []);
    const current = values();
    for (let at = 0; at < names.length; at++) {
      declare(flow, names[at].binding as Variable, current[at] ?? UNKNOWN);
    }
    runBlock(flow, node.body);
    exit(flow, NOTHING);
  };
}

function prepareCounting(flow: Flow, node: ForNumericStatement): Round {
  const [start, end, step] = [node.start, node.end, ...(node.step ? [node.step] : [])].map((part) => {
    const operand = evaluate(flow, part);
    operate(flow, operand, 'arithmetic');
    return operand.value;
  });
  const stride = step ? numberConstant(step) : 1;
  const counter: Value = newValue({
    kinds: NUMBER,
    reaches: numberConstant(start) ?? (stride === -1 ? numberConstant(end) : undefined),
    fraction: start.fraction || step?.fraction,
  });
  return forRound(flow, node, [node.variable], () => [counter], (end.measure ?? start.measure)?.filled);
}

function prepareIterating(flow: Flow, node: ForGenericStatement): Round {
  const { iteration } = valueAt(evaluateList(flow, node.iterators), 0);
  return forRound(flow, node, node.variables, iteration?.next ?? (() => []), iteration?.proves);
}
