import type { FunctionDeclaration } from 'luaparse';
import { API } from '../core/lua/api';
import { type Call, callArguments } from '../core/lua/syntax-tree';
import type { FunctionScope, Variable } from './bindings';
import { newBlock } from './blocks';
import { test } from './conditions';
import { evaluate, evaluateList, readIndex, valueAt } from './expressions';
import {
  closeBlock,
  declare,
  type Flow,
  type Frame,
  newFrame,
  noteError,
  noteValue,
  readCell,
  unknownValues,
} from './flow';
import { join } from './join';
import { callApi } from './library';
import { runBlock } from './statements';
import { provenBy } from './store';
import { markEscaped } from './tables';
import {
  type Closure,
  listOf,
  NEVER,
  newFunction,
  proving,
  restrict,
  TRUTHY,
  UNKNOWN,
  type Value,
  type Values,
} from './value';
import { NO_CALLEE } from './value-facts';

/** How many calls of each function are always followed. Later ones use up the script's budget. */
const FREE_RUNS = 4;
/** Calls are followed this deep, which keeps the analysis within the stack. */
const MAX_CALL_DEPTH = 24;

const NO_VALUES = listOf([]);

export function makeClosure(flow: Flow, node: FunctionDeclaration): Value {
  const captured = new Map<Variable, Value>();
  for (const variable of flow.bindings.functions.get(node)?.upvalues ?? []) {
    if (variable.writes.length === 0) captured.set(variable, readCell(flow, variable.cell, false));
  }
  const closure: Closure = { node, captured, maker: flow.frame, leadsToState: undefined };
  const known = flow.functions.get(node);
  if (known) known.closure = closure;
  else flow.functions.set(node, { closure, runs: 0, checked: false });
  return newFunction({ closure });
}

/** Whether the value may lead to a variable or table of the script's own, which a call could then change. */
function leadsToState(flow: Flow, { tables, callee: { closure } }: Value): boolean {
  if (!closure) return tables?.some(({ source }) => !source) ?? false;
  if (closure.leadsToState === undefined) {
    closure.leadsToState = true;
    const isConstant = (flow.bindings.functions.get(closure.node) as FunctionScope).upvalues.every(
      ({ writes }) => writes.length === 0,
    );
    closure.leadsToState =
      !isConstant ||
      [...closure.captured.values()].some((value) => value.callee.closure !== closure && leadsToState(flow, value));
  }
  return closure.leadsToState;
}

/** `isStatement`: its results are not wanted. */
export function evaluateCall(flow: Flow, node: Call, isStatement = false): Values {
  const { base } = node;
  const nodes = callArguments(node);
  if (base.type === 'MemberExpression' && base.indexer === ':') {
    const self = evaluate(flow, base.base);
    const { value } = readIndex(flow, base, self);
    noteValue(flow, base, value);
    const args = evaluateList(flow, nodes);
    // A method with such a name, on a value that is not known, is the string library's.
    const api = `string.${base.identifier.name}`;
    const method = !self.value.tables && value.callee === NO_CALLEE && API.has(api) ? newFunction({ api }) : value;
    return callValue(flow, node, method, listOf([self, ...args.list], args.rest, args));
  }
  const callee = evaluate(flow, base).value;
  const { api, closure } = callee.callee;
  if (api !== 'assert' || nodes.length === 0) {
    const args = evaluateList(flow, nodes);
    // The first pass looks only for what a loop changes.
    const isIdle =
      isStatement &&
      flow.isFirstPass &&
      (api === 'redis.call' ||
        (closure && !leadsToState(flow, callee) && !args.list.some(({ value }) => leadsToState(flow, value))));
    return isIdle ? NO_VALUES : callValue(flow, node, callee, args);
  }
  const { operand, yes, no } = test(flow, nodes[0], nodes[0], true);
  const mark = flow.store.mark();
  evaluateList(flow, nodes.slice(1));
  flow.store.apply(no);
  if (no) noteError(flow, node);
  flow.store.undo(mark);
  flow.store.apply(yes);
  flow.reachable &&= yes !== undefined;
  return unknownValues(node, [{ node, value: restrict(operand.value, TRUTHY) }]);
}

