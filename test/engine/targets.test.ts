// The engine under each target, beside that target's real server. FUZZ_SCALE=20 makes a long run.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { allCommands, findCommand } from '../../core/catalog/catalog';
import { dialectOf } from '../../core/dialect/dialect';
import { HANDLERS } from '../../engine/commands/families';
import { ChunkCache } from '../../engine/lua/runtime';
import { anyCall, commandsOf } from '../support/command-generator';
import { connectEngine } from '../support/engine';
import { lacks, type Program } from '../support/programs';
import { readCases } from '../support/recordings';
import { lines } from '../support/script-comparison';
import { useRedis } from '../support/suite-redis';
import { BITMAP_WORDS, GEO_WORDS, SORTED_SET_WORDS, STREAM_WORDS } from '../support/vocabularies';
import * as generate from './lua/generators';
import { REPORT } from './lua/oracle';

const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

const SERVERS: [target: string, program: Program][] = [
  ['redis-6.2', 'redis-6.2'],
  ['redis-7.0', 'redis-7.0'],
  ['redis-7.2', 'redis-7.2'],
  ['redis-7.4', 'redis-7.4'],
  ['redis-8.6', 'redis-8.6'],
  ['valkey-9.0', 'valkey-9.0'],
  ['valkey-9.1', 'valkey'],
];

/** At least one for each row of the dialect table. A line that starts in lower case is a script. */
const DIFFERENCES = lines(String.raw`
  NOPE ; NOPE a b ; OBJECT nope ; OBJECT ENCODING ; EXPIRE k 1 NX ; ZRANK z a WITHSCORE ; MSET a 1 b ; SET k v EX 0
  SET k a ; SET k b IFEQ a ; SET k c IFEQ b NX ; SET k c IFNE x ; SET n 1 NX GET ; DELEX k ; DELIFEQ k x ; DELIFEQ k b ; GET k
  SET k foobar ; BITCOUNT k 1 ; BITCOUNT k 0 1 BIT ; BITCOUNT none x ; BITPOS none 1 x ; BITOP DIFF d k k
  XADD s 5-* a b ; XADD s 6 a b ; XREAD STREAMS s + ; XADD s KEEPREF 7 a b ; XREAD STREAMS s t 0 ; XINFO STREAM s
  XADD s 1 a b ; XADD s 2 a b ; XGROUP CREATE s g 0 ; XREADGROUP GROUP g c COUNT 1 STREAMS s > ; XDEL s 1 ; XAUTOCLAIM s g d 0 0
  XADD s 1 a b ; XADD s 2 a b ; XADD s 3 a b ; XGROUP CREATE s g 0 ; XREADGROUP GROUP g c COUNT 1 STREAMS s > ; XTRIM s MAXLEN 1 ; XINFO GROUPS s
  ZADD z 0.1 a ; ZSCORE z a ; ZRANGE z 0 -1 WITHSCORES ; ZSCAN z 0 ; ZSCAN z 0 NOSCORES ; ZPOPMIN z -1 ; ZUNION 1 z AGGREGATE COUNT
  GEOADD g 13.4 38.1 a ; GEOPOS g a ; GEODIST g a a KM ; GEORADIUSBYMEMBER g b 1 km
  GEOADD g 1 1 a 2 2 b 3 1 c 9 9 d ; GEOSEARCH g BYPOLYGON 3 0 0 6 0 0 6 WITHDIST ; GEOSEARCH g BYPOLYGON 4 0 0 6 0 0 6 ; GEOSEARCH g BYPOLYGON 3 0 0 6 0 0 6 BYBOX 1 1 m
  RPUSH l a ; LPOP l 0 ; LPOP none 1 ; OBJECT ENCODING l ; SADD s a ; OBJECT ENCODING s ; HSET h a 1 ; OBJECT ENCODING h
  SET n 5 ; OBJECT REFCOUNT n ; SET key ${'x'.repeat(44)} ; OBJECT ENCODING key ; SET key ${'x'.repeat(99)} ; OBJECT ENCODING key
  HSET h a 1 ; HPEXPIREAT h 4000000000400 FIELDS 1 a ; HEXPIRETIME h FIELDS 1 a ; OBJECT ENCODING h ; HEXPIRE h 9 FIELDS 1 a NX ; HSETEX h NX FIELDS 1 a 1 ; INFO keyspace
  SSCAN s -1 ; SCAN 0 TYPE nope ; DECRBY n -9223372036854775808 ; SET k v ; EXPIRE k 9223372036854775807 ; TTL k
  MULTI ; WATCH a ; EXEC ; EVALSHA abc 0 ; SCRIPT SHOW e0e1f9fabfc9d4800c877a703b823ac0578ff8db ; CLIENT CAPA redirect ; CLIENT IMPORT-SOURCE on
  XGROUP CREATE s g 0 MKSTREAM ; XREADGROUP GROUP g c STREAMS s > ; XCLAIM s g d 0 1 ; XAUTOCLAIM s g e 0 0 ; XGROUP CREATECONSUMER s g c ; XGROUP CREATECONSUMER s g d ; XGROUP CREATECONSUMER s g e
  XGROUP CREATE none g 0 ENTRIESREAD 1 ; XGROUP SETID none g 0 ENTRIESREAD 1 ; READONLY ; READWRITE ; CLUSTER KEYSLOT a
  CONFIG SET hz 10 timeout 0 ; CONFIG GET hz nope ; CONFIG SET stream-idmp-maxsize 100 ; CONFIG SET databases 1
  CLIENT KILL MAXAGE 9999 ; CLIENT KILL NAME nope ; CLIENT KILL ID 998 999 TYPE normal ; CLIENT LIST NOT-DB 99 ; CLIENT LIST IDLE 0 ; CLIENT LIST NOT-IDLE 1
  return 1 ; SCRIPT SHOW e0e1f9fabfc9d4800c877a703b823ac0578ff8db
  return redis.call('BLPOP', 'l', 0) ; return redis.call('WAIT', 0, 0) ; return redis.call('XREAD', 'BLOCK', 1, 'STREAMS', 's', 0)
  return redis.call('NOPE') ; return redis.pcall('GET') ; return redis.pcall('OBJECT', 'nope') ; return {pcall(redis.call, 'INCRBY', 'n', 'x')}
  x = 1 ; return x ; error('a\nb') ; error({err = 'X y'}) ; return redis.error_reply('x') ; redis.log(9, 'x') ; return ... ; return [[a [[b]]
  return {redis.REDIS_VERSION, redis.VALKEY_VERSION} ; return server == redis ; return type(os) ; return type(getfenv) ; return redis.acl_check_cmd('get')
  return cjson.encode({id = 1, name = 2, [('long'):rep(20)] = 3, [('key:'):rep(30)] = 4, time = 5}) ; return type(cjson.decode_array_with_array_mt)
  math.randomseed(1) ; return math.random(1000) ; return math.random(1000) ; return redis.call('ECHO', 0.1)
  return {{double = 0.1}, {big_number = '1'}} ; redis.setresp(3) return #redis.call('HMGET', 'h', 'a') ; FUNCTION DUMP
`).map((line) => line.split(' ; ').map((step) => (/^[a-z]/.test(step) ? ['EVAL', step, '0'] : step.split(' '))));

