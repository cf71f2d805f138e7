import { type Bytes, toText as decodeUtf8, toBytes } from '../core/bytes';
import { cached } from '../core/cached';
import { API } from '../core/lua/api';
import type { Call } from '../core/lua/syntax-tree';
import { typedValue } from './api-values';
import { newBlock } from './blocks';
import { callValue } from './calls';
import { callRedis } from './commands';
import { another, derive } from './derivation';
import { valueAt } from './expressions';
import { closeBlock, type Flow, isRecording, noteError, noteOperation, single, unknownValues } from './flow';
import { asNumber, length } from './operators';
import { register } from './registration';
import { changeCase, extreme, format, power, round, toNumber, toText } from './scalar-library';
import { NO_CHANGES } from './store';
import { insert, iterate, nextEntry, reorder, unpack } from './table-library';
import { contentsOf, fieldCell, markEscaped, newTable, tableValue } from './tables';
import {
  ANY,
  constant,
  constantOf,
  copy,
  FALSE,
  FALSY,
  isOnly,
  listOf,
  NIL_VALUE,
  newCell,
  newFact,
  newFunction,
  newNumber,
  type Operand,
  ofKinds,
  STRING,
  TRUE,
  UNKNOWN,
  type Value,
  type Values,
  withFailure,
  withProofs,
} from './value';
import { failureOf } from './value-facts';

/** What one of the sandbox's functions does. With no result, its signature says what it returns. */
export type Model = (flow: Flow, node: Call, args: Values, api: string) => Values | Value | undefined;

/** Longer JSON is not read, and longer lists not joined, as a function may be followed many times. */
const MAX_JSON_LENGTH = 4096;
const MAX_JOINED = 16;
/** These take any value, so nothing is wrong with giving them `false`. */
const TAKES_ANYTHING = /^(tonumber|tostring|cjson\.encode)$/;

const typeOf: Model = (_flow, _node, { list: [operand] }) => {
  const pcallResult = operand?.value.failure.pcallResult;
  if (pcallResult) pcallResult.checked = true;
  return withProofs(ofKinds(STRING), { typeOf: operand });
};

const protectedCall: Model = (flow, node, args, api) => {
  const callee = valueAt(args, 0);
  const { api: calledApi } = callee.callee;
  const { store, reachable } = flow;
  const succeeded = newFact();
  const ok: Operand = { node, value: withProofs(ofKinds(TRUE | FALSE), { ifTrue: [succeeded] }) };
  // Guarding a library function, as in `pcall(cjson.decode, text)`, is the check that it needs.
  if (calledApi === 'cjson.decode' && api === 'pcall')
    return listOf([ok, { node, value: decoded(node, calledApi, valueAt(args, 1)) }]);
  if (calledApi && !calledApi.startsWith('redis.')) return unknownValues(node, [ok]);
  const mark = store.mark();
  const passed = api === 'pcall' ? listOf(args.list.slice(1), args.rest, args) : listOf([]);
  flow.block = newBlock('protected', node, flow.block);
  const results = callValue(flow, node, callee, passed);
  flow.reachable = reachable;
  closeBlock(flow);
  const changes = store.changesSince(mark);
  store.undo(mark);
  store.merge([changes, NO_CHANGES]);
  // What the function assigned before an error is not among its changes.
  if (!calledApi) store.epoch++;
  const result = {
    node,
    value: withFailure(ofKinds(ANY), failureOf(undefined, undefined, { fact: succeeded, value: valueAt(results, 0) })),
  };
  return unknownValues(node, [ok, result]);
};

const wrapReply: Model = (flow, _node, args, api) => {
  const table = newTable(flow.store.epoch);
  table.fields.set(api === 'redis.error_reply' ? 'err' : 'ok', newCell(ofKinds(STRING), flow.store.epoch));
  return isOnly(valueAt(args, 0), FALSY) ? UNKNOWN : tableValue(table);
};

const encode: Model = (flow, _node, { list: [operand] }, api) => {
  const pcallResult = operand?.value.failure.pcallResult;
  if (pcallResult) pcallResult.checked = true;
  if (operand && isRecording(flow))
    flow.uses.encoded.push({ node: operand.node, api, contents: contentsOf(flow, operand.value) });
  return undefined;
};

function decoded(node: Call, api: string, text: Value): Value {
  const isJson = api === 'cjson.decode' && constantOf(text) === undefined;
  return derive(ofKinds(ANY, { kind: 'decoded', node, isJson }), api, [text], node);
}

const decode: Model = (flow, node, args, api) => {
  const value = decoded(node, api, valueAt(args, 0));
  if (api !== 'cjson.decode') return listOf([], { node, value });
  const names = jsonFieldNames(constantOf(valueAt(args, 0)));
  if (names.length === 0) return value;
  const table = newTable(flow.store.epoch);
  for (const name of names) table.fields.set(name, newCell(another(value), flow.store.epoch));
  return tableValue(table);
};

