import type { Expression } from 'luaparse';
import { API } from '../../core/lua/api';
import type { Call } from '../../core/lua/syntax-tree';
import { callValue } from './calls';
import { callRedis } from './commands';
import { valueAt } from './expressions';
import { type Flow, isRecording, operate, single, unknownValues } from './flow';
import { asNumber, length } from './operators';
import { register } from './registration';
import { insert, iterate, nextEntry, reorder, unpack } from './table-library';
import { contentsOf, newTable, release, tableValue } from './tables';
import {
  ANY,
  BOOLEAN,
  constant,
  constantOf,
  FALSE,
  FALSY,
  FUNCTION,
  factsIfTrue,
  isOnly,
  isUsually,
  NIL,
  NIL_VALUE,
  NUMBER,
  newCell,
  newFact,
  newValue,
  numberConstant,
  type Operand,
  STRING,
  TABLE,
  TRUE,
  UNKNOWN,
  type Value,
  type Values,
  vary,
} from './value';

/** What one of the sandbox's functions does. With no result, its signature says what it returns. */
export type Model = (flow: Flow, node: Call, args: Values, api: string) => Values | Value | undefined;

const TYPE_KINDS: Record<string, number | undefined> = {
  string: STRING,
  number: NUMBER,
  integer: NUMBER,
  boolean: TRUE | FALSE,
  table: TABLE,
  function: FUNCTION,
};
const WITH_FRACTION = /^math\.(a?(sin|cos|tan)h?|atan2|deg|rad|exp|log(10)?|sqrt|pi)$|^os\.clock$/;
/** These take any value, so nothing is wrong with giving them `false`. */
const TAKES_ANYTHING = /^(tonumber|tostring|cjson\.encode)$/;

function typedValue(type: string, api: string, node: Expression): Value {
  const kind = TYPE_KINDS[type.replace('?', '')];
  if (!kind) return UNKNOWN;
  const origin = kind === STRING ? ({ kind: 'computed', node } as const) : undefined;
  return newValue({ kinds: type.endsWith('?') ? kind | NIL : kind, origin, fraction: WITH_FRACTION.test(api) });
}

/** Reads a global or a library's member. */
export function readApi(flow: Flow, node: Expression, name: string): Value {
  const entry = API.get(name);
  const isMember = name.includes('.');
  if (isRecording(flow) && (entry || isMember)) flow.uses.api.push({ node, name, phase: flow.phase });
  if (!entry) return UNKNOWN;
  if (entry.kind === 'value' && name !== '_G') return typedValue(entry.type, name, node);
  // Some servers lack it, so a test of it can go either way.
  const kinds = (entry.kind === 'function' ? FUNCTION : TABLE) | (isMember && entry.since ? NIL : 0);
  return newValue({ kinds, api: isMember ? name.replace(/^server\./, 'redis.') : name });
}

const toNumber: Model = (_flow, _node, args) => {
  const value = valueAt(args, 0);
  if (value.kinds === NUMBER) return value;
  const text = constantOf(value);
  if (value.numeric && text !== undefined && args.list.length === 1) return constant(Number(text));
  if (isUsually(value, NUMBER)) return vary(value, { kinds: NUMBER | NIL });
  return vary(asNumber(value), {
    kinds: NUMBER | NIL,
    convertedFrom: value.origin,
    missing: value.missing,
    ifTrue: factsIfTrue(value),
  });
};

const toText: Model = (_flow, node, args) => {
  const value = valueAt(args, 0);
  if (isUsually(value, STRING)) return newValue({ kinds: STRING, origin: value.origin, numeric: value.numeric });
  return newValue({
    kinds: STRING,
    origin: isUsually(value, NUMBER) ? { kind: 'computed', node } : undefined,
    numeric: isUsually(value, NUMBER),
  });
};

const typeOf: Model = (_flow, _node, { list: [operand] }) => {
  if (operand?.value.attempt) operand.value.attempt.checked = true;
  return newValue({ kinds: STRING, typeOf: operand });
};