/** These depend on chance or on time, or would wait. Valkey 9.0 sends a broken reply to some HPERSISTs. */
const UNREPEATABLE =
  /rand|scan$|^spop|ttl$|expiretime$|^object\|idle|^dump|^xinfo|^xpending|^xread|claim$|^hpersist|selftest/;
const KEYS = ['SET k4 10', 'RPUSH k5 1 2 a', 'HSET k6 a 1', 'SADD k7 1 2', 'ZADD k8 1 a'].map((line) =>
  line.split(' '),
);
const TIMES = { seconds: '100 0 -1', milliseconds: '100000 0', 'unix-time': '1 4000000000000' };

function sequences(groups: string, words = {}) {
  const commands = commandsOf(...groups.split(' ')).filter(
    ({ name, flags }) =>
      HANDLERS[name] && !UNREPEATABLE.test(name) && !flags.includes('blocking') && !/^wait/.test(name),
  );
  const call = anyCall(commands, { ...TIMES, key: 'k1 k1 k2 k4 k5 k6 k7 k8', ...words })
    // An automatic ID depends on the clock, and Redis answers twice to some bad digests.
    .filter((argv) => !(argv[0] === 'xadd' && argv.includes('*')) && !argv.some((word) => word.startsWith('IFD')));
  const sequence = fc.array(call, { minLength: 30, maxLength: 30 }).map((calls) => [...KEYS, ...calls]);
  return fc.sample(sequence, 6 * SCALE);
}

const point = fc
  .tuple(fc.integer({ min: -400, max: 400 }), fc.integer({ min: 0, max: 600 }))
  .map((pair) => pair.map((tenths) => `${tenths / 10}`));
