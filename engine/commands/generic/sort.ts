import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { parseDouble } from '../../../core/double';
import type { Reply } from '../../../core/reply';
import { beforeZero } from '../../c-string';
import { checkSortPattern } from '../../clients/cluster';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR, WRONG_TYPE } from '../../errors';
import type { Database } from '../../keyspace/database';
import type { Value } from '../../keyspace/value';
import { HashValue } from '../../values/hash';
import { ListValue } from '../../values/list';
import type { SetValue } from '../../values/set';
import { SortedSetValue } from '../../values/sorted-set';
import { StringValue } from '../../values/string';
import type { Family, Handler } from '../handler';
import { integerArgument } from '../numbers';

const STEPS_PER_POLL = 4096;

interface SortOptions {
  by?: Bytes;
  /** Set by a BY pattern with no star. */
  unsorted?: boolean;
  alpha?: boolean;
  descending?: boolean;
  offset: number;
  count: number;
  gets: Bytes[];
  store?: Bytes;
}

function sortOptions(argv: Bytes[], mayStore: boolean, connection: Connection): SortOptions {
  const options: SortOptions = { offset: 0, count: -1, gets: [] };
  for (let at = 2; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    const left = argv.length - 1 - at;
    if (option === 'asc' || option === 'desc') options.descending = option === 'desc';
    else if (option === 'alpha') options.alpha = true;
    else if (option === 'get' && left >= 1) {
      checkSortPattern('GET', argv[++at], argv[1], connection);
      options.gets.push(argv[at]);
    } else if (option === 'store' && left >= 1 && mayStore) options.store = argv[++at];
    else if (option === 'by' && left >= 1) {
      options.by = argv[++at];
      if (beforeZero(options.by).includes('*')) checkSortPattern('BY', options.by, argv[1], connection);
      else options.unsorted = true;
    } else if (option === 'limit' && left >= 2) {
      options.offset = Math.max(0, integerArgument(argv[++at]));
      options.count = integerArgument(argv[++at]);
    } else throw SYNTAX_ERROR;
  }
  return options;
}

/** What a pattern names for an element: `#` the element, `key*` a string, `key*->field` a hash's field. */
function lookUp(db: Database, pattern: Bytes, element: Bytes): Bytes | null {
  const visible = beforeZero(pattern);
  if (visible === '#') return element;
  const star = visible.indexOf('*');
  if (star < 0) return null;
  const arrow = visible.indexOf('->', star);
  const hasField = arrow >= 0 && arrow + 2 < visible.length;
  const value = db.readAny(pattern.slice(0, star) + element + pattern.slice(star + 1, hasField ? arrow : undefined));
  if (hasField) return value instanceof HashValue ? (value.get(pattern.slice(arrow + 2)) ?? null) : null;
  return value instanceof StringValue ? value.bytes : null;
}

function elementsOf(value: Value, start: number, end: number): Bytes[] {
  if (value instanceof ListValue) return value.slice(start, end);
  if (value instanceof SortedSetValue) return value.slice(start, end).map(({ member }) => member);
  return (value as SetValue).members.slice(start, end);
}

function scoreOf(weight: Bytes | null, { strictSortNumbers }: Dialect): number {
  const text =
    weight === null ? '0' : strictSortNumbers ? weight : (beforeZero(weight) || '0').replace(/^[ \t-\r]+/, '');
  const score = parseDouble(text);
  if (score === undefined) throw new ReplyError("ERR One or more scores can't be converted into double");
  return score;
}

/** Sorts by number, then by text. ALPHA is the order of bytes, as in Redis under the C locale. */
function sorted(elements: Bytes[], options: SortOptions, { db, engine }: Connection): Bytes[] {
  const { by, alpha, store, descending } = options;
  const entries = elements.map((element) => {
    const weight = by === undefined ? element : lookUp(db, by, element);
    if (!alpha) return { element, score: scoreOf(weight, engine.dialect), text: element };
    if (weight === null) return { element, score: -1, text: '' };
    return { element, score: 0, text: store === undefined ? beforeZero(weight) : weight };
  });
  const before = descending ? 1 : -1;
  let steps = 0;
  entries.sort((a, b) => {
    if (++steps % STEPS_PER_POLL === 0) engine.watchdog.poll();
    if (a.score !== b.score) return a.score < b.score ? before : -before;
    if (a.text === b.text) return 0;
    return a.text < b.text ? before : -before;
  });
  return entries.map(({ element }) => element);
}

function page(value: Value, options: SortOptions, connection: Connection): Bytes[] {
  const { size, type } = value;
  const start = Math.min(options.offset, size);
  const end = options.count < 0 ? size : Math.min(start + options.count, size);
  if (!options.unsorted) return sorted(elementsOf(value, 0, size), options, connection).slice(start, end);
  // A set has no order of its own, and what is stored or scripted must not depend on chance.
  if (type === 'set' && (options.store !== undefined || connection.engine.scripting.running)) {
    return page(value, { ...options, unsorted: false, alpha: true, by: undefined }, connection);
  }
  if (options.descending && type !== 'set') return elementsOf(value, size - end, size - start).reverse();
  return elementsOf(value, start, end);
}

function store({ db, settings }: Connection, key: Bytes, items: (Bytes | null)[]): Reply {
  const list = new ListValue();
  for (const item of items) list.push(item ?? '', 'right', settings);
  return db.storeResult(key, list, 'sortstore', list.size);
}

function sort(mayStore: boolean): Handler {
  return (argv, connection) => {
    const { db, engine } = connection;
    const options = sortOptions(argv, mayStore, connection);
    const value = db.readAny(argv[1]) ?? new ListValue();
    if (!['list', 'set', 'zset'].includes(value.type)) throw WRONG_TYPE;
    // Redis converts a sorted set to read it here, and leaves it so.
    if (value instanceof SortedSetValue) value.encoding = 'skiplist';
    const patterns = options.gets.length > 0 ? options.gets : ['#'];
    const elements = page(value, options, connection);
    engine.watchdog.reserve(8 * elements.length * patterns.length);
    const items: (Bytes | null)[] = [];
    for (const element of elements) {
      for (const pattern of patterns) {
        if (items.push(lookUp(db, pattern, element)) % STEPS_PER_POLL === 0) engine.watchdog.poll();
      }
    }
    return options.store === undefined ? items : store(connection, options.store, items);
  };
}

export const SORT_COMMANDS: Family = { sort: sort(true), sort_ro: sort(false) };
