import { describe, expect, test } from 'vitest';
import { HANDLERS } from '../../../engine/commands/families';
import { anyCall, commandsOf } from '../../support/command-generator';
import { sorted, type Tree, useDifferential } from '../../support/differential';
import { lacks } from '../../support/programs';

const COMPLETE_GROUPS = ['sorted-set', 'stream', 'geo', 'bitmap', 'hyperloglog'];

/** These depend on chance, on time or on other servers. */
const UNREPEATABLE =
  'randomkey scan spop srandmember hrandfield zrandmember object|idletime wait waitaof pfselftest xidmprecord'.split(
    ' ',
  );

const setup = [
  'SET string 10',
  'RPUSH list 1 2 a',
  'HSET hash a 1 b 2',
  'SADD set 1 2 10',
  'ZADD zset 1 a 2 b 3 1',
  'XADD stream 1 a 1',
  'XGROUP CREATE stream a 0',
  'PFADD sketch a b',
];

test('every command of the sorted-set, stream, geo, bitmap and HyperLogLog groups has a handler', () => {
  expect(commandsOf(...COMPLETE_GROUPS).filter(({ name }) => !HANDLERS[name])).toEqual([]);
});

describe.skipIf(lacks('redis'))('keyspace commands of all groups', () => {
  const { fuzz } = useDifferential();

  test("answer as Redis does on each other's keys", () => {
    const commands = commandsOf(...COMPLETE_GROUPS, 'string', 'generic', 'hash', 'list', 'set').filter(
      ({ name }) => HANDLERS[name] && !UNREPEATABLE.includes(name),
    );
    const later = '100000 200000';
    const words = {
      key: 'string list hash set zset stream sketch none',
      seconds: later,
      milliseconds: later,
      'unix-time': '4000000000000',
    };
    // Redis answers twice to some bad digests, and the last digit of a stored distance is up to its C library.
    const calls = anyCall(commands, words).filter((argv) => !argv.some((word) => /^(IFD|STOREDIST)/.test(word)));
    const normalize = (reply: Tree, [name]: string[]) =>
      name === 'sunion' || name === 'sdiff' ? sorted(reply) : reply;
    return fuzz(calls, { setup, normalize, runs: 100 });
  });
});
