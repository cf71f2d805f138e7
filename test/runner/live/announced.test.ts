// Addresses that a cluster or a Sentinel announces, and that lead to another server.
import { describe, expect, test } from 'vitest';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { ClusterMembers } from '../../../runner/live/cluster';
import { connectLive } from '../../../runner/live/live-target';
import type { ServerNode } from '../../../runner/live/node';
import {
  ask,
  commandCounts,
  startCluster,
  startListener,
  startProxy,
  until,
  useCleanup,
} from '../../support/deployments';
import { lacks } from '../../support/programs';
import { freePort, startRedis } from '../../support/redis-server';
import { address, evaluate, INCR, script } from './requests';

describe.skipIf(lacks('redis'))('a wrong announced address', () => {
  const keep = useCleanup();

  test('is not used for the node that the URL names', async () => {
    const other = await keep(startRedis());
    const config = ['cluster-enabled yes', `cluster-port ${await freePort()}`, `cluster-announce-port ${other.port}`];
    const node = await keep(startRedis({ config }));
    await ask(node, 'CLUSTER ADDSLOTSRANGE 0 16383');
    await until(node, 'CLUSTER INFO', /cluster_state:ok/);
    const target = await keep(connectLive(address(node.url)));
    await target.load(script(INCR));
    expect((await target.run(evaluate(INCR, ['a']))).reply).toBe(1);
    expect((await (await keep(connectDryRun(address(node.url)))).run(evaluate(INCR, ['a']))).reply).toBe(2);
    await target.kill();
    expect(await commandCounts(other)).toEqual({});
  });

  test('gets no script and no password, and the error says who announced it', async () => {
    const { nodes, url } = await keep(startCluster());
    const target = await keep(connectLive(address(url, { password: 'hunter2' })));
    const announce = async (port: number) => {
      await ask(nodes[2], `CONFIG SET cluster-announce-port ${port}`);
      await until(nodes[0], 'CLUSTER NODES', new RegExp(`${nodes[2].id} \\S+:${port}@`));
    };
    const announcer = `which the cluster node 127.0.0.1:${nodes[0].port} announced`;
    for (const config of [[], ['cluster-enabled yes', `cluster-port ${await freePort()}`]]) {
      const other = await keep(startRedis({ config }));
      await announce(other.port);
      await expect(target.run(evaluate(INCR, ['a']))).rejects.toThrow(`${announcer}: another server answers there`);
      await expect(target.load(script(INCR))).rejects.toThrow('another server answers there');
      expect(Object.keys(await commandCounts(other)).sort()).toEqual(['cluster|myid', 'hello']);
    }
    await announce(await freePort());
    await expect(target.run(evaluate(INCR, ['a']))).rejects.toThrow(`${announcer}: the connection was refused`);

    // The other server answers nothing without a password.
    let received = '';
    const locked = await keep(
      startListener((socket) =>
        socket.on('data', (data) => {
          received += data;
          socket.write('-NOAUTH Authentication required.\r\n'.repeat(`${data}`.split('*').length - 1));
        }),
      ),
    );
    await announce(locked.port);
    await expect(target.run(evaluate(INCR, ['a']))).rejects.toThrow(/the password was not sent there/);
    expect(received).toMatch(/HELLO/);
    expect(received).not.toMatch(/hunter2|EVAL/);
  });

  test('gets no password where it answers HELLO, but will not say who it is', async () => {
    const { nodes, url } = await keep(startCluster());
    const config = ['cluster-enabled yes', `cluster-port ${await freePort()}`, 'user default on nopass +@all -cluster'];
    const other = await keep(startRedis({ config }));
    await ask(nodes[2], `CONFIG SET cluster-announce-port ${other.port}`);
    await until(nodes[0], 'CLUSTER NODES', new RegExp(`:${other.port}@`));
    for (const password of ['hunter2', undefined]) {
      const target = await keep(connectLive(address(url, { password })));
      await expect(target.run(evaluate(INCR, ['a']))).rejects.toThrow('it does not say who it is');
    }
    expect(await ask(other, 'INFO commandstats')).not.toMatch(/auth|eval/);
  });

  test('may get the password once the URL vouches for it', async () => {
    const { nodes, url } = await keep(startCluster());
    for (const node of nodes) await ask(node, 'CONFIG SET requirepass hunter2');
    const run = async (query: string) =>
      (await keep(connectLive(address(url + query, { password: 'hunter2' })))).run(evaluate(INCR, ['a']));
    await expect(run('')).rejects.toThrow(/does not fit its bus port.*add \?announced=trust/);
    expect((await run('?announced=trust')).reply).toBe(1);
  });

  test('of a Sentinel behind a tunnel gets no password', async () => {
    const primary = await keep(startRedis({ config: ['requirepass hunter2'] }));
    const config = [`sentinel monitor main 127.0.0.1 ${primary.port} 1`];
    const tunnel = await keep(startProxy(await keep(startRedis({ config, args: ['--sentinel'] }))));
    const url = `redis+sentinel://:hunter2@127.0.0.1:${tunnel.port}/main`;
    await expect(connectLive(address(url))).rejects.toThrow(/is a port mapping to .* the password was not sent/);
    expect(await (await keep(connectLive(address(`${url}?announced=trust`)))).send(['DBSIZE'])).toBe(0);
  });

  test('of a Sentinel gets no script', async () => {
    const primary = await keep(startRedis());
    const config = [`sentinel monitor main 127.0.0.1 ${primary.port} 1`];
    const sentinel = await keep(startRedis({ config, args: ['--sentinel'] }));
    await until(sentinel, 'SENTINEL MASTER main', /runid\r\n\$40/);
    // It stands for a Sentinel in whose network the primary has the port that here is the other server's.
    const other = await keep(startRedis());
    const mapped = await keep(
      startListener((socket) => {
        const replies = ['HELLO 2', 'SENTINEL GET-MASTER-ADDR-BY-NAME main', 'SENTINEL MASTER main', 'CLIENT INFO'];
        socket.on('data', async (data) => {
          for (const command of replies.splice(0, `${data}`.split('*').length - 1)) {
            socket.write((await ask(sentinel, command)).replaceAll(`${primary.port}`, `${other.port}`));
          }
        });
      }),
    );
    await expect(connectLive(address(`redis+sentinel://127.0.0.1:${mapped.port}/main`))).rejects.toThrow(
      /which the Sentinel .* announced: another server answers there/,
    );
  });
});

