import type { FunctionDeclaration } from 'luaparse';
import { API } from '../../core/lua/api';
import { type Call, callArguments } from '../../core/lua/syntax-tree';
import type { Variable } from './bind';
import { test } from './conditions';
import { evaluate, evaluateList, readIndex, valueAt } from './expressions';
import { cellOf, declare, type Flow, type Frame, note, readCell, unknownValues } from './flow';
import { join } from './join';
import { callApi } from './library';
import { runBlock } from './statements';
import { provenBy } from './store';
import { release } from './tables';
import {
  type Closure,
  FUNCTION,
  newValue,
  type Operand,
  proving,
  restrict,
  TRUTHY,
  UNKNOWN,
  type Value,
  type Values,
} from './value';

/** Each function is followed into this often. Further calls draw on the script's budget. */
const FREE_RUNS = 4;
/** Calls are followed this deep, which keeps the analysis within the stack. */
const MAX_CALL_DEPTH = 24;

export function makeClosure(flow: Flow, node: FunctionDeclaration): Value {
  const captured = new Map<Variable, Value>();
  for (const variable of flow.bindings.functions.get(node)?.upvalues ?? []) {
    if (variable.writes.length === 0) captured.set(variable, readCell(flow, cellOf(flow, variable), false));
  }
  const closure: Closure = { node, captured, maker: flow.frame };
  const known = flow.functions.get(node);
  if (known) known.closure = closure;
  else flow.functions.set(node, { closure, runs: 0, checked: false });
  return newValue({ kinds: FUNCTION, closure });
}

/** Whether the value may lead to a variable or table of the script's own, which a call could then change. */
function leadsToState(flow: Flow, { tables, closure }: Value): boolean {
  if (!closure) return tables?.some(({ source }) => !source) ?? false;
  if (closure.leadsToState === undefined) {
    closure.leadsToState = true;
    const isConstant = [...(flow.bindings.functions.get(closure.node)?.upvalues ?? [])].every(
      ({ writes }) => writes.length === 0,
    );
    closure.leadsToState =
      !isConstant ||
      [...closure.captured.values()].some((value) => value.closure !== closure && leadsToState(flow, value));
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
    note(flow, base, value);
    const args = evaluateList(flow, nodes);
    // A method with such a name, on a value that is not known, is the string library's.
    const api = `string.${base.identifier.name}`;
    const method =
      !self.value.tables && !value.closure && !value.api && API.has(api) ? newValue({ kinds: FUNCTION, api }) : value;
    return callValue(flow, node, method, { ...args, list: [self, ...args.list] });
  }
  const callee = evaluate(flow, base).value;
  if (callee.api !== 'assert' || nodes.length === 0) {
    const args = evaluateList(flow, nodes);
    // A rehearsal looks only for what a loop changes.
    const isIdle =
      isStatement &&
      flow.rehearsing &&
      (callee.api === 'redis.call' ||
        (callee.closure && !leadsToState(flow, callee) && !args.list.some(({ value }) => leadsToState(flow, value))));
    return isIdle ? { list: [] } : callValue(flow, node, callee, args);
  }
  const { operand, yes } = test(flow, nodes[0], nodes[0], true);
  const mark = flow.store.mark();
  evaluateList(flow, nodes.slice(1));
  flow.store.undo(mark);
  flow.store.apply(yes ?? []);
  flow.reachable &&= yes !== undefined;
  return { ...unknownValues(node), list: [{ node, value: restrict(operand.value, TRUTHY) }] };
}

export function callValue(flow: Flow, node: Call, { api, closure }: Value, args: Values): Values {
  if (api) return callApi(flow, node, api, args);
  if (closure && flow.reachable && mayFollow(flow, closure.node)) return follow(flow, node, closure, args);
  for (const { value } of args.list) release(flow, value);
  if (flow.reachable) flow.store.epoch++;
  return unknownValues(node);
}

function mayFollow(flow: Flow, node: FunctionDeclaration): boolean {
  if (flow.frame.depth >= MAX_CALL_DEPTH) return false;
  for (let frame: Frame | undefined = flow.frame; frame; frame = frame.caller) if (frame.node === node) return false;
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
  { call, exits, replies }: Pick<Frame, 'call' | 'exits' | 'replies'>,
): void {
  const { node, captured, maker } = closure;
  const { parameters = [], upvalues = [] } = flow.bindings.functions.get(node) ?? {};
  const caller = flow.frame;
  const varargs = {
    list: args.list.slice(parameters.length),
    rest: args.rest,
    ragged: args.ragged,
    mayBeEmpty: args.mayBeEmpty,
  };
  const mark = flow.store.mark();
  const frame: Frame = { node, running: true, caller, depth: caller.depth + 1, varargs, mark, call, exits, replies };
  // Once its maker has returned, the cells of a closure's upvalues may belong to another call.
  const displaced = (maker.running ? [] : [...upvalues]).map((variable) => {
    const cell = cellOf(flow, variable);
    const { value } = cell;
    cell.value = captured.get(variable) ?? (value.closure ? value : UNKNOWN);
    return [cell, value] as const;
  });
  for (let at = 0; at < parameters.length; at++) declare(flow, parameters[at], valueAt(args, at));
  const record = flow.functions.get(node);
  if (record && !flow.rehearsing) record.checked = true;
  flow.frame = frame;
  runBlock(flow, node.body);
  if (flow.reachable) frame.exits?.push({ values: { list: [] }, changes: flow.store.changesSince(mark) });
  frame.running = false;
  flow.frame = caller;
  flow.store.undo(mark);
  for (const [cell, value] of displaced) cell.value = value;
}

function follow(flow: Flow, node: Call, closure: Closure, args: Values): Values {
  const exits: Required<Frame>['exits'] = [];
  enter(flow, closure, args, { call: node, exits, replies: false });
  flow.reachable = exits.length > 0;
  if (exits.length === 0) return unknownValues(node);
  flow.store.merge(exits.map(({ changes }) => changes));
  const count = exits.reduce((most, { values }) => Math.max(most, values.list.length), 0);
  const facts = exits.map(({ changes }) => (exits.length > 1 ? provenBy(changes) : []));
  const list = Array.from({ length: count }, (_, at): Operand => {
    return { node, value: exits.map(({ values }, exit) => proving(valueAt(values, at), facts[exit])).reduce(join) };
  });
  const rests = exits.flatMap(({ values }) => (values.rest ? [values.rest.value] : []));
  return {
    list,
    rest: rests.length > 0 ? { node, value: exits.length > 1 ? UNKNOWN : rests[0] } : undefined,
    ragged: exits.some(({ values }) => values.ragged || values.list.length < count),
    source: 'function',
  };
}
