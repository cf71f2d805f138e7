import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/cli';
import { startCluster } from '../support/deployments';
import { connectEngine } from '../support/engine';
import { lacks } from '../support/programs';
import { lines } from '../support/script-comparison';
import { clientsForTest, serveForTest } from '../support/serve';

// The tag {b} is on the first node of the real cluster, and {a} and {c} are on the others.
const COMMANDS = lines(`
  MSET {b}1 x {b}2 y ; MSET {b}1 x {a}2 y ; RENAME {b}1 {a}1 ; DEL {b}1 {c}1 ; ZUNIONSTORE {b}z 2 {b}y {a}y ; WATCH {b}1 {a}1
  SELECT 0 ; SELECT 1 ; MOVE {b}1 1 ; COPY {b}1 {b}3 DB 1 ; COPY {b}1 {b}3 DB 0 ; SWAPDB 0 1 ; SSUBSCRIBE {b}1 {a}1
  SORT {b}l BY w* ; SORT {b}l BY {b}w* ; SORT {b}l BY nosort ; SORT {b}l GET # ; SORT {b}l GET *{b} ; SORT {b}l STORE {a}l
  MULTI ; MGET {b}1 {a}1 ; EXEC ; MULTI ; GET {b}1 ; GET {b}2 ; EXEC ; MULTI ; GET {b}1 ; GET {f}1 ; EXEC ; EXEC
  CLUSTER KEYSLOT {b}1 ; CLUSTER COUNTKEYSINSLOT 3300 ; CLUSTER COUNTKEYSINSLOT -1 ; CLUSTER GETKEYSINSLOT 1 5 ; READONLY ; READWRITE
  INFO cluster ; CONFIG GET cluster-enabled
`).flatMap((line) => line.split(' ; ').map((command) => command.split(' ')));

const CALLS = [
  "'GET', '{b}2'",
  "'GET', '{a}1'",

  "'SELECT', 1",
  "'PUBLISH', '{a}', 1",
  "'SPUBLISH', '{a}', 1",
];
const SCRIPTS = ['', '#!lua\n', '#!lua flags=allow-cross-slot-keys\n', '#!lua flags=no-cluster\n'].flatMap((shebang) =>
  CALLS.flatMap((call) => [
    ['EVAL', `${shebang}return redis.call(${call})`, '1', '{b}1'],
    ['EVAL', `${shebang}return redis.call(${call})`, '2', '{b}1', '{a}1'],
  ]),
);
// This comes last, as Valkey 9 has a bug: after it, the server refuses the commands of later scripts too.
const TWO_SLOTS = ['EVAL', "return redis.call('MGET', KEYS[1], '{a}1')", '1', '{b}1'];
const KEYLESS = ['EVAL', "return redis.call('GET', '{a}1')", '0'];

for (const [target, program] of [
  ['redis-7.2', 'redis-7.2'],
  ['redis-8.8', 'redis'],
  ['valkey-9.1', 'valkey'],
] as const) {
  test.skipIf(lacks(program))(`a cluster of ${target} answers as the engine does`, async () => {
    const cluster = await startCluster(program);
    onTestFinished(async () => void (await cluster.stop()));
    const [real] = await clientsForTest(cluster.nodes[0].port, 1);
    const { send } = connectEngine({ serverKind: { target, cluster: true } });
    const different = [];
    for (const argv of [...COMMANDS, ...SCRIPTS, KEYLESS, TWO_SLOTS]) {
      const [ours, theirs] = [send(...argv), await real.send(...argv)];
      if (ours !== theirs) different.push(JSON.stringify({ argv: argv.join(' '), ours, theirs }));
    }
    expect(different).toEqual([]);
  });
}

describe.each(['redis-6.2', 'redis-8.8', 'valkey-9.1'])('serve --cluster --target %s', (target) => {
  const SET = "redis.call('SET', KEYS[1], ARGV[1]) return redis.call('GET', KEYS[1])";
  const serve = () => serveForTest({ serverKind: { target, cluster: true } });

  test("works with ioredis's cluster client", async () => {
    const client = new Cluster([{ host: '127.0.0.1', port: (await serve()).port }]);
    onTestFinished(() => client.disconnect());
    expect(await client.eval(SET, 1, 'k', 'v')).toBe('v');
    await expect(client.eval(SET, 2, 'a', 'b', 'v')).rejects.toThrow('CROSSSLOT');
  });

  test("works with node-redis's cluster client", async () => {
    const client = await createCluster({ rootNodes: [{ url: `redis://127.0.0.1:${(await serve()).port}` }] }).connect();
    onTestFinished(() => client.destroy());
    expect(await client.eval(SET, { keys: ['k'], arguments: ['v'] })).toBe('v');
  });

  test.skipIf(lacks('redis-py'))("works with redis-py's cluster client", async () => {
    const code = `import redis; print(redis.RedisCluster('127.0.0.1', ${(await serve()).port}).eval("${SET}", 1, 'k', 'v'))`;
    expect(await folderWith({}).exec('/usr/bin/python3', '-c', code)).toMatchObject({ stdout: "b'v'\n" });
  });
});
