import { expect, test } from 'vitest';
import { type Command, findCommand } from '../../../core/catalog/catalog';
import { describeReply } from '../../../core/catalog/describe-reply';
import { expectedAfter } from '../../../core/catalog/match-arguments';

/** `?` is a word that is not known. */
function call(line: string) {
  const words = line.split(' ');
  return [findCommand(words) as Command, words.map((word) => (word === '?' ? undefined : word))] as const;
}

test.each([
  ['SET ?', '', 'value'],
  ['SET ? ? EX', '', 'expiration'],
  ['SET ? ? ex ? NX', 'GET', 'get'],
  ['ZADD ? NX', 'GT LT CH INCR', 'data'],
  ['ZADD ? ? ?', '', 'data'],
  ['LMOVE ? ? LEFT', 'LEFT RIGHT', 'whereto'],
  ['ZRANGE ? 0 1 WITHSCORES REV', 'BYSCORE BYLEX LIMIT', 'sortby'],
  ['ZUNION 2 ?', '', 'key'],
  ['ZUNION 2 ? ? AGGREGATE', 'SUM MIN MAX COUNT', 'aggregate'],
  ['XGROUP CREATE ? ? $', 'MKSTREAM ENTRIESREAD', 'mkstream'],
])('after %s come the keywords %j, in the argument %s', (line, keywords, argument) => {
  const expected = expectedAfter(...call(line));
  expect([expected.keywords.join(' '), expected.argument?.name]).toEqual([keywords, argument]);
});

test.each([
  ['SET ? ?', 2, '`{ ok = string }`'],
  ['SET ? ? NX', 2, '`{ ok = string } | false`'],
  ['SET ? ? GET', 3, '`string | nil`'],
  ['SET ? ? ?', 2, 'Optional arguments can change this'],
  ['HGETALL ?', 2, 'flat'],
  ['HGETALL ?', 3, '`{ map = { [field] = value } }`'],
] as const)('the reply of %s in RESP%i is described with %s', (line, protocol, words) => {
  expect(describeReply(...call(line), protocol)).toContain(words);
});
