import type { Bytes } from '../../../core/bytes';
import { parseUnboundedDouble } from '../../../core/double';
import { beforeZero } from '../../c-string';
import { ReplyError } from '../../errors';
import type { Scored, SortedSetValue } from '../../values/sorted-set';
import { integerArgument } from '../numbers';

export type RangeKind = 'rank' | 'score' | 'lex';

/** From rank `start` up to, but not including, `end`. */
export type Span = [start: number, end: number];

/** Finds a range in a set. `reverse` says that it is read from the high end. */
export type Range = (set: SortedSetValue, reverse: boolean) => Span;

/** A bound of a range, as a test that is true for the entries before it. */
type Cut = (entry: Scored) => boolean;

export function rangeArgument(kind: RangeKind, min: Bytes, max: Bytes): Range {
  if (kind === 'rank') return rankRange(integerArgument(min), integerArgument(max));
  const cut = kind === 'score' ? scoreCut : lexCut;
  const low = cut(min, false);
  const high = cut(max, true);
  return (set, reverse) => {
    if (kind === 'lex' && set.encoding === 'listpack') return walk(set.slice(), low, high, reverse);
    const start = set.countWhile(low);
    return [start, Math.max(start, set.countWhile(high))];
  };
}

function rankRange(first: number, last: number): Range {
  return ({ size }, reverse) => {
    const start = first < 0 ? Math.max(0, size + first) : first;
    const end = Math.min(size, (last < 0 ? size + last : last) + 1);
    if (start >= end) return [0, 0];
    return reverse ? [size - end, size - start] : [start, end];
  };
}

/** A bound is read by C's strtod, so it may be empty, start with spaces or overflow, and ends at a zero byte. */
function scoreCut(bytes: Bytes, upper: boolean): Cut {
  const open = bytes[0] === '(';
  const text = beforeZero(bytes.slice(Number(open)));
  const bound = text === '' ? 0 : parseUnboundedDouble(text.replace(/^[ \t-\r]+/, ''));
  if (bound === undefined) throw new ReplyError('ERR min or max is not a float');
  return open === upper ? ({ score }) => score < bound : ({ score }) => score <= bound;
}

function lexCut(bytes: Bytes, upper: boolean): Cut {
  const bound = bytes.slice(1);
  if ((bytes[0] === '+' || bytes[0] === '-') && (bound === '' || bound[0] === '\0')) return () => bytes[0] === '+';
  if (bytes[0] !== '(' && bytes[0] !== '[') throw new ReplyError('ERR min or max not valid string range item');
  return (bytes[0] === '(') === upper ? ({ member }) => member < bound : ({ member }) => member <= bound;
}

/** Redis walks a listpack from one end, which decides the answer when scores differ and members are out of order. */
function walk(entries: Scored[], low: Cut, high: Cut, reverse: boolean): Span {
  if (low(entries[entries.length - 1]) || !high(entries[0])) return [0, 0];
  if (reverse) {
    let end = entries.length;
    while (!high(entries[end - 1])) end--;
    let start = end;
    while (start > 0 && !low(entries[start - 1])) start--;
    return [start, end];
  }
  const start = entries.findIndex((entry) => !low(entry));
  let end = start;
  while (end < entries.length && high(entries[end])) end++;
  return [start, end];
}