test.each([
  ['10.0.0.1', '10.0.0.1', '10.0.0.2:7001@17001 connected', undefined],
  ['10.0.0.1', '10.0.0.1', '10.0.0.2:6379@17001 connected', /does not fit its bus port/],
  ['10.0.0.1', '10.0.0.1', '10.0.0.2:6379@16379 disconnected', /does not reach it/],
  ['10.0.0.1', '10.0.0.1', '127.0.0.1:7001@17001 connected', /is this computer/],
  ['127.0.0.1', '172.17.0.2', '172.17.0.3:7001@17001 connected', /its own address as 172.17.0.2:7000/],
  ['127.0.0.1', '127.0.0.1', '127.0.0.1:7001@17001 connected', undefined],
  ['127.0.0.2', '127.0.0.2', '127.0.0.1:7001@17001 connected', /may be a tunnel/],
])('where %s calls itself %s, the doubt about %s is %s', (host, own, announced, doubt) => {
  const endpoint = { host, port: 7000 };
  const entry = { endpoint, socket: { ends: { remote: endpoint, local: { host, port: 50_000 } } } } as ServerNode;
  const members = new ClusterMembers(entry);
  const [peer, port, bus, link] = announced.split(/[:@ ]/);
  const nodes = `aa ${own}:7000@17000 myself,master -\nbb ${peer}:${port}@${bus},,shard-id=1 master - 0 0 2 ${link}\n`;
  members.learn(nodes, 'id=1 addr=127.0.0.1:50000 fd=8', entry);
  expect(members.endpointOf(peer, Number(port), entry).announcement?.doubt).toEqual(
    doubt && expect.stringMatching(doubt),
  );
});