const protectedCall: Model = (flow, node, args, api) => {
  const callee = valueAt(args, 0);
  const { store, reachable } = flow;
  const succeeded = newFact();
  const ok: Operand = { node, value: vary(BOOLEAN, { ifTrue: [succeeded] }) };
  // Guarding a library function, as in `pcall(cjson.decode, text)`, is the check that it needs.
  if (callee.api && !callee.api.startsWith('redis.')) return { ...unknownValues(node), list: [ok] };
  const mark = store.mark();
  const results = callValue(flow, node, callee, api === 'pcall' ? { ...args, list: args.list.slice(1) } : { list: [] });
  const changes = store.changesSince(mark);
  store.undo(mark);
  store.merge([changes, new Map()]);
  // What the function assigned before an error is not among its changes.
  if (!callee.api) store.epoch++;
  flow.reachable = reachable;
  const result = { node, value: newValue({ kinds: ANY, pending: { fact: succeeded, value: valueAt(results, 0) } }) };
  return { ...unknownValues(node), list: [ok, result] };
};

const extreme: Model = (_flow, _node, { list }, api) => {
  const sizes = list.map(({ value }) => value.magnitude ?? 0);
  const magnitude = (api === 'math.max' ? Math.max : Math.min)(...sizes.slice(0, 8)) || undefined;
  const measure = api === 'math.min' ? list.find(({ value }) => value.measure)?.value.measure : undefined;
  return newValue({
    kinds: NUMBER,
    fraction: list.some(({ value }) => value.fraction),
    magnitude,
    measure: measure && { ...measure, bounded: [] },
  });
};

const round: Model = (_flow, _node, args, api) => {
  const value = valueAt(args, 0);
  const known = numberConstant(value);
  if (known !== undefined) return constant(api === 'math.floor' ? Math.floor(known) : Math.ceil(known));
  return newValue({ kinds: NUMBER, magnitude: value.magnitude });
};

const power: Model = (_flow, _node, args) => {
  const [base, exponent] = [0, 1].map((at) => numberConstant(valueAt(args, at)));
  if (base !== undefined && exponent !== undefined) return constant(base ** exponent);
  return newValue({ kinds: NUMBER, fraction: args.list.some(({ value }) => value.fraction) });
};

const changeCase: Model = (_flow, node, args, api) => {
  const text = constantOf(valueAt(args, 0));
  if (typeof text !== 'string' || /[\x80-\xff]/.test(text)) return undefined;
  return constant(api === 'string.upper' ? text.toUpperCase() : text.toLowerCase(), { kind: 'computed', node });
};

const format: Model = (flow, _node, { list: [template, ...values] }) => {
  const text = template && constantOf(template.value);
  const directives = typeof text === 'string' ? (text.replaceAll('%%', '').match(/%[^a-zA-Z%]*[a-zA-Z]/g) ?? []) : [];
  for (const [at, value] of values.entries()) operate(flow, value, directives[at] === '%s' ? '%s' : 'string.format');
  return undefined;
};

const wrapReply: Model = (flow, _node, args, api) => {
  const table = newTable(flow.store.epoch);
  table.fields.set(api === 'redis.error_reply' ? 'err' : 'ok', newCell(newValue({ kinds: STRING }), flow.store.epoch));
  return isOnly(valueAt(args, 0), FALSY) ? UNKNOWN : tableValue(table);
};

const encode: Model = (flow, _node, { list: [operand] }, api) => {
  if (operand?.value.attempt) operand.value.attempt.checked = true;
  if (operand && isRecording(flow))
    flow.uses.encoded.push({ node: operand.node, api, contents: contentsOf(flow, operand.value) });
  return undefined;
};

const decode: Model = (_flow, node, _args, api) => {
  const decoded = { node, value: newValue({ kinds: ANY, origin: { kind: 'decoded', node } }) };
  return api === 'cjson.decode' ? decoded.value : { list: [], rest: decoded };
};

const change: Model = (flow, node, { list }, api) => {
  const library = list[0]?.value.api;
  if (library && isRecording(flow)) flow.uses.libraryWrite.push({ node, library });
  for (const { value } of list) release(flow, value);
  return api === 'setmetatable' ? list[0]?.value : UNKNOWN;
};

const stop: Model = (flow, node) => {
  flow.reachable = false;
  return unknownValues(node);
};

