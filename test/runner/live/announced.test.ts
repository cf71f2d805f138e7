// Addresses that a cluster or a Sentinel announces, and that lead to another server.
import { describe, expect, test } from 'vitest';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { ClusterMembers } from '../../../runner/live/cluster';
import { connectLive } from '../../../runner/live/live-target';
import type { Node } from '../../../runner/live/node';
import { ask, commandCounts, startCluster, startListener, until, useCleanup } from '../../support/deployments';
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

    // The named node now shows a port mapping, and the other server answers nothing without a password.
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
    await ask(nodes[0], `CONFIG SET cluster-announce-port ${await freePort()}`);
    await expect(target.run(evaluate(INCR, ['a']))).rejects.toThrow(/the password was not sent there/);
    expect(received).toMatch(/HELLO/);
    expect(received).not.toMatch(/hunter2|EVAL/);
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
        const replies = ['HELLO 2', 'SENTINEL GET-MASTER-ADDR-BY-NAME main', 'SENTINEL MASTER main'];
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
  ['10.0.0.1', '10.0.0.2:7001@17001', undefined],
  ['10.0.0.1', '10.0.0.2:6379@17001', /listens on port 7001/],
  ['10.0.0.1', '127.0.0.1:7001@17001', /is this computer/],
  ['localhost', '127.0.0.1:7001@17001', undefined],
])('seen from %s, the doubt about %s is %s', (host, announced, doubt) => {
  const entry = { endpoint: { host, port: 7000 } } as Node;
  const members = new ClusterMembers(entry);
  members.learn(`aa 10.0.0.1:7000@17000 myself,master -\nbb ${announced},,shard-id=1 master -\n`, entry);
  const [peer, port] = announced.split(/[:@]/);
  expect(members.endpointOf(peer, Number(port), entry).announcement?.doubt).toEqual(
    doubt && expect.stringMatching(doubt),
  );
});
