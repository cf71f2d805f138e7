// The array commands that walk the items in a range: ARSCAN, ARGREP and AROP.

import type { Bytes } from '../../../core/bytes';
import { type Reply, toInteger } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR, wrongArity } from '../../errors';
import { lowerAscii, matchesGlob } from '../../glob';
import { noteWork } from '../../profile/notes';
import { ArrayValue, floatOfItem } from '../../values/array';
import type { Watchdog } from '../../watchdog';
import type { Family, Handler } from '../handler';
import {
  add,
  ceiling,
  formatGeneral,
  fromDouble,
  isLess,
  type LongDouble,
  negate,
  parseLongDouble,
} from '../long-double';
import { INT64_MAX, INT64_MIN, integerArgument } from '../numbers';
import { indexArgument, indexReply } from './items';
import { compilePosixPattern } from './posix-pattern';

const MOST_TESTS = 250;
const LONGEST_PATTERN = 2048;

function limitArgument(argument: Bytes): number {
  const limit = integerArgument(argument);
  if (limit <= 0) throw new ReplyError('ERR LIMIT must be positive');
  return limit;
}

const scan: Handler = ([, key, start, end, ...options], { db }) => {
  const [from, to] = [indexArgument(start), indexArgument(end)];
  if (options.length !== 0 && options.length !== 2) throw wrongArity('arscan');
  if (options.length > 0 && options[0].toUpperCase() !== 'LIMIT') throw SYNTAX_ERROR;
  const limit = options.length > 0 ? limitArgument(options[1]) : Infinity;
  const found: Reply[] = [];
  for (const [index, item] of db.read(key, ArrayValue)?.entries(from, to) ?? []) {
    if (found.push([indexReply(index), item]) >= limit) break;
  }
  return found;
};

function itemTest(kind: string, pattern: Bytes, ignoreCase: boolean, watchdog: Watchdog): (item: Bytes) => boolean {
  if (kind === 'RE') return compilePosixPattern(pattern, ignoreCase);
  if (kind === 'GLOB') return (item) => matchesGlob(pattern, item, ignoreCase, watchdog);
  const fold = (text: Bytes): Bytes => (ignoreCase ? lowerAscii(text) : text);
  const wanted = fold(pattern);
  return (item) => (kind === 'EXACT' ? fold(item) === wanted : fold(item).includes(wanted));
}

const grep: Handler = (argv, { db, engine }) => {
  const ends = argv.slice(2, 4).map((end) => (end === '+' ? undefined : end === '-' ? 0n : indexArgument(end)));
  const patterns: [kind: string, pattern: Bytes][] = [];
  const flags = new Set<string>();
  let limit = Infinity;
  let needsAll = false;
  for (let at = 4; at < argv.length; at++) {
    const word = argv[at].toUpperCase();
    if (word === 'AND' || word === 'OR') needsAll = word === 'AND';
    else if (word === 'WITHVALUES' || word === 'NOCASE') flags.add(word);
    else if (!['LIMIT', 'EXACT', 'MATCH', 'GLOB', 'RE'].includes(word) || ++at === argv.length) throw SYNTAX_ERROR;
    else if (word === 'LIMIT') limit = limitArgument(argv[at]);
    else if (patterns.push([word, argv[at]]) > MOST_TESTS) {
      throw new ReplyError(`ERR too many predicates, maximum is ${MOST_TESTS}`);
    } else if (word === 'RE' && argv[at].length > LONGEST_PATTERN) {
      throw new ReplyError(`ERR regular expression is too long, maximum is ${LONGEST_PATTERN} bytes`);
    }
  }
  if (patterns.length === 0) throw SYNTAX_ERROR;
  const tests = patterns.map(([kind, pattern]) => itemTest(kind, pattern, flags.has('NOCASE'), engine.watchdog));
  const array = db.read(argv[1], ArrayValue);
  if (!array) return [];
  const found: Reply[] = [];
  for (const [index, item] of array.entries(...ends.map((end) => end ?? array.length - 1n))) {
    noteWork('arrayItem');
    noteWork('globRetry', (tests.length * item.length) / 2);
    if (!(needsAll ? tests.every((test) => test(item)) : tests.some((test) => test(item)))) continue;
    if (found.push(flags.has('WITHVALUES') ? [indexReply(index), item] : indexReply(index)) >= limit) break;
  }
  return found;
};

function numbersOf(items: Bytes[]): LongDouble[] {
  return items.flatMap((item) => {
    const float = floatOfItem(item);
    return (float === undefined ? parseLongDouble(item) : fromDouble(float)) ?? [];
  });
}

function arithmetic(combine: (a: LongDouble, b: LongDouble) => LongDouble): (items: Bytes[]) => Reply {
  return (items) => {
    const numbers = numbersOf(items);
    return numbers.length === 0 ? null : formatGeneral(numbers.reduce(combine));
  };
}

/** Fractions are cut off, and what 64 bits do not hold is left out. */
function bitwise(combine: (a: bigint, b: bigint) => bigint): (items: Bytes[]) => Reply {
  return (items) => {
    const integers = numbersOf(items)
      .flatMap((n) => (typeof n === 'number' ? [] : n.units < 0n ? ceiling(n) : -ceiling(negate(n))))
      .filter((integer) => integer >= INT64_MIN && integer <= INT64_MAX);
    return integers.length === 0 ? null : toInteger(integers.reduce(combine));
  };
}

const infinitePart = (value: LongDouble): number => (typeof value === 'number' ? value : 0);

const OPERATIONS = new Map<string, (items: Bytes[], operand: Bytes) => Reply>([
  [
    'SUM',
    arithmetic((a, b) =>
      typeof a === 'number' || typeof b === 'number' ? infinitePart(a) + infinitePart(b) : add(a, b),
    ),
  ],
  ['MIN', arithmetic((a, b) => (isLess(b, a) ? b : a))],
  ['MAX', arithmetic((a, b) => (isLess(a, b) ? b : a))],
  ['AND', bitwise((a, b) => a & b)],
  ['OR', bitwise((a, b) => a | b)],
  ['XOR', bitwise((a, b) => a ^ b)],
  ['MATCH', (items, operand) => items.filter((item) => item === operand).length],
  ['USED', (items) => items.length],
]);

const aggregate: Handler = ([, key, start, end, word, ...operands], { db }) => {
  const [from, to] = [indexArgument(start), indexArgument(end)];
  const name = word.toUpperCase();
  const operation = OPERATIONS.get(name);
  if (!operation) throw new ReplyError('ERR unknown operation');
  if (name === 'MATCH' && operands.length !== 1) throw new ReplyError('ERR MATCH requires a value argument');
  if (name !== 'MATCH' && operands.length > 0) throw wrongArity('arop');
  const items = Array.from(db.read(key, ArrayValue)?.entries(from, to) ?? [], ([, item]) => item);
  noteWork('arrayItem', items.length);
  return operation(items, operands[0]);
};

export const ARRAY_SEARCHES: Family = { arscan: scan, argrep: grep, arop: aggregate };
