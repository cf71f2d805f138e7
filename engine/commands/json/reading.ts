import type { Bytes } from '../../../core/bytes';
import { isText } from '../../../core/bytes';
import { doubleReply } from '../../../core/double';
import { mapReply, type Reply, statusReply, toInteger } from '../../../core/reply';
import type { Connection } from '../../connection';
import { notImplemented, ReplyError, unlessRefused } from '../../errors';
import { Dict } from '../../keyspace/dict';
import { JsonArray } from '../../values/json/array';
import type { JsonDocument } from '../../values/json/document';
import { COMPACT, formatJson, type Spacing } from '../../values/json/format';
import { isArray, isInt64, isNumber, isObject, type Json, type JsonObject, typeName } from '../../values/json/tree';
import { estimateJsonBytes } from '../../values/memory-usage';
import type { Family, Handler } from '../handler';
import {
  findMatches,
  NO_SUCH_DOCUMENT,
  NO_SUCH_PATH,
  noSuchPathOr,
  optionalPath,
  pathArgument,
  readDocument,
  textArgument,
  wrongJsonType,
} from './access';
import { type Path, toPath } from './path';

export const WRONG_FORMAT = new ReplyError('ERR wrong reply format');
export const NO_FORMAT_IN_RESP2 = new ReplyError('ERR FORMAT argument is not supported on RESP2');

export function valuesAt(document: JsonDocument, path: Path, connection: Connection): Json[] {
  return findMatches(document, path, connection).map(({ value }) => value);
}

/** A legacy path's first value, or the list of all values. */
function resultAt(document: JsonDocument, path: Path, connection: Connection): Json {
  const values = valuesAt(document, path, connection);
  if (path.legacy && values.length === 0) throw NO_SUCH_PATH;
  return path.legacy ? values[0] : new JsonArray(values);
}

export function numberReply(value: bigint | number): Reply {
  return isInt64(value) ? toInteger(value) : doubleReply(Number(value));
}

/** FORMAT EXPAND gives a value as RESP3. EXPAND1 gives strings, arrays and objects as JSON text. */
export function expand(value: Json, format: Bytes, spacing: Spacing = COMPACT): Reply {
  if (isNumber(value)) return numberReply(value);
  if (typeof value === 'boolean') return { kind: 'boolean', value };
  if (value !== null && format === 'EXPAND1') return formatJson(value, spacing);
  if (isArray(value)) return value.items.map((item) => expand(item, format));
  return isObject(value) ? mapReply(value.keys.flatMap((name, at) => [name, expand(value.values[at], format)])) : value;
}

const get: Handler = (argv, connection) => {
  const paths: Path[] = [];
  const spacing = { ...COMPACT };
  let format = 'STRING';
  for (let at = 2; at < argv.length && isText(argv[at]); at++) {
    const option = argv[at].toLowerCase();
    if (option === 'format') {
      if (connection.resp === 2 && paths.length === 0) throw NO_FORMAT_IN_RESP2;
      format = textArgument(argv, ++at);
      if (!['STRING', 'EXPAND1', 'EXPAND'].includes(format)) throw WRONG_FORMAT;
    } else if (option === 'indent' || option === 'newline' || option === 'space') {
      spacing[option] = textArgument(argv, ++at);
    } else if (option !== 'noescape') {
      paths.push(toPath(argv[at]));
    }
  }
  if (paths.length === 0) paths.push(toPath());
  const document = readDocument(connection, argv[1]);
  if (!document) return null;
  const valuesOfValid = (path: Path): Json[] | undefined => unlessRefused(() => valuesAt(document, path, connection));
  if (connection.resp === 3 && format !== 'STRING') {
    return paths.map((path) => (valuesOfValid(path) ?? []).map((value) => expand(value, format, spacing)));
  }
  if (paths.length === 1) return formatJson(resultAt(document, paths[0], connection), spacing);
  const legacy = paths.every((path) => path.legacy);
  const byPath: JsonObject = new Dict();
  for (const path of paths) {
    const values = valuesOfValid(path);
    if (legacy && values?.length === 0) throw NO_SUCH_PATH;
    if (values) byPath.set(path.written, legacy ? values[0] : new JsonArray(values));
  }
  return formatJson(byPath, spacing);
};