export function callValue(flow: Flow, node: Call, { callee: { api, closure } }: Value, args: Values): Values {
  if (api) return callApi(flow, node, api, args);
  if (closure && flow.reachable && mayFollow(flow, closure.node)) return follow(flow, node, closure, args);
  for (const { value } of args.list) {
    markEscaped(flow, value);
    // The function may be the check, as `is_empty(reply)` is.
    if (value.failure.missing) flow.store.proveOne(value.failure.missing.present);
  }
  if (flow.reachable) flow.store.epoch++;
  return unknownValues(node);
}

function mayFollow(flow: Flow, node: FunctionDeclaration): boolean {
  if (flow.frame.depth >= MAX_CALL_DEPTH) return false;
  for (let frame: Frame | undefined = flow.frame; frame; frame = frame.caller) {
    if (frame.node !== node) continue;
    frame.block.isRecursive = true;
    return false;
  }
  const record = flow.functions.get(node);
  if (!record || record.runs++ < FREE_RUNS) return true;
  flow.callBudget -= node.range[1] - node.range[0];
  return flow.callBudget >= 0;
}

/** Runs a function's body on these arguments. The caller merges or undoes what it changed. */
export function enter(
  flow: Flow,
  closure: Closure,
  args: Values,
  purpose: Pick<Frame, 'call' | 'exits' | 'replies'>,
): void {
  const { node, captured, maker } = closure;
  const { parameters, upvalues } = flow.bindings.functions.get(node) as FunctionScope;
  const caller = flow.frame;
  const varargs = listOf(args.list.slice(parameters.length), args.rest, args);
  varargs.source = undefined;
  const mark = flow.store.mark();
  const outer = flow.block;
  flow.block = newBlock('call', node, purpose.call && outer);
  const frame = newFrame(node, caller, varargs, mark, flow.block, purpose);
  // After the function that made a closure has returned, another call may have reused the cells of its upvalues.
  const displaced = maker.running
    ? undefined
    : upvalues.map((variable) => {
        const { cell } = variable;
        const { value } = cell;
        cell.value = captured.get(variable) ?? (value.callee.closure ? value : UNKNOWN);
        return { cell, value };
      });
  for (let at = 0; at < parameters.length; at++) declare(flow, parameters[at], valueAt(args, at));
  const record = flow.functions.get(node);
  if (record && !flow.isFirstPass) record.checked = true;
  flow.frame = frame;
  runBlock(flow, node.body);
  if (flow.reachable) frame.exits?.push({ values: NO_VALUES, changes: flow.store.changesSince(mark) });
  closeBlock(flow);
  flow.block = outer;
  frame.running = false;
  flow.frame = caller;
  flow.store.undo(mark);
  if (displaced) for (const { cell, value } of displaced) cell.value = value;
}

function follow(flow: Flow, node: Call, closure: Closure, args: Values): Values {
  const exits: Required<Frame>['exits'] = [];
  enter(flow, closure, args, { call: node, exits, replies: false });
  flow.reachable = exits.length > 0;
  if (exits.length === 0) return unknownValues(node);
  flow.store.merge(exits.map(({ changes }) => changes));
  return results(node, exits);
}

/** What a call gives, over all the ways out of its function. */
function results(node: Call, exits: Required<Frame>['exits']): Values {
  let count = 0;
  for (let at = 0; at < exits.length; at++) count = Math.max(count, exits[at].values.list.length);
  const result = listOf([]);
  result.source = 'function';
  for (let at = 0; at < count; at++) result.list.push({ node, value: NEVER });
  for (const { values, changes } of exits) {
    const facts = count > 0 && exits.length > 1 ? provenBy(changes) : [];
    for (let at = 0; at < count; at++)
      result.list[at].value = join(result.list[at].value, proving(valueAt(values, at), facts));
    if (values.rest) result.rest = { node, value: exits.length > 1 ? UNKNOWN : values.rest.value };
    result.mayBeShorter ||= values.mayBeShorter || values.list.length < count;
  }
  return result;
}
