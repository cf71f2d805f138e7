import fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { sha1 } from '../../../core/bytes';
import { slotOf } from '../../../core/key-slot';
import { OK } from '../../../core/reply';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { connectLive } from '../../../runner/live/live-target';
import type { Target } from '../../../runner/target';
import { ask, commandCounts, startCluster, until, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { runs } from '../../support/runs';
import { address, bySha, error, evaluate, fcall, INCR, script } from './requests';

/** One for each node, in order. */
const KEYS = ['b', 'c', 'a'];

describe.skipIf(lacks('redis', 'valkey')).each(['redis', 'valkey'] as const)('a cluster of %s', (program) => {
  const keep = useCleanup();
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  let target: Target;
  const everywhere = (...commands: string[]) => Promise.all(cluster.nodes.map((node) => ask(node, ...commands)));
  const counts = () => Promise.all(cluster.nodes.map(commandCounts));
  beforeAll(async () => {
    cluster = await keep(startCluster(program));
    target = await keep(connectLive(address(cluster.url)));
  });
  beforeEach(() => everywhere('FLUSHALL', 'SCRIPT FLUSH', 'CONFIG RESETSTAT').then(() => {}));

  test('hashes keys as the server does', async () => {
    const key = fc.string({ unit: fc.constantFrom(...'{}{}ab\xff\0') });
    const property = fc.asyncProperty(key, async (name) => {
      expect(`:${slotOf(name)}\r\n`).toBe(await ask(cluster.nodes[0], ['CLUSTER', 'KEYSLOT', name]));
    });
    await fc.assert(property, runs(50));
  });

  test('sends each run straight to the node of its key, after the first redirect', async () => {
    await target.run(evaluate('return 1', ['a']));
    await everywhere('CONFIG RESETSTAT');
    for (const key of KEYS) expect((await target.run(evaluate(INCR, [key]))).reply).toBe(1);
    expect((await everywhere('INFO errorstats')).join()).not.toContain('MOVED');
    expect(await target.send(['GET', 'a'])).toBe('1');
    expect(await target.send(['DBSIZE'])).toBe(3);
  });

  test('loads scripts and libraries on every primary', async () => {
    await target.load(script(INCR));
    expect(await everywhere(`SCRIPT EXISTS ${sha1(INCR)}`)).toEqual(Array(3).fill('*1\r\n:1\r\n'));
    await ask(cluster.nodes[2], 'SCRIPT FLUSH');
    expect(await target.send(['SCRIPT', 'EXISTS', sha1(INCR)])).toEqual([0]);
    expect((await target.run(bySha(INCR, ['a']))).reply).toBe(1);
    expect((await target.run(fcall('return keys[1]', ['c']))).reply).toBe('c');
    expect(await everywhere('FCALL f 0')).toEqual(Array(3).fill('$-1\r\n'));
  });

  test('explains a cross-slot call, and sends nothing', async () => {
    for (const request of [evaluate(INCR, ['a', 'b']), fcall('return 1', ['a', 'b'])]) {
      await expect(target.run(request)).rejects.toThrow(/a is in slot 15495 and b in slot 3300.*hash tag/);
    }
    expect(await counts()).toEqual([{}, {}, {}]);
    expect((await target.run(evaluate(INCR, ['{a}1', '{a}2']))).reply).toBe(1);
  });

  test('serves a user who may not ask for the slots', async () => {
    await everywhere('ACL SETUSER app on >pw ~* +eval +incr');
    const user = { username: 'app', password: 'pw' };
    const wary = await keep(connectLive(address(cluster.url, user)));
    await expect(wary.run(evaluate(INCR, ['a']))).rejects.toThrow(/CLUSTER NODES does not show it to this user/);
    const limited = await keep(connectLive(address(`${cluster.url}?announced=trust`, user)));
    for (const key of KEYS) expect((await limited.run(evaluate(INCR, [key]))).reply).toBe(1);
    await expect(limited.load(script(INCR))).rejects.toThrow(/cannot list the cluster's primaries: NOPERM/);
  });

  test('runs once a script that itself returns a redirect', async () => {
    const source = `redis.call('INCR', KEYS[1]) return {err='MOVED 15495 127.0.0.1:${cluster.nodes[2].port}'}`;
    expect((await target.run(evaluate(source, ['a']))).reply).toEqual(error(/^MOVED/));
    expect(await target.send(['GET', 'a'])).toBe('1');
  });

  test('kills a script on whichever node it runs', async () => {
    const running = ask(cluster.nodes[1], ['EVAL', 'while true do end', '0']);
    await until(cluster.nodes[1], 'PING', /^-BUSY/);
    expect(await target.kill()).toEqual(OK);
    expect(await running).toMatch(/killed by user/);
  });

  test('dry-runs on the keys of any node', async () => {
    const dry = await keep(connectDryRun(address(cluster.url)));
    for (const key of KEYS) {
      await target.send(['SET', key, '41']);
      expect(await dry.run(evaluate(INCR, [key]))).toMatchObject({ reply: 42, notes: [] });
      expect(await target.send(['GET', key])).toBe('41');
    }
    await expect(dry.run(evaluate(INCR, ['a', 'b']))).rejects.toThrow(/one hash slot/);
    const { notes } = await dry.run(evaluate("return redis.call('GET', 'b')", ['a']));
    expect(notes).toEqual([expect.stringMatching(/several hash slots/)]);
  });

  test('follows a slot while it migrates, and after', async () => {
    const [from, to] = cluster.nodes;
    const slot = slotOf('b');
    await ask(to, `CLUSTER SETSLOT ${slot} IMPORTING ${from.id}`);
    await ask(from, `CLUSTER SETSLOT ${slot} MIGRATING ${to.id}`);
    expect((await target.run(evaluate(INCR, ['b']))).reply).toBe(1);
    for (const node of [to, from]) await ask(node, `CLUSTER SETSLOT ${slot} NODE ${to.id}`);
    expect((await target.run(evaluate(INCR, ['b']))).reply).toBe(2);
    expect(await ask(to, 'GET b')).toBe('$1\r\n2\r\n');
  });

  test('finds the new owner of a slot whose primary is down', async () => {
    const [first, heir, lost] = cluster.nodes;
    await target.run(evaluate('return 1', ['a']));
    await lost.stop();
    for (const node of [heir, first]) await ask(node, `CLUSTER SETSLOT ${slotOf('a')} NODE ${heir.id}`);
    expect((await target.run(evaluate(INCR, ['a']))).reply).toBe(1);
    expect(await ask(heir, 'GET a')).toBe('$1\r\n1\r\n');
  });
});