const getMany: Handler = (argv, connection) => {
  const path = pathArgument(argv, argv.length - 1);
  const textOf = (key: Bytes): Bytes | undefined => {
    const document = readDocument(connection, key);
    return document && formatJson(resultAt(document, path, connection));
  };
  return argv.slice(1, -1).map((key) => unlessRefused(() => textOf(key)) ?? null);
};

/** A command that gives one fact about each value. Such commands differ in their replies for what is missing. */
interface Query {
  /** Gives nothing for a value of another type. */
  describe(value: Json): Reply | undefined;
  /** For a path that starts with `$`. With a legacy path, a missing key is nil. */
  noKey: ReplyError | null;
  /** For a legacy path. Where `noValue` is nil, so is a path that does not parse. */
  noValue: ReplyError | null;
  otherType?: ReplyError;
}

function query({ describe, noKey, noValue, otherType }: Query): Handler {
  const answer = (reply: Reply | ReplyError | undefined): Reply => {
    if (reply instanceof ReplyError) throw reply;
    return reply ?? null;
  };
  return (argv, connection) => {
    const path = optionalPath(argv[2]);
    const document = readDocument(connection, argv[1]);
    if (!document) return answer(path.legacy ? null : noKey);
    const find = (): Json[] => valuesAt(document, path, connection);
    if (!path.legacy) return find().map((value) => describe(value) ?? null);
    const first = (noValue ? find() : unlessRefused(find))?.[0];
    return answer(first === undefined ? noValue : (describe(first) ?? otherType));
  };
}

function toResp(value: Json): Reply {
  if (isNumber(value)) return numberReply(value);
  if (typeof value === 'boolean') return statusReply(`${value}`);
  if (isArray(value)) return [statusReply('['), ...value.items.map(toResp)];
  if (!isObject(value)) return value;
  return [statusReply('{'), ...value.keys.flatMap((name, at) => [name, toResp(value.values[at])])];
}

const type = query({ describe: typeName, noKey: null, noValue: null });
const memory = query({ describe: estimateJsonBytes, noKey: null, noValue: NO_SUCH_PATH });

const debug: Handler = (argv, connection) => {
  const subcommand = textArgument(argv, 1).toUpperCase();
  if (subcommand === 'HELP')
    return ['MEMORY <key> [path] - reports memory usage', 'HELP                - this message'];
  if (subcommand === 'DEFRAG_INFO') throw notImplemented('JSON.DEBUG DEFRAG_INFO');
  if (subcommand !== 'MEMORY') throw new ReplyError('ERR unknown subcommand - try `JSON.DEBUG HELP`');
  textArgument(argv, 2);
  return memory(argv.slice(1), connection) ?? (optionalPath(argv[3]).legacy ? 0 : []);
};

export const JSON_READING: Family = {
  'json.get': get,
  'json.mget': getMany,
  'json.debug': debug,
  'json.type': (argv, connection) => (connection.resp === 3 ? [type(argv, connection)] : type(argv, connection)),
  'json.resp': query({ describe: toResp, noKey: null, noValue: NO_SUCH_PATH }),
  'json.strlen': query({
    describe: (value) => (typeof value === 'string' ? value.length : undefined),
    noKey: NO_SUCH_DOCUMENT,
    noValue: NO_SUCH_PATH,
    otherType: wrongJsonType('string'),
  }),
  'json.arrlen': query({
    describe: (value) => (isArray(value) ? value.items.length : undefined),
    noKey: NO_SUCH_DOCUMENT,
    noValue: NO_SUCH_PATH,
    otherType: noSuchPathOr('not an array'),
  }),
  'json.objlen': query({
    describe: (value) => (isObject(value) ? value.size : undefined),
    noKey: noSuchPathOr('not an object'),
    noValue: null,
    otherType: wrongJsonType('object'),
  }),
  'json.objkeys': query({
    describe: (value) => (isObject(value) ? [...value.keys] : undefined),
    noKey: NO_SUCH_DOCUMENT,
    noValue: null,
    otherType: noSuchPathOr('not an object'),
  }),
};
