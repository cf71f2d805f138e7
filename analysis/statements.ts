import type {
  AssignmentStatement,
  Expression,
  IfStatement,
  LocalStatement,
  ReturnStatement,
  Statement,
} from 'luaparse';
import { isCall } from '../core/lua/syntax-tree';
import type { Variable } from './bindings';
import { jumpOut, newBlock } from './blocks';
import { evaluateCall, makeClosure } from './calls';
import { test } from './conditions';
import { evaluate, evaluateKey, evaluateList, unpackedInputs, valueAt } from './expressions';
import {
  closeBlock,
  declare,
  type Flow,
  isRecording,
  named,
  noteError,
  noteOperation,
  noteValue,
  placeOf,
} from './flow';
import { breakLoop, runLoop } from './loops';
import { NOTHING, type TestSides } from './narrowing';
import type { Changes } from './store';
import { contentsOf, markEscaped, writeField } from './tables';
import { NIL, TABLE, type Table, type Value } from './value';

const ALWAYS: TestSides = { yes: NOTHING, no: undefined };

export function runBlock(flow: Flow, body: Statement[]): void {
  for (let at = 0; at < body.length; at++) run(flow, body[at]);
}

function run(flow: Flow, node: Statement): void {
  switch (node.type) {
    case 'LocalStatement':
    case 'AssignmentStatement':
      runAssignment(flow, node);
      break;
    case 'CallStatement': {
      const { pcallResult } = valueAt(evaluateCall(flow, node.expression, true), 0).failure;
      if (pcallResult && !pcallResult.checked && isRecording(flow)) {
        flow.uses.lostPcall.push({ node: node.expression, pcallResult, how: 'dropped' });
      }
      break;
    }
    case 'FunctionDeclaration': {
      const value = makeClosure(flow, node);
      const target = node.identifier as Expression;
      const variable = target.type === 'Identifier' && target.binding;
      if (variable) value.callee.closure?.captured.set(variable, value);
      if (variable && node.isLocal) declare(flow, variable, value);
      else assign(flow, target, value);
      break;
    }
    case 'IfStatement':
      runIf(flow, node);
      break;
    case 'DoStatement':
      runBlock(flow, node.body);
      break;
    case 'ReturnStatement':
      runReturn(flow, node);
      break;
    case 'BreakStatement':
      breakLoop(flow);
      break;
    case 'WhileStatement':
    case 'RepeatStatement':
    case 'ForNumericStatement':
    case 'ForGenericStatement':
      runLoop(flow, node);
      break;
  }
}

function runAssignment(flow: Flow, node: LocalStatement | AssignmentStatement): void {
  const { variables, init } = node;
  const all = evaluateList(flow, init, variables.length > init.length);
  const values = (all.source === 'unpack' && unpackedInputs(flow, init, variables.length)) || all;
  const hasSpareNames = init.length > 0 && variables.length > values.list.length && !values.rest;
  const pcallResult = hasSpareNames && valueAt(values, init.length - 1).failure.pcallResult;
  if (pcallResult && isCall(init[init.length - 1]) && isRecording(flow)) {
    flow.uses.lostPcall.push({ node, pcallResult, how: 'paired' });
    pcallResult.checked = true;
  }
  for (let at = 0; at < variables.length; at++) {
    const target = variables[at];
    const value = valueAt(values, at);
    const variable = target.type === 'Identifier' ? target.binding : undefined;
    if (node.type === 'LocalStatement') declare(flow, variable as Variable, value);
    else assign(flow, target, value);
    const unchecked = value.failure.pcallResult;
    if (unchecked?.checked !== false) continue;
    const isIgnored = variable?.reads.length === 0 && !variable.name.startsWith('_');
    if (isIgnored && init[at] && isCall(init[at]) && isRecording(flow)) {
      flow.uses.lostPcall.push({ node: init[at], pcallResult: unchecked, how: 'dropped' });
    }
  }
}

function assign(flow: Flow, target: Expression, value: Value): void {
  noteValue(flow, target, value);
  if (target.type === 'Identifier') {
    const variable = target.binding;
    if (variable) flow.store.set(variable.cell, named(flow, variable, value));
    else markEscaped(flow, value);
  } else if (target.type === 'MemberExpression' || target.type === 'IndexExpression') {
    const base = evaluate(flow, target.base);
    const key = evaluateKey(flow, target);
    const { tables = [] } = base.value;
    const { api } = base.value.callee;
    if (api && isRecording(flow)) flow.uses.libraryWrite.push({ node: target, library: api });
    noteOperation(flow, base, 'indexing');
    if (tables.length === 1) writeField(flow, tables[0], key, value);
    else {
      flow.unknownWrites++;
      markEscaped(flow, base.value);
      markEscaped(flow, value);
    }
  }
}

function runIf(flow: Flow, node: IfStatement): void {
  const { clauses } = node;
  let condition: Expression | undefined;
  const { store } = flow;
  const start = store.mark();
  const paths: Changes[] = [];
  let fallsThrough = flow.reachable;
  for (let at = 0; at < clauses.length; at++) {
    const clause = clauses[at];
    flow.reachable = fallsThrough;
    if (clause.type !== 'ElseClause') condition = clause.condition;
    // Only the first condition is always tested.
    if (at > 0) flow.block = newBlock('test', node, flow.block);
    const { yes, no } = clause.type === 'ElseClause' ? ALWAYS : test(flow, clause.condition, clause.condition, true);
    if (at > 0) closeBlock(flow);
    flow.block = newBlock('branch', node, flow.block, condition);
    fallsThrough = flow.reachable && no !== undefined;
    const mark = store.mark();
    flow.reachable &&= yes !== undefined;
    store.apply(yes);
    runBlock(flow, clause.body);
    closeBlock(flow);
    if (flow.reachable) paths.push(store.changesSince(start));
    store.undo(mark);
    store.apply(no);
  }
  flow.reachable = fallsThrough || paths.length > 0;
  if (paths.length === 0) return;
  if (fallsThrough) paths.push(store.changesSince(start));
  store.undo(start);
  store.merge(paths);
}

function runReturn(flow: Flow, node: ReturnStatement): void {
  const { frame } = flow;
  const values = evaluateList(flow, node.arguments);
  if (frame.replies && node.arguments.length > 0 && isRecording(flow)) {
    const value = valueAt(values, 0);
    for (const table of value.tables ?? []) flow.ranged.add(table);
    flow.uses.result.push({ node, values, contents: contentsOf(flow, value) });
    if (value.kinds === TABLE && value.tables?.every(isErrorReply)) noteError(flow, node);
  }
  if (isRecording(flow)) jumpOut(placeOf(flow), frame.block);
  if (flow.reachable) frame.exits?.push({ values, changes: flow.store.changesSince(frame.mark) });
  flow.reachable = false;
}

function isErrorReply({ source, fields }: Table): boolean {
  return !source && ((fields.get('err')?.value.kinds ?? NIL) & ~NIL) !== 0;
}
