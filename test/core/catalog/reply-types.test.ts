import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { acceptsCount, allCommands, type Command, findCommand } from '../../../core/catalog/catalog';
import { findArgumentProblem } from '../../../core/catalog/check-arguments';
import { keyPositions } from '../../../core/catalog/key-positions';
import { type LuaReply, luaReply } from '../../../core/catalog/lua-reply';
import { matchArguments } from '../../../core/catalog/match-arguments';
import { hasReplyType, replyType } from '../../../core/catalog/reply-types';
import { callsOf, commandsOf } from '../../support/command-generator';
import { lacks } from '../../support/programs';
import { runs } from '../../support/runs';
import { useRedis } from '../../support/suite-redis';

test('every command that a script may call has a reply type', () => {
  const callable = allCommands().filter(({ forbiddenInScripts, subcommands }) => !forbiddenInScripts && !subcommands);
  expect(callable.filter((command) => !hasReplyType(command)).map(({ name }) => name)).toEqual([]);
});

const FILL: Record<string, string> = {
  string: 'SET k 5',
  generic: 'RPUSH k 1 2',
  list: 'RPUSH k a b 1',
  hash: 'HSET k a 1 b 2',
  set: 'SADD k a b',
  'sorted-set': 'ZADD k 1 a 2.5 b',
  geo: 'GEOADD k 1 1 a 1.01 1 b',
  stream: 'XADD k 1-1 f v;XADD k 2-1 f v;XGROUP CREATE k a 0;XREADGROUP GROUP a a COUNT 1 STREAMS k >',
  bitmap: 'SET k abc',
  hyperloglog: 'PFADD k a',
  array: 'ARSET k 0 a b',
  pubsub: 'PING',
};
const VOCABULARY = {
  key: 'k k k none',
  string: 'a a b 1 0-0 - + > [a',
  integer: '0 1 1 2 -1 1.5',
  double: '1 0 2.5 (1 inf',
  encoding: 'u8 i4',
  id: '1-1 0 9-1 >',
};
/** Fills the key `k`, runs a command, and gives its value as JSON, with nil as null. */
const PROBE = `redis.call('FLUSHALL')
for line in ARGV[1]:gmatch('[^;]+') do
  local words = {}
  for word in line:gmatch('%S+') do words[#words + 1] = word end
  redis.call(unpack(words))
end
redis.setresp(ARGV[2])
local function plain(value)
  if type(value) == 'string' then return (value:gsub('[^ -~]', '?')) end
  if type(value) == 'number' then return value % 1 == 0 and 1 or 0.5 end
  if type(value) ~= 'table' then return value == nil and cjson.null or value end
  local copy = {}
  for key, item in pairs(value) do copy[plain(tostring(key))] = plain(item) end
  return copy
end
return redis.status_reply(cjson.encode(plain(redis.pcall(unpack(ARGV, 3)))))`;

function fits(value: unknown, reply: LuaReply): boolean {
  if (reply.missing && (reply.missing === 'false' ? value === false : value == null)) return true;
  if (reply.kind === 'any') return true;
  if (reply.kind === 'boolean') return typeof value === 'boolean';
  if (reply.kind === 'number') return typeof value === 'number' && (!reply.whole || value === 1);
  if (reply.kind === 'string') return typeof value === 'string' && (!reply.holds || /^-?(\d|inf)/.test(value));
  if (typeof value !== 'object' || value === null || !('items' in reply || 'field' in reply)) return false;
  const table = value as Record<string, unknown>;
  if (reply.kind === 'wrapper') return reply.field in table && fits(table[reply.field], reply.inner);
  const length = Math.max(0, ...Object.keys(table).map(Number));
  if (reply.kind === 'tuple')
    return length <= reply.items.length && reply.items.every((item, at) => fits(table[at + 1], item));
  // In RESP3 a list of nils looks empty.
  if (Number.isNaN(length) || (length === 0 && reply.filled && reply.items[0].missing !== 'nil')) return false;
  const items = Array.from({ length }, (_, at) => table[at + 1]);
  return (
    length % reply.items.length === 0 && items.every((item, at) => fits(item, reply.items[at % reply.items.length]))
  );
}

describe.skipIf(lacks('redis'))('against real Redis', () => {
  const client = useRedis();

  /** Says whether Redis took the command. */
  async function check(fill: string, words: string[], protocol: 2 | 3) {
    const reply = await client.send('EVAL', PROBE, '0', fill, `${protocol}`, ...words);
    const value = JSON.parse(reply.slice(1));
    if (value?.err) return false;
    const command = findCommand(words) as Command;
    const what = `${words.join(' ')} in RESP${protocol} gives ${reply}`;
    expect(acceptsCount(command, words.length), what).toBe(true);
    expect(findArgumentProblem(command, words, matchArguments(command, words)), what).toBeUndefined();
    expect(fits(value, luaReply(replyType(command, words), protocol)), what).toBe(true);
    return true;
  }

  test.each(Object.entries(FILL))(
    'what Redis takes of the %s commands passes, and has its type',
    async (group, fill) => {
      const commands = commandsOf(group).filter(
        ({ name, forbiddenInScripts }) => !forbiddenInScripts && !/migrate|pfselftest/.test(name),
      );
      // Redis reads some arguments only when the key is there, so a call counts if it is taken with both keys filled.
      const fillBoth = `${fill};COPY k none`;
      let taken = 0;
      for (const command of commands) {
        for (const [at, words] of fc.sample(callsOf(command, VOCABULARY), runs(30).numRuns).entries()) {
          if (keyPositions(command, words).some((key) => !['k', 'none'].includes(words[key]))) continue;
          const protocol = at % 2 ? 3 : 2;
          if (!(await check(fillBoth, words, protocol))) continue;
          await check(fill, words, protocol);
          taken++;
        }
      }
      expect(taken).toBeGreaterThan(commands.length);
    },
  );

  test.each([
    'TIME',
    'PING',
    'PING a',
    'ECHO a',
    'INFO',
    'DBSIZE',
    'LASTSAVE',
    'SELECT 0',
    'OBJECT HELP',
    'MEMORY USAGE none',
    'MEMORY STATS',
    'SLOWLOG GET',
    'COMMAND COUNT',
    'COMMAND DOCS get',
    'VADD v VALUES 1 1 a',
    'VCARD v',
    'VRANDMEMBER v',
  ])('%s has its type', async (line) => {
    for (const protocol of [2, 3] as const) expect(await check('PING', line.split(' '), protocol)).toBe(true);
  });
});