const polygons = [
  ['GEOADD', 'g', ...fc.sample(point, 60).flatMap((place, at) => [...place, `m${at}`])],
  ...fc
    .sample(fc.array(point, { minLength: 3, maxLength: 6 }), 20 * SCALE)
    .map((vertices) => ['GEOSEARCH', 'g', 'BYPOLYGON', `${vertices.length}`, ...vertices.flat(), 'WITHDIST']),
];

const SAMPLES = {
  recordings: ['engine-lua.jsonl', 'engine-commands.jsonl', 'reports.jsonl']
    .flatMap(readCases)
    .map(({ steps }) => steps.map(({ send }) => send)),
  'random commands': [
    ...['string', 'generic', 'hash', 'list', 'set', 'hyperloglog'].flatMap((group) => sequences(group)),
    ...sequences('sorted-set', SORTED_SET_WORDS),
    ...sequences('stream', STREAM_WORDS),
    ...sequences('bitmap', BITMAP_WORDS),
    ...sequences('geo', GEO_WORDS),
    polygons,
  ],
  'random Lua': [generate.expressionProgram, generate.program, generate.tableProgram].map((programs) =>
    fc.sample(programs, 40 * SCALE).map((source) => ['EVAL', REPORT, '0', source, 'run']),
  ),
};

describe.each(SERVERS)('%s', (target, program) => {
  if (lacks(program)) return void test.skip('needs its server');
  const real = useRedis({ program });

  /** Each command with both replies. A hash table's order is random on the server, so it is sorted away. */
  async function replay(commands: string[][]) {
    const { send } = connectEngine({ serverKind: { target } });
    const steps = commands
      .map((argv) => ({ argv, ours: send(...argv) }))
      .filter(({ ours }) => !ours.includes('would crash'));
    const resets = [['FLUSHALL'], ['SCRIPT', 'FLUSH'], ['FUNCTION', 'FLUSH'], ['SELECT', '0']];
    const replies = await Promise.all([...resets, ...steps.map(({ argv }) => argv)].map((argv) => real.send(...argv)));
    return steps.map(({ argv, ours }, at) => {
      const unordered = findCommand(argv)?.tips.includes('nondeterministic_output_order');
      const shown = (reply: string) => (unordered ? reply.split('\r\n').sort().join() : reply);
      return { argv, ours: shown(ours), theirs: shown(replies[resets.length + at]) };
    });
  }

  test('has the same commands, with the same arities, and forbids the same ones in scripts', async () => {
    const listed = (await real.send('COMMAND')).matchAll(
      /\$\d+\r\n([\w|:-]+)\r\n:(-?\d+)\r\n\*\d+\r\n((?:\+\w+\r\n)*)/g,
    );
    const theirs = [...listed]
      .filter(
        ([, name]) => !/^(post|host:|stralgo|index|startfrom|lastkey|keystep|limit|keynumidx|firstkey)$/.test(name),
      )
      .map(([, name, arity, flags]) => `${name.toLowerCase()} ${arity} ${flags.includes('noscript')}`);
    const { commands, subcommandArities } = dialectOf(target);
    const ours = (subcommandArities ? allCommands(commands) : [...commands.values()])
      // Redis 6.2 takes QUIT before it looks for a command.
      .filter(({ name }) => !name.includes('.') && (subcommandArities || name !== 'quit'))
      .map(({ name, arity, forbiddenInScripts }) => `${name} ${arity} ${forbiddenInScripts}`);
    expect(ours.sort()).toEqual(theirs.sort());
  });

  test('differs from Redis 8.8 as its server does', async () => {
    const steps = [];
    for (const commands of DIFFERENCES) steps.push(...(await replay(commands)));
    expect(steps.filter(({ ours, theirs }) => ours !== theirs).map((step) => JSON.stringify(step))).toEqual([]);
  });

  test('has its settings, with their defaults', async () => {
    const [{ ours, theirs }] = await replay([['CONFIG', 'GET', '*']]);
    const pairs = (reply: string) =>
      [...reply.matchAll(/\$\d+\r\n(.*)\r\n\$\d+\r\n(.*)\r\n/g)].map(([, ...pair]) => pair.join(' '));
    // Later servers list these only when asked by name.
    const unlisted =
      /^(port|dynamic-hz|aof-disable-auto-gc|lazyexpire-.*|key-load-delay|rdb-key-save-delay|lua-enable-.*) /;
    expect(pairs(ours).length).toBeGreaterThan(100);
    expect(pairs(ours).filter((pair) => !unlisted.test(pair) && !pairs(theirs).includes(pair))).toEqual([]);
  });

  test('says what it is in HELLO and INFO', async () => {
    const [hello, info] = await replay([['HELLO'], ['INFO', 'server']]);
    expect(hello.ours.split('id')[0]).toBe(hello.theirs.split('id')[0]);
    const identity = (text: string) => text.match(/^((redis|valkey)_version|server_name|(redis|server)_mode):.*/gm);
    expect(identity(info.ours)).toEqual(identity(info.theirs));
  });

  test.each(Object.keys(SAMPLES))('gives at least 99 in 100 replies to %s', { timeout: 600_000 }, async (name) => {
    const steps = [];
    for (const commands of SAMPLES[name]) steps.push(...(await replay(commands)));
    const different = steps.filter(({ ours, theirs }) => ours !== theirs);
    if (SCALE > 1) console.log(`${target}, ${name}: ${different.length} of ${steps.length} differ`);
    expect(different.length / steps.length, JSON.stringify(different.slice(0, 5))).toBeLessThanOrEqual(0.01);
  });
});

