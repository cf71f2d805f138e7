import type { Bytes } from '../core/bytes';
import type { Call } from '../core/lua/syntax-tree';
import { enter } from './calls';
import { valueAt } from './expressions';
import { type Flow, isRecording, unknownValues } from './flow';
import { contentsOf, inputTable, readField, tableValue } from './tables';
import type { Phase } from './uses';
import { type Closure, constant, constantOf, NIL_VALUE, UNKNOWN, type Value, type Values } from './value';

/** `redis.register_function`, in either form. */
export function register(flow: Flow, node: Call, args: Values): Value {
  if (!isRecording(flow)) return NIL_VALUE;
  const [first = { node, value: UNKNOWN }] = args.list;
  const table = first.value.tables?.[0];
  if (!table) {
    flow.uses.registration.push({ node, name: first, callback: valueAt(args, 1), flags: [] });
    return NIL_VALUE;
  }
  const field = (name: string): Value => readField(flow, table, { node, value: constant(name) }, node).value;
  const flags = contentsOf(flow, field('flags'))[0].entries.map(({ contents }) => contents.value);
  flow.uses.registration.push({
    node,
    name: { node, value: field('function_name') },
    callback: field('callback'),
    flags,
  });
  return NIL_VALUE;
}

function runAlone(flow: Flow, closure: Closure, args: Values, phase: Phase): void {
  flow.store.epoch++;
  flow.reachable = true;
  flow.phase = phase;
  enter(flow, closure, args, { replies: phase === 'callback' });
}

/** Runs each registered function, or the one of this name, as FCALL would. */
export function runCallbacks(flow: Flow, only?: Bytes): void {
  const done = new Set<string>();
  for (const registration of [...flow.uses.registration]) {
    const { callback, flags, node, name } = registration;
    if (!callback.callee.closure || (only !== undefined && constantOf(name.value) !== only)) continue;
    flow.readOnly = flags.some((flag) => constantOf(flag) === 'no-writes');
    const { range } = callback.callee.closure.node;
    const kind = `${range} ${flow.readOnly}`;
    if (done.has(kind)) flow.callBudget -= range[1] - range[0];
    if (done.has(kind) && flow.callBudget < 0) continue;
    done.add(kind);
    registration.keys = inputTable('keys', node);
    registration.args = inputTable('argv', node);
    flow.protocol.value = constant(2);
    const list = [registration.keys, registration.args].map((table) => ({ node, value: tableValue(table) }));
    runAlone(flow, callback.callee.closure, { list }, 'callback');
  }
}

/** Runs the functions that no call was followed into, with arguments that are not known. */
export function runUncalled(flow: Flow): void {
  flow.readOnly = false;
  flow.protocol.value = flow.bytes.includes('setresp') ? UNKNOWN : constant(2);
  for (const { closure, checked } of flow.functions.values()) {
    if (!checked) runAlone(flow, closure, unknownValues(closure.node), 'uncalled');
  }
}
