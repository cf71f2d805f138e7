import type { ForGenericStatement, ForNumericStatement, Identifier } from 'luaparse';
import type { Variable } from './bindings';
import { jumpOut, type Loop, type LoopNode, newBlock } from './blocks';
import { test } from './conditions';
import { derive, operandsOf } from './derivation';
import { evaluate, evaluateList, valueAt } from './expressions';
import { closeBlock, declare, type Flow, isRecording, noteOperation, placeOf } from './flow';
import { join } from './join';
import { NOTHING } from './narrowing';
import { runBlock } from './statements';
import { type Changes, type Narrowing, NO_CHANGES, valueAfter, withNarrowing } from './store';
import {
  type Cell,
  copy,
  FALSY,
  type Fact,
  isOnly,
  isProven,
  NO,
  newNumber,
  numberConstant,
  refine,
  TRUE,
  UNKNOWN,
  type Value,
  withNumber,
  YES,
} from './value';

const MAX_SIZE_DEPTH = 8;

/** Runs one round of a loop. It leaves through `exit`, and is still reachable at its end if it goes round again. */
type Round = () => void;

/**
 * Runs the body twice: the first pass finds what a round changes, and the second sees those cells widened. Inside a
 * first pass, inner loops run once, so nesting costs a run for each level, not twice as many.
 */
export function runLoop(flow: Flow, node: LoopNode): void {
  const { store, frame } = flow;
  const exitTests = new Set('condition' in node ? [node.condition] : []);
  const loop: Loop = {
    node,
    isOverAnyLength: false,
    exitTests,
    carried: new Map(),
    goesRound: false,
    atNextRound: undefined,
    filled: [],
  };
  const round = prepare(flow, node, loop);
  const { reachable } = flow;
  const outer = frame.loop;
  const block = newBlock('loop', node, flow.block);
  block.loop = loop;
  block.loops = [loop, ...block.loops];
  flow.block = block;
  if (reachable && !flow.isFirstPass) {
    const mark = store.mark();
    const returns = frame.exits?.length;
    frame.loop = { mark, exits: [], block };
    flow.isFirstPass = true;
    round();
    flow.isFirstPass = false;
    const changes = flow.reachable ? store.changesSince(mark) : NO_CHANGES;
    store.undo(mark);
    if (frame.exits) frame.exits.length = returns ?? 0;
    for (const cell of changes.keys()) loop.carried.set(cell, overAllRounds(node, cell, changes));
    for (const [cell, value] of loop.carried) store.set(cell, value);
    flow.reachable = true;
  }
  const running = { mark: store.mark(), exits: [] as Changes[], block };
  const { scans } = flow;
  frame.loop = running;
  round();
  if (isRecording(flow)) {
    loop.goesRound = true;
    for (const { filling } of loop.filled) if (filling?.loop === loop) filling.skips = !isProven(filling.isStored);
    if (flow.scans > scans) loop.atNextRound = changesAtNextRound(flow, node, running.mark);
  }
  if (flow.isFirstPass && node.type !== 'RepeatStatement') exit(flow, NOTHING);
  store.undo(running.mark);
  frame.loop = outer;
  flow.reachable = reachable && running.exits.length > 0;
  closeBlock(flow);
  store.merge(running.exits);
}

/** The next round of a `while` starts only if its condition holds again. */
function changesAtNextRound(flow: Flow, node: LoopNode, mark: number): Changes {
  flow.isFirstPass = true;
  if (node.type === 'WhileStatement') flow.store.apply(test(flow, node.condition, node.condition, true).yes);
  flow.isFirstPass = false;
  return flow.store.changesSince(mark);
}

export function breakLoop(flow: Flow): void {
  if (flow.frame.loop && isRecording(flow)) jumpOut(placeOf(flow), flow.frame.loop.block);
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

function overAllRounds(node: LoopNode, cell: Cell, changes: Changes): Value {
  const before = cell.value;
  if (before === YES || before === NO) return changes.get(cell) === YES ? before : NO;
  const after = valueAfter(changes, cell);
  const joined = join(refine(before), after);
  // One round shows too little of `previous = current`.
  if (isOnly(joined, FALSY) || isOnly(joined, TRUE)) return derive(copy(UNKNOWN), 'loop', [], node);
  const value = withNumber(joined, { sample: numberConstant(before) });
  value.constant = undefined;
  return after.id === before.id && before.id !== 0 ? value : derive(value, 'loop', [before, after], node);
}

function prepare(flow: Flow, node: LoopNode, loop: Loop): Round {
  switch (node.type) {
    case 'WhileStatement':
      return () => {
        const compared = flow.uses.comparison.length;
        const { yes, no } = test(flow, node.condition, node.condition, true);
        const { left, right } = flow.uses.comparison[compared] ?? {};
        // As in `while i <= #items`, where nothing else ends the loop.
        if (left && node.condition.type === 'BinaryExpression')
          loop.isOverAnyLength = [left, right].some(({ value }) => operandsOf(value, '#') && mayBeAnySize(value));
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
      return prepareCounting(flow, node, loop);
    default:
      return prepareIterating(flow, node, loop);
  }
}

/** Also as `size - 1` or `size / 2`. */
function mayBeAnySize({ proofs: { measure }, derivation }: Value): boolean {
  if (derivation && /^[-+/]$/.test(derivation.operator) && numberConstant(derivation.operands[1]) !== undefined)
    return derivation.depth < MAX_SIZE_DEPTH && mayBeAnySize(derivation.operands[0]);
  return measure?.bounded.some((fact) => !isProven(fact)) ?? false;
}

function forRound(
  flow: Flow,
  node: LoopNode,
  names: Identifier[],
  values: () => Value[],
  proofs: Fact[] | undefined,
): Round {
  return () => {
    exit(flow, NOTHING);
    flow.store.prove(proofs ?? []);
    const current = values();
    for (let at = 0; at < names.length; at++) {
      const value = current[at] ?? UNKNOWN;
      declare(flow, names[at].binding as Variable, derive(copy(value), 'loop', [value], node));
    }
    runBlock(flow, node.body);
    exit(flow, NOTHING);
  };
}

function prepareCounting(flow: Flow, node: ForNumericStatement, loop: Loop): Round {
  const [start, end, step] = [node.start, node.end, ...(node.step ? [node.step] : [])].map((part) => {
    const operand = evaluate(flow, part);
    noteOperation(flow, operand, 'arithmetic');
    return operand.value;
  });
  const stride = step ? numberConstant(step) : 1;
  const counter = newNumber({
    sample: numberConstant(start) ?? (stride === -1 ? numberConstant(end) : undefined),
    fraction: start.number.fraction || step?.number.fraction,
  });
  if (step) derive(counter, 'step', [step]);
  const measure = end.proofs.measure ?? start.proofs.measure;
  loop.isOverAnyLength = mayBeAnySize(end) || mayBeAnySize(start);
  return forRound(flow, node, [node.variable], () => [counter], measure?.filled);
}

function prepareIterating(flow: Flow, node: ForGenericStatement, loop: Loop): Round {
  const { next = () => [], tables } = valueAt(evaluateList(flow, node.iterators), 0).callee.iteration ?? {};
  loop.isOverAnyLength = tables?.some(({ bounded }) => !isProven(bounded)) ?? false;
  return forRound(
    flow,
    node,
    node.variables,
    next,
    tables?.map(({ filled }) => filled),
  );
}