const setProtocol: Model = (flow, _node, args) => {
  flow.store.set(flow.protocol, valueAt(args, 0));
  return NIL_VALUE;
};

/** A function, as the modules that these come from import this one. */
function modelOf(api: string): Model | undefined {
  models ??= new Map(
    Object.entries({
      'redis.setresp': setProtocol,
      'redis.register_function': register,
      'redis.error_reply redis.status_reply': wrapReply,
      tonumber: toNumber,
      tostring: toText,
      type: typeOf,
      error: stop,
      'pcall xpcall': protectedCall,
      'pairs ipairs': iterate,
      next: nextEntry,
      unpack,
      'rawset setmetatable': change,
      'table.insert': insert,
      'table.remove table.sort': reorder,
      'table.getn table.maxn': (flow, _node, { list }) => list[0] && length(flow, list[0]),
      'table.concat': encodeItems,
      'math.min math.max math.fmod math.mod': extreme,
      'math.floor math.ceil': round,
      'math.pow': power,
      'math.abs': (_flow, _node, args) => asNumber(valueAt(args, 0)),
      'math.random': (_flow, _node, { list, rest }) =>
        newValue({ kinds: NUMBER, fraction: list.length === 0 && !rest }),
      'string.upper string.lower': changeCase,
      'string.format': format,
      'string.gmatch string.gfind': (_flow, node) =>
        newValue({ kinds: FUNCTION, iteration: { next: () => [capture(node)] } }),
      'cjson.encode': encode,
      'cjson.decode cmsgpack.unpack': decode,
    } satisfies Record<string, Model>).flatMap(([names, model]) =>
      names.split(' ').map((name) => [name, model] as const),
    ),
  );
  return models.get(api);
}
let models: Map<string, Model> | undefined;

const encodeItems: Model = (flow, node, args, api) =>
  args.list[0]?.value.attempt ? undefined : encode(flow, node, args, api);

/** A pattern's capture is a string, or a position. */
function capture(node: Call): Value {
  return newValue({ kinds: ANY, origin: { kind: 'computed', node } });
}

const NEEDS_ITS_ARGUMENTS =
  /^(math|bit|string)\.|^(cjson\.decode|cmsgpack\.unpack|redis\.sha1hex|redis\.(error|status)_reply)$/;
const NEEDS_A_TABLE = /^(i?pairs|next|unpack|table\.(concat|insert|remove|sort))$/;
const VARIABLE_RESULTS =
  /^(select|string\.(find|match|byte)|(struct|cmsgpack)\.unpack.*|coroutine\..*|load(string)?|assert)$/;

export function callApi(flow: Flow, node: Call, api: string, args: Values): Values {
  if (api === 'redis.call' || api === 'redis.pcall') return single(node, callRedis(flow, node, args, api));
  const { list } = args;
  if (NEEDS_ITS_ARGUMENTS.test(api)) {
    // Later arguments of the string functions are mostly optional.
    for (const operand of api.startsWith('string.') ? list.slice(0, 1) : list) operate(flow, operand, api);
  } else if (list[0] && (NEEDS_A_TABLE.test(api) || TAKES_ANYTHING.test(api))) {
    if (api === 'cjson.encode' && list[0].value.attempt) list[0].value.attempt.checked = true;
    operate(flow, list[0], api, !TAKES_ANYTHING.test(api));
  }
  const model = modelOf(api);
  if (!model || model === encode || model === encodeItems) {
    for (const { value } of list) for (const table of value.tables ?? []) flow.ranged.add(table);
  }
  // A callback runs unseen, as does a coroutine.
  const takesCallback = model !== register && model !== protectedCall && list.some(({ value }) => value.closure);
  if (takesCallback || api.startsWith('coroutine.')) flow.store.epoch++;
  const result = model?.(flow, node, args, api);
  if (result) return 'list' in result ? result : single(node, result);
  if (api === 'string.match') return { list: [{ node, value: capture(node) }], rest: { node, value: capture(node) } };
  if (VARIABLE_RESULTS.test(api)) return unknownValues(node);
  const types = API.get(api)?.type ?? 'any';
  return { list: types ? types.split(', ').map((type) => ({ node, value: typedValue(type, api, node) })) : [] };
}
