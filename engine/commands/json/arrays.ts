import type { Bytes } from '../../../core/bytes';
import type { Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, wrongArity } from '../../errors';
import type { KeyEvent } from '../../keyspace/events';
import type { JsonArray } from '../../values/json/array';
import { formatJson } from '../../values/json/format';
import { parseJson } from '../../values/json/parse';
import { cloneJson, depthOf, isArray, isEqual, type Json, MAX_DEPTH, type Step } from '../../values/json/tree';
import type { Family, Handler } from '../handler';
import { parseInteger } from '../numbers';
import {
  changeEach,
  indexArgument,
  NO_SUCH_PATH,
  parseOperand,
  pathArgument,
  readDocument,
  TOO_DEEP,
  textArgument,
  wrongJsonType,
} from './access';
import { type Path, toPath } from './path';
import { expand, NO_FORMAT_IN_RESP2, valuesAt, WRONG_FORMAT } from './reading';

function changeArrays(
  connection: Connection,
  key: Bytes,
  path: Path,
  event: KeyEvent,
  apply: (array: JsonArray, steps: Step[]) => Reply,
): Reply {
  const movesItems = event !== 'json.arrappend';
  return changeEach(connection, key, path, { event, accepts: isArray, otherwise: 'not an array', movesItems, apply });
}

/** The nearest index that the array has. */
function clampIndex(index: number, length: number): number {
  return Math.max(0, index < 0 ? length + index : Math.min(index, length - 1));
}

/** With no index, the items go at the end. */
function addItems(event: 'json.arrappend' | 'json.arrinsert'): Handler {
  return (argv, connection) => {
    const path = pathArgument(argv, 2);
    const index = event === 'json.arrinsert' ? indexArgument(argv[3]) : undefined;
    const items: Json[] = [];
    const first = index === undefined ? 3 : 4;
    for (let at = first; at === first || at < argv.length; at++) items.push(parseJson(textArgument(argv, at)));
    return changeArrays(connection, argv[1], path, event, (array, steps) => {
      const { length } = array.items;
      const at = index === undefined ? length : index < 0 ? length + index : index;
      if (at < 0 || at > length) throw new ReplyError('ERR index out of bounds');
      if (items.some((item) => steps.length + 1 + depthOf(item) >= MAX_DEPTH)) throw TOO_DEEP;
      array.insert(at, items.map(cloneJson));
      return array.items.length;
    });
  };
}

const pop: Handler = (argv, connection) => {
  const hasFormat = argv.length > 3 && argv[2].toUpperCase() === 'FORMAT';
  const format = hasFormat ? argv[3] : 'STRINGS';
  if (!['STRINGS', 'EXPAND1', 'EXPAND'].includes(format)) throw WRONG_FORMAT;
  if (hasFormat && connection.resp === 2) throw NO_FORMAT_IN_RESP2;
  const pathAt = hasFormat ? 4 : 2;
  const path = pathAt < argv.length ? pathArgument(argv, pathAt) : toPath();
  const index = Number(parseInteger(argv[pathAt + 1] ?? '') ?? -1);
  if (path.legacy && format !== 'STRINGS') throw new ReplyError('Legacy paths are supported only with FORMAT STRINGS');
  return changeArrays(connection, argv[1], path, 'json.arrpop', ({ items }) => {
    if (items.length === 0) return null;
    const [item] = items.splice(clampIndex(index, items.length), 1);
    return format === 'STRINGS' ? formatJson(item) : expand(item, format);
  });
};

const trim: Handler = (argv, connection) => {
  const path = pathArgument(argv, 2);
  const [start, stop] = [indexArgument(argv[3]), indexArgument(argv[4])];
  return changeArrays(connection, argv[1], path, 'json.arrtrim', (array) => {
    const { length } = array.items;
    array.items = start >= length ? [] : array.items.slice(clampIndex(start, length), clampIndex(stop, length) + 1);
    return array.items.length;
  });
};

/** Here 1 is not 1.0, and a stop of 0 means the end. */
const indexOf: Handler = (argv, connection) => {
  const path = pathArgument(argv, 2);
  const text = textArgument(argv, 3);
  const [start = 0, stop = 0] = argv.slice(4, 6).map(indexArgument);
  if (argv.length > 6) throw wrongArity('json.arrindex');
  const wanted = parseOperand(text);
  const document = readDocument(connection, argv[1]);
  if (!document) throw NO_SUCH_PATH;
  const search = ({ items }: JsonArray): number => {
    const end = stop > 0 ? Math.min(stop, items.length) : items.length + stop;
    for (let at = clampIndex(start, items.length); at < end; at++) {
      if (isEqual(items[at], wanted, (a, b) => a === b)) return at;
    }
    return -1;
  };
  const values = valuesAt(document, path, connection);
  if (!path.legacy) return values.map((value) => (isArray(value) ? search(value) : null));
  if (!isArray(values[0])) throw values.length === 0 ? NO_SUCH_PATH : wrongJsonType('array');
  return search(values[0]);
};

export const JSON_ARRAYS: Family = {
  'json.arrappend': addItems('json.arrappend'),
  'json.arrinsert': addItems('json.arrinsert'),
  'json.arrpop': pop,
  'json.arrtrim': trim,
  'json.arrindex': indexOf,
};
