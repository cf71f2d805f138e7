import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Reply } from '../../../core/reply';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { connectLive } from '../../../runner/live/live-target';
import { anyCall, commandsOf } from '../../support/command-generator';
import { ask, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { startRedis } from '../../support/redis-server';
import { runs } from '../../support/runs';
import { address, evaluate } from '../live/requests';

const KEYS = ['k1', 'k2', 'k3'];

/** Runs each argument as a command, and returns the replies with all that the keys then hold. */
const SCRIPT = `local replies, contents = {}, {}
for i, words in ipairs(ARGV) do replies[i] = redis.pcall(unpack(cmsgpack.unpack(words))) end
for i, key in ipairs(KEYS) do
  local read = ({none = {'GET'}, string = {'GET'}, list = {'LRANGE', 0, -1}, set = {'SMEMBERS'}, hash = {'HGETALL'},
    zset = {'ZRANGE', 0, -1, 'WITHSCORES'}, stream = {'XRANGE', '-', '+'}})[redis.call('TYPE', key).ok]
  local names = read[1] == 'HGETALL' and redis.call('HKEYS', key)
  local fields = names and redis.call('HPEXPIRETIME', key, 'FIELDS', #names, unpack(names))
  contents[i] = {read[1], redis.call(read[1], key, unpack(read, 2)), redis.call('PEXPIRETIME', key), fields}
end
return {replies, contents}`;

/** MessagePack, for an array of short strings. */
const pack = (words: string[]) =>
  `\xdc\0${String.fromCharCode(words.length)}${words.map((word) => `\xd9${String.fromCharCode(word.length)}${word}`).join('')}`;

/** Those that depend on chance (as the order of a union does), the moment or on the whole keyspace, and those that are for servers alone. */
const UNPREDICTABLE =
  /rand|spop|sunion|sdiff|sort|ttl$|scan|^h?p?expire$|ex$|^(set|keys|dump|restore.*|migrate|move|object.*|wait.*|pfdebug|pfselftest)$/;

const members = fc.shuffledSubarray(['a', 'b', 'c', 'd', '1', '2', '10', '\xff'], { minLength: 1 });
const contentsOf = (key: string) =>
  fc.oneof(
    fc.constant([]),
    fc.constantFrom('a', '10', '1.5', '', '\0\xff').map((value) => [['SET', key, value]]),
    ...['RPUSH', 'SADD', 'PFADD'].map((name) => members.map((words) => [[name, key, ...words]])),
    members.map((words) => [['ZADD', key, ...words.flatMap((word, at) => [`${(at % 3) / 10}`, word])]]),
    members.map((words) => words.map((word, at) => ['XADD', key, `${at + 1}`, word, word])),
    fc
      .tuple(members, fc.boolean())
      .map(([words, expires]) => [
        ['HSET', key, ...words.flatMap((word, at) => [word, `${at}`])],
        ...(expires ? [['HPEXPIREAT', key, '5000000000123', 'FIELDS', '2', 'a', 'c']] : []),
      ]),
  );
const seedOf = (key: string) =>
  fc
    .tuple(contentsOf(key), fc.boolean())
    .map(([commands, expires]) => (expires ? [...commands, ['PEXPIREAT', key, '6000000000456']] : commands));

describe.skipIf(lacks('redis'))('a dry run', () => {
  const keep = useCleanup();

  test('predicts the reply and the changed keys of a real run, for any keys and commands', async () => {
    const server = await keep(startRedis());
    const live = await keep(connectLive(address(server.url)));
    const dry = await keep(connectDryRun(address(server.url)));
    const groups = ['string', 'list', 'set', 'hash', 'sorted-set', 'generic', 'hyperloglog'];
    const commands = commandsOf(...groups).filter(({ name }) => !UNPREDICTABLE.test(name));
    const calls = fc.array(anyCall(commands), { minLength: 5, maxLength: 15 });
    const contents = (reply: Reply) => (reply as Reply[][])[1].map((held) => JSON.stringify(held));

    const property = fc.asyncProperty(fc.tuple(...KEYS.map(seedOf)), calls, async (seeds, argvs) => {
      await ask(server, 'FLUSHALL', ...seeds.flat());
      const before = contents((await live.run(evaluate(SCRIPT, KEYS))).reply);
      const request = evaluate(SCRIPT, KEYS, { args: argvs.map(pack) });
      const { reply, changes = [] } = await dry.run(request);
      expect(reply).toEqual((await live.run(request)).reply);
      const changed = KEYS.filter((_, at) => contents(reply)[at] !== before[at]);
      const predicted = KEYS.filter((name) => changes.some(({ db, key }) => db === 0 && key === name));
      expect(predicted).toEqual(changed);
    });
    await fc.assert(property, runs(60));
  });
});