test.each(['redis-7.0', 'redis-7.2', 'valkey-7.2'])('what would crash %s is an error that says so', (target) => {
  const { engine, send } = connectEngine({ serverKind: { target } });
  expect(send('EVAL', 'error({code = 1})', '0')).toMatch(/^-ERR \w+ 7\.\d would crash here: .* on @user_script:1\./);
  expect(engine.unsupported).toContain('would crash');
});

test('Valkey lists and kills clients by more filters', () => {
  const { engine, connection, send } = connectEngine({ serverKind: { target: 'valkey-9.1' } });
  engine.clients.open(connection, '127.0.0.1:1');
  const worker = engine.connect();
  engine.clients.open(worker, '127.0.0.1:2');
  engine.execute(worker, ['CLIENT', 'SETNAME', 'worker']);
  engine.execute(worker, ['SELECT', '3']);
  const ids = (...filters: string[]) => send('CLIENT', 'LIST', ...filters).match(/(?<=^id=)\d+/gm) ?? [];
  expect([ids('NAME', 'worker'), ids('NOT-DB', '3'), ids('ID', '1', '2', 'SKIPME', 'yes')]).toEqual([
    ['2'],
    ['1'],
    ['2'],
  ]);
  expect(send('CLIENT', 'LIST', 'CAPA', 'r')).toContain('not implemented');
  expect([send('CLIENT', 'KILL', 'IP', '127.0.0.1'), ids()]).toEqual([':1\r\n', ['1']]);
});

test('a command that only old releases have is not called unknown on them', () => {
  const reply = (target: string) => connectEngine({ serverKind: { target } }).send('STRALGO', 'LCS');
  expect(reply('redis-6.2')).toContain('not implemented');
  expect(reply('redis-7.0')).toContain('unknown command');
});

test('a patch release has its own sandbox', () => {
  const run = (target: string) => connectEngine({ serverKind: { target } }).send('EVAL', 'string.x = 1', '0');
  expect(run('redis-6.2')).toBe('$-1\r\n');
  expect(run('redis-6.2.14')).toContain('Attempt to modify a readonly table');
});

test('an engine keeps its keys, scripts and libraries when its target changes', () => {
  const { engine, send } = connectEngine();
  send('SET', 'k', 'v');
  const sha = send('SCRIPT', 'LOAD', "return {redis.call('GET', 'k'), redis.SERVER_NAME}").split('\r\n')[1];
  send('FUNCTION', 'LOAD', "#!lua name=l\nredis.register_function('f', function() return redis.REDIS_VERSION end)");
  engine.actAs({ target: 'valkey-9' });
  expect(send('EVALSHA', sha, '0')).toBe('*2\r\n$1\r\nv\r\n$6\r\nvalkey\r\n');
  expect(send('FCALL', 'f', '0')).toBe('$5\r\n7.2.4\r\n');
});

test('engines of different targets can share compiled code, and take turns', () => {
  const script = `local job for n = 1, 5000 do
    job = { id = n, name = 2, time = 3, queue = 4, state = 5, tries = 6, delay = 7, owner = 8, error = 9 }
    job.result = cjson.decode(cjson.encode(job)).tries + job.owner
  end return cjson.encode(job)`;
  const chunks = new ChunkCache();
  const targets = ['redis-8.8', 'valkey-9.1', 'redis-6.2'];
  const alone = targets.map((target) => connectEngine({ serverKind: { target } }).send('EVAL', script, '0'));
  const sharing = targets.map((target) => connectEngine({ serverKind: { target }, chunks }));
  expect(alone[0]).not.toBe(alone[1]);
  expect([...sharing, ...sharing].map(({ send }) => send('EVAL', script, '0'))).toEqual([...alone, ...alone]);
});
