// The keys and arguments of a call on a client's script object.
import { bodyOf, type Call, callOf, parametersOf, referenceOf, resultOf } from '../syntax/expressions';
import type { SyntaxNode } from '../syntax/tree';
import type { InputList, Passed } from './call';
import { type Client, formsOf } from './clients';
import { bind, countedInputs, inputsOf, passedBy, splitAt, UNKNOWN_INPUTS } from './forms';
import type { Held } from './trace';
import { bare, spreadList, unconverted, type Values } from './values';

/** ioredis takes a callback after a script's arguments. */
export function withoutCallback({ args }: Call): Call['args'] {
  const last = args.at(-1)?.value;
  const isCallback = last && (last.role === 'function' || /^(?:cb|callback|done|next)$/.test(last.text));
  return isCallback ? args.slice(0, -1) : args;
}

/** What node-redis sends for a call, where the definition's function only passes values on. */
function transformed(func: SyntaxNode, given: SyntaxNode[], values: Values): InputList {
  if (func.role !== 'function' || given.some(spreadList)) return UNKNOWN_INPUTS;
  const parameters = parametersOf(func);
  const result = resultOf(func);
  const returned = result && values.items(result);
  const parser = returned ? undefined : parameters.shift();
  const pushes = (returned ? [] : (bodyOf(func)?.operands ?? [])).map((statement) =>
    callOf(statement.operands[0] ?? statement),
  );
  const unknownAt = pushes.findIndex(
    (push) => push?.owner?.text !== parser || !/^push(?:Key)?$/.test(push?.name ?? ''),
  );
  const sent = returned ?? pushes.slice(0, unknownAt < 0 ? undefined : unknownAt).flatMap((push) => push?.args ?? []);
  const list: InputList = { items: [], isOpen: unknownAt >= 0 || (!returned && pushes.length === 0) };
  for (const { value } of sent) {
    const inner = unconverted(value);
    const at = inner.role === 'name' ? parameters.indexOf(inner.text) : -1;
    if (spreadList(value)) return { ...list, isOpen: true };
    // A parameter that is left out may have a default.
    if (at >= given.length) return { ...list, isOpen: /[=?]/.test(func.field('parameters')?.text ?? '') };
    list.items.push(values.input(at < 0 ? value : given[at], false));
  }
  return list;
}

/** `method` is empty where the object is called itself. */
export function passedToObject(
  held: Held,
  client: Client,
  method: string,
  call: Call,
  values: Values,
): Passed | undefined {
  const args = withoutCallback(call);
  const [bound] = formsOf(client.runs, method).flatMap((form) => bind(form, args, values) ?? []);
  if (formsOf(client.runs, method).length === 0) return undefined;
  if (!bound) {
    const isWrong = client.name === 'redis-py' && !args.some(({ value }) => spreadList(value));
    const message =
      "This is another client's way to call a script. A script object of redis-py takes `keys=[...], args=[...]`.";
    return { ...splitAt(UNKNOWN_INPUTS, undefined), wrongForm: isWrong ? { message } : undefined };
  }
  const all = bound.get('...all');
  if (!all) return passedBy(bound, client, values, held.script.parameters);
  const value = held.count && values.integer(held.count);
  const count = value === undefined ? undefined : { value, isDefined: true };
  if (client.name === 'node-redis')
    return splitAt(held.transform ? transformed(held.transform, all, values) : UNKNOWN_INPUTS, count);
  // With no count in the definition, or a negative one in redigo's, the call starts with it.
  if (held.count && !(count && count.value < 0)) return splitAt(inputsOf(all, client.spreads, values), count);
  const [first] = all;
  if (first && !(bare(first).role === 'string' && values.integer(first) === undefined))
    return countedInputs(all, client, values);
  const message = `The script is defined with no key count, so ${client.name} needs one as the first argument of each call.`;
  return { ...splitAt(UNKNOWN_INPUTS, undefined), wrongForm: { message } };
}

/** Rust's `cmd("EVAL").arg(a).arg(b).query(...)`, as one call with all these arguments. */
export function commandChain(start: SyntaxNode, call: Call): Call | undefined {
  const args = [...call.args];
  for (let node = start; ; ) {
    const outer = node.parent?.role === 'member' ? node.parent.enclosing('call') : undefined;
    const next = outer && callOf(outer);
    if (!next) return undefined;
    if (next.name !== 'arg') return { ...call, args };
    args.push(...next.args);
    node = outer;
  }
}

/** Rust's `script.key(a).arg(b)`: the script, and what the chain adds. */
export function chainOf(last: SyntaxNode, values: Values): { subject: SyntaxNode; passed: Passed } {
  const given: Record<string, SyntaxNode[]> = { key: [], arg: [] };
  let subject = bare(last);
  for (let call = callOf(subject); call?.owner && /^(?:key|arg)$/.test(call.name); call = callOf(subject)) {
    given[call.name].unshift(...call.args.map(({ value }) => value));
    subject = bare(call.owner);
  }
  // An invocation in a variable may have got more elsewhere.
  const value = referenceOf(subject) && values.assigned(subject);
  const isBuilt = /^(?:key|arg|prepare_invoke)$/.test((value && callOf(bare(value))?.name) ?? '');
  if (value && isBuilt) return { subject: chainOf(value, values).subject, passed: splitAt(UNKNOWN_INPUTS, undefined) };
  return { subject, passed: { keys: inputsOf(given.key, 'any', values), args: inputsOf(given.arg, 'any', values) } };
}
