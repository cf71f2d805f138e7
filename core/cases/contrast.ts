import { type Bytes, toBytes } from '../bytes';
import { count, MAX_SHOWN_BYTES, showBytes } from '../display';
import { formatReply } from '../format-reply';
import { errorReply, isTagged, type Reply, statusReply } from '../reply';
import type { Expectation } from './case';
import { canonicalJson } from './json-match';
import { inOrderOf, matches, pairsNamedIn, textOf } from './match';

/** Of an array, this many items past those expected are shown. */
const MAX_SURPLUS_ITEMS = 100;
/** A long string is shown from this many bytes before its first difference. */
const LEAD_BYTES = 20;
/** All that a difference shows of a reply, in characters. */
const MAX_CONTRAST_SIZE = 2 ** 20;

/** Both sides of a failed check, as redis-cli shows replies. Parts that match read the same on both. */
export function contrast(expected: Expectation, reply: Reply): { expected: string; actual: string } {
  let room = MAX_CONTRAST_SIZE;
  const words = (text: string): Reply => statusReply(toBytes(text));

  function string(bytes: Bytes, from = 0): Reply {
    const shown = showBytes(bytes.slice(from), Math.max(LEAD_BYTES * 4, Math.min(room, MAX_SHOWN_BYTES)));
    room -= shown.length;
    return words(from > 0 ? `…${shown}` : shown);
  }

  function withRest(shown: Reply[], total: number): Reply[] {
    return total > shown.length ? [...shown, words(`… ${count(total - shown.length, 'more item')}`)] : shown;
  }

  function firstOf(items: Reply[], most: number): Reply[] {
    const shown: Reply[] = [];
    while (shown.length < Math.min(items.length, most) && room > 0) shown.push(ofReply(items[shown.length]));
    return shown;
  }

  function ofReply(actual: Reply, most = MAX_SURPLUS_ITEMS): Reply {
    room -= 8;
    if (Array.isArray(actual)) return withRest(firstOf(actual, most), actual.length);
    if (typeof actual === 'string') return string(actual);
    return isTagged(actual) && 'text' in actual ? { ...actual, text: actual.text.slice(0, MAX_SHOWN_BYTES) } : actual;
  }

  function ofExpectation(wanted: Expectation): Reply {
    if ('items' in wanted) return wanted.items.map(ofExpectation);
    if (wanted.kind === 'nil') return null;
    if (wanted.kind === 'error') return errorReply(toBytes('…') + wanted.text + toBytes('…'));
    return wanted.kind === 'plain' && /^-?\d+$/.test(wanted.text) ? words(wanted.text) : string(wanted.text);
  }

  function both(wanted: Expectation, actual: Reply): [Reply, Reply] {
    if ('items' in wanted && Array.isArray(actual)) {
      if (wanted.kind === 'has') return both({ ...wanted, kind: 'pairs' }, pairsNamedIn(actual, wanted.items));
      const items = wanted.kind === 'list' ? wanted.items : inOrderOf(actual, wanted.kind, wanted.items);
      const shared = items.slice(0, actual.length).map((item, at) => both(item, actual[at]));
      const missing = items.slice(shared.length).map(ofExpectation);
      const surplus = firstOf(actual.slice(shared.length, shared.length + MAX_SURPLUS_ITEMS), MAX_SURPLUS_ITEMS);
      return [
        [...shared.map(([left]) => left), ...missing],
        withRest([...shared.map(([, right]) => right), ...surplus], actual.length),
      ];
    }
    if (matches(wanted, actual)) {
      const same = ofReply(actual);
      return [same, same];
    }
    if (typeof actual === 'string' && 'text' in wanted && wanted.kind !== 'error') {
      const text = (wanted.kind === 'json' && canonicalJson(actual)) || actual;
      let common = 0;
      while (common < text.length && wanted.text[common] === text[common]) common++;
      const from = common > 2 * LEAD_BYTES ? common - LEAD_BYTES : 0;
      return [string(wanted.text, from), string(text, from)];
    }
    const isInteger = textOf(actual) !== undefined && typeof actual !== 'object';
    if (isInteger && wanted.kind === 'plain' && /^-?\d+$/.test(wanted.text))
      return [words(`(integer) ${wanted.text}`), actual];
    return [ofExpectation(wanted), ofReply(actual)];
  }

  const [left, right] = both(expected, reply);
  return { expected: formatReply(left), actual: formatReply(right) };
}
