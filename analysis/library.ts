import { type Bytes, toText as decodeUtf8, toBytes } from '../core/bytes';
import { cached } from '../core/cached';
import { API } from '../core/lua/api';
import type { Call } from '../core/lua/syntax-tree';
import { typedValue } from './api-values';
import { callValue } from './calls';
import { callRedis } from './commands';
import { valueAt } from './expressions';
import { type Flow, isRecording, operate, single, unknownValues } from './flow';
import { asNumber, length } from './operators';
import { register } from './registration';
import { NO_CHANGES } from './store';
import { insert, iterate, nextEntry, reorder, unpack } from './table-library';
import { contentsOf, newTable, release, tableValue } from './tables';
import {
  ANY,
  BOOLEAN,
  constant,
  constantOf,
  FALSY,
  FUNCTION,
  factsIfTrue,
  isOnly,
  isUsually,
  listOf,
  NIL,
  NIL_VALUE,
  NUMBER,
  newCell,
  newFact,
  newValue,
  numberConstant,
  type Operand,
  ofKinds,
  STRING,
  UNKNOWN,
  type Value,
  type Values,
  vary,
} from './value';

/** What one of the sandbox's functions does. With no result, its signature says what it returns. */
export type Model = (flow: Flow, node: Call, args: Values, api: string) => Values | Value | undefined;

/** Longer JSON is not read, as a function may be followed many times. */
const MAX_DECODED = 4096;
/** These take any value, so nothing is wrong with giving them `false`. */
const TAKES_ANYTHING = /^(tonumber|tostring|cjson\.encode)$/;

const toNumber: Model = (_flow, _node, args) => {
  const value = valueAt(args, 0);
  if (value.kinds === NUMBER) return value;
  const text = constantOf(value);
  if (value.numeric && text !== undefined && args.list.length === 1) return constant(Number(text));
  if (isUsually(value, NUMBER)) return vary(value, { kinds: NUMBER | NIL });
  const number = asNumber(value);
  number.kinds |= NIL;
  number.convertedFrom = value.origin;
  number.missing = value.missing;
  number.ifTrue = factsIfTrue(value);
  return number;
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
  if (callee.api && !callee.api.startsWith('redis.')) return unknownValues(node, [ok]);
  const mark = store.mark();
  const passed = api === 'pcall' ? listOf(args.list.slice(1), args.rest, args) : listOf([]);
  const results = callValue(flow, node, callee, passed);
  const changes = store.changesSince(mark);
  store.undo(mark);
  store.merge([changes, NO_CHANGES]);
  // What the function assigned before an error is not among its changes.
  if (!callee.api) store.epoch++;
  flow.reachable = reachable;
  const result = { node, value: newValue({ kinds: ANY, pending: { fact: succeeded, value: valueAt(results, 0) } }) };
  return unknownValues(node, [ok, result]);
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

const decode: Model = (flow, node, args, api) => {
  const value = ofKinds(ANY, { kind: 'decoded', node });
  if (api !== 'cjson.decode') return listOf([], { node, value });
  const names = jsonFieldNames(constantOf(valueAt(args, 0)));
  if (names.length === 0) return value;
  const table = newTable(flow.store.epoch);
  for (const name of names) table.fields.set(name, newCell(value, flow.store.epoch));
  return tableValue(table);
};

/** The keys of a JSON object that is written out. */
function jsonFieldNames(json: Bytes | number | undefined): Bytes[] {
  if (typeof json !== 'string' || json.length > MAX_DECODED || !/^\s*\{/.test(json)) return [];
  try {
    return Object.keys(JSON.parse(decodeUtf8(json))).map(toBytes);
  } catch {
    return [];
  }
}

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
  return ofKinds(ANY, { kind: 'computed', node });
}

const NEEDS_ITS_ARGUMENTS =
  /^(math|bit|string)\.|^(cjson\.decode|cmsgpack\.unpack|redis\.sha1hex|redis\.(error|status)_reply)$/;
const NEEDS_A_TABLE = /^(i?pairs|next|unpack|table\.(concat|insert|remove|sort))$/;
const VARIABLE_RESULTS =
  /^(select|string\.(find|match|byte)|(struct|cmsgpack)\.unpack.*|coroutine\..*|load(string)?|assert)$/;

/** How a call of one of the sandbox's functions is followed. */
interface Treatment {
  model?: Model;
  /** How many arguments it operates on, and whether it fails where one is missing. */
  operands: number;
  isStrict: boolean;
  /** The types that it returns, unless their number varies. */
  types?: string[];
}

const treatments = new Map<string, Treatment>();

function treatmentOf(api: string): Treatment {
  const isStrict = !TAKES_ANYTHING.test(api);
  let operands = NEEDS_A_TABLE.test(api) || !isStrict ? 1 : 0;
  // Later arguments of the string functions are mostly optional.
  if (NEEDS_ITS_ARGUMENTS.test(api)) operands = api.startsWith('string.') ? 1 : Number.POSITIVE_INFINITY;
  const types = VARIABLE_RESULTS.test(api) ? undefined : (API.get(api)?.type ?? 'any').split(', ').filter(Boolean);
  return { model: modelOf(api), operands, isStrict, types };
}

export function callApi(flow: Flow, node: Call, api: string, args: Values): Values {
  if (api === 'redis.call' || api === 'redis.pcall') return single(node, callRedis(flow, node, args, api));
  const { list } = args;
  const { model, operands, isStrict, types } = cached(treatments, api, () => treatmentOf(api));
  const readsAllItems = !model || model === encode || model === encodeItems;
  let takesCallback = false;
  for (let at = 0; at < list.length; at++) {
    const { attempt, tables, closure } = list[at].value;
    if (attempt && at === 0 && api === 'cjson.encode') attempt.checked = true;
    if (at < operands) operate(flow, list[at], api, isStrict);
    if (tables && readsAllItems) for (const table of tables) flow.ranged.add(table);
    if (closure) takesCallback = model !== register && model !== protectedCall;
  }
  // A callback runs unseen, as does a coroutine.
  if (takesCallback || (!model && api.startsWith('coroutine.'))) flow.store.epoch++;
  const result = model?.(flow, node, args, api);
  if (result) return 'list' in result ? result : single(node, result);
  if (api === 'string.match') return listOf([{ node, value: capture(node) }], { node, value: capture(node) });
  return types ? listOf(types.map((type) => ({ node, value: typedValue(type, api, node) }))) : unknownValues(node);
}