/** The keys of a JSON object that is written out. */
function jsonFieldNames(json: Bytes | number | undefined): Bytes[] {
  if (typeof json !== 'string' || json.length > MAX_JSON_LENGTH || !/^\s*\{/.test(json)) return [];
  try {
    return Object.keys(JSON.parse(decodeUtf8(json))).map(toBytes);
  } catch {
    return [];
  }
}

const change: Model = (flow, node, { list }, api) => {
  const library = list[0]?.value.callee.api;
  if (library && isRecording(flow)) flow.uses.libraryWrite.push({ node, library });
  for (const { value } of list) markEscaped(flow, value);
  return api === 'setmetatable' ? list[0]?.value : UNKNOWN;
};

const stop: Model = (flow, node) => {
  noteError(flow, node);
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
      'math.random': (_flow, _node, { list, rest }) => newNumber({ fraction: list.length === 0 && !rest }),
      'string.upper string.lower': changeCase,
      'string.format': format,
      'string.gmatch string.gfind': (_flow, node) => newFunction({ iteration: { next: () => [capture(node)] } }),
      'cjson.encode': encode,
      'cjson.decode cmsgpack.unpack': decode,
    } satisfies Record<string, Model>).flatMap(([names, model]) =>
      names.split(' ').map((name) => [name, model] as const),
    ),
  );
  return models.get(api);
}
let models: Map<string, Model> | undefined;

const encodeItems: Model = (flow, node, args, api) => {
  const { failure, tables } = valueAt(args, 0);
  if (!failure.pcallResult) encode(flow, node, args, api);
  const table = tables?.length === 1 && args.list.length <= 2 && !args.rest ? tables[0] : undefined;
  if (table?.length === undefined || table.writes > 0 || table.appended.value.kinds !== 0) return undefined;
  if (table.length > MAX_JOINED) return undefined;
  const separator = args.list[1]?.value ?? constant('');
  const parts = Array.from({ length: table.length }, (_, at) => [
    separator,
    fieldCell(flow, table, at + 1, node).value,
  ]);
  return derive(ofKinds(STRING, { kind: 'computed', node }), '..', parts.flat().slice(1), node);
};

/** A pattern's capture is a string, or a position. */
function capture(node: Call): Value {
  return ofKinds(ANY, { kind: 'computed', node });
}

const NEEDS_ITS_ARGUMENTS =
  /^(math|bit|string)\.|^(cjson\.decode|cmsgpack\.unpack|redis\.sha1hex|redis\.(error|status)_reply)$/;
const NEEDS_A_TABLE = /^(i?pairs|next|unpack|table\.(concat|insert|remove|sort))$/;
const PURE = /^(to(number|string)|(string|bit)\..*|math\.(?!random).*|redis\.sha1hex)$/;
const VARIABLE_RESULTS =
  /^(select|string\.(find|match|byte)|(struct|cmsgpack)\.unpack.*|coroutine\..*|load(string)?|assert)$/;

/** How a call of one of the sandbox's functions is followed. */
interface Treatment {
  model?: Model;
  /** How many arguments it operates on, and whether it fails where one is missing. */
  operands: number;
  isStrict: boolean;
  /** Its result depends only on its arguments. */
  isPure: boolean;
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
  return { model: modelOf(api), operands, isStrict, isPure: PURE.test(api), types };
}

export function callApi(flow: Flow, node: Call, api: string, args: Values): Values {
  if (api === 'redis.call' || api === 'redis.pcall') return single(node, callRedis(flow, node, args, api));
  const { list } = args;
  const { model, operands, isStrict, isPure, types } = cached(treatments, api, () => treatmentOf(api));
  const readsAllItems = !model || model === encode || model === encodeItems;
  let takesCallback = false;
  for (let at = 0; at < list.length; at++) {
    const { failure, tables, callee } = list[at].value;
    if (failure.pcallResult && at === 0 && api === 'cjson.encode') failure.pcallResult.checked = true;
    if (at < operands) noteOperation(flow, list[at], api, isStrict);
    if (tables && readsAllItems) for (const table of tables) flow.ranged.add(table);
    if (callee.closure) takesCallback = model !== register && model !== protectedCall;
  }
  // A callback runs unseen, as does a coroutine.
  if (takesCallback || (!model && api.startsWith('coroutine.'))) flow.store.epoch++;
  if (isRecording(flow))
    flow.uses.apiCall.push({ node, api, args, block: flow.block, order: flow.uses.command.length });
  const result = model?.(flow, node, args, api) ?? resultsBySignature(node, api, types);
  const values = 'list' in result ? result : single(node, result);
  const [first] = values.list;
  // Each reading of the clock is a value of its own.
  if (api === 'os.clock') derive(first.value, api, [UNKNOWN], node);
  if (isPure && first && !args.rest && !first.value.derivation) {
    const isUnchanged = first.value.id === list[0]?.value.id;
    if (!isUnchanged)
      first.value = derive(
        copy(first.value),
        api,
        list.map(({ value }) => value),
        node,
      );
  }
  return values;
}

function resultsBySignature(node: Call, api: string, types: string[] | undefined): Values {
  if (api === 'string.match') return listOf([{ node, value: capture(node) }], { node, value: capture(node) });
  return types ? listOf(types.map((type) => ({ node, value: typedValue(type, api, node) }))) : unknownValues(node);
}
