// Real servers in the shapes that people deploy, all on loopback.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createConnection, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { programPath } from './programs';
import { connectRaw } from './raw-client';
import { freePort, type Options, type RedisServer, startRedis } from './redis-server';

export const PRODUCTS = ['redis', 'redis-6.2', 'valkey'] as const;

/** Sends commands on a connection of their own, and gives the last raw reply. A string is split at spaces. */
export async function ask({ port }: { port: number }, ...commands: (string | string[])[]) {
  const client = await connectRaw(port);
  try {
    const argvs = commands.map((command) => (typeof command === 'string' ? command.split(' ') : command));
    return (await Promise.all(argvs.map((argv) => client.send(...argv)))).at(-1) as string;
  } finally {
    client.close();
  }
}

export function until(server: { port: number }, command: string, pattern: RegExp) {
  return vi.waitFor(async () => expect(await ask(server, command)).toMatch(pattern), { timeout: 50_000 });
}

/** How often the server ran each command since CONFIG RESETSTAT, apart from that and INFO. */
export async function commandCounts(server: { port: number }) {
  const rows = [...(await ask(server, 'INFO commandstats')).matchAll(/cmdstat_(\S+):calls=(\d+)/g)];
  const others = rows.filter(([, name]) => !/^(config|info)/.test(name));
  return Object.fromEntries(others.map(([, name, calls]) => [name, Number(calls)]));
}

/** Gives a function that keeps something until the end of the file or suite, and then stops it. */
export function useCleanup() {
  const kept: (() => unknown)[] = [];
  afterAll(async () => {
    for (const stop of kept.reverse()) await stop();
  });
  return async <T extends { stop(): unknown } | { close(): unknown }>(starting: T | Promise<T>) => {
    const started = await starting;
    kept.push(() => ('stop' in started ? started.stop() : started.close()));
    return started;
  };
}

/** Three primaries, which own slots 0-5460, 5461-10922 and 10923-16383. Keys `b`, `c` and `a` fall in those. */
export async function startCluster(
  program: Options['program'] = 'redis',
  certificates?: Certificates,
  more: string[] = [],
) {
  const nodes: (RedisServer & { id: string; tlsUrl?: string })[] = [];
  for (const [at, range] of ['0 5460', '5461 10922', '10923 16383'].entries()) {
    const bus = await freePort();
    const config = ['cluster-enabled yes', `cluster-port ${bus}`, 'busy-reply-threshold 20', ...more];
    const node = await (certificates
      ? startTlsRedis(certificates, { program, config: [...config, 'tls-cluster yes'] })
      : startRedis({ program, config }));
    await ask(node, `CLUSTER SET-CONFIG-EPOCH ${at + 1}`, `CLUSTER ADDSLOTSRANGE ${range}`);
    for (const other of nodes) await ask(other, `CLUSTER MEET 127.0.0.1 ${node.port} ${bus}`);
    nodes.push({ ...node, id: (await ask(node, 'CLUSTER MYID')).split('\r\n')[1] });
  }
  for (const node of nodes) await until(node, 'CLUSTER INFO', /cluster_state:ok/);
  return { nodes, url: nodes[0].url, stop: () => Promise.all(nodes.map((node) => node.stop())) };
}

/** An authority, a server certificate for 127.0.0.1, one for another name, a client's, and an unrelated authority. */
export function makeCertificates() {
  const folder = mkdtempSync(path.join(tmpdir(), 'certificates-'));
  const make = (name: string, ...more: string[]) => {
    const [cert, key] = ['crt', 'key'].map((extension) => path.join(folder, `${name}.${extension}`));
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ');
    const output = ['-subj', `/CN=${name}`, '-out', cert, '-keyout', key];
    execFileSync(programPath('openssl'), [...request, ...output, ...more], { stdio: 'pipe' });
    return { cert, key };
  };
  const ca = make('ca');
  const signed = (name: string, altName: string) =>
    make(name, '-CA', ca.cert, '-CAkey', ca.key, '-addext', `subjectAltName=${altName}`);
  return {
    ca,
    server: signed('server', 'IP:127.0.0.1'),
    client: signed('client', 'DNS:client.test'),
    stranger: make('stranger'),
    stop: () => rmSync(folder, { recursive: true }),
  };
}

export type Certificates = ReturnType<typeof makeCertificates>;

/** A server that asks for a client certificate on `tlsUrl`, and has a plain port too. */
export async function startTlsRedis(
  certificates: Certificates,
  { identity = certificates.server, config = [], ...options }: Options & { identity?: Certificates['server'] } = {},
) {
  const tlsPort = await freePort();
  const files = { 'cert-file': identity.cert, 'key-file': identity.key, 'ca-cert-file': certificates.ca.cert };
  const tls = [`tls-port ${tlsPort}`, ...Object.entries(files).map(([name, file]) => `tls-${name} "${file}"`)];
  return {
    ...(await startRedis({ ...options, config: [...tls, ...config] })),
    tlsPort,
    tlsUrl: `rediss://127.0.0.1:${tlsPort}`,
  };
}

/** A listener of our own, that does what `serve` says with each connection. */
export async function startListener(serve: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const listener = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    serve(socket);
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    stop() {
      for (const socket of sockets) socket.destroy();
      listener.close();
    },
  };
}

/**
 * Passes bytes on to a server. After a request that matches `cutAt`, it cuts the connection in place of the reply.
 * One that matches `before.request` waits for `before.act`.
 */
export async function startProxy(server: { port: number }) {
  const state: { cutAt?: RegExp; before?: { request: RegExp; act(): Promise<unknown> } } = {};
  const listener = await startListener((client) => {
    const upstream = createConnection(server.port, '127.0.0.1').on('error', () => client.destroy());
    let cutting = false;
    client.on('close', () => upstream.destroy());
    client.on('data', async (data) => {
      cutting ||= !!state.cutAt?.test(data.toString('latin1'));
      if (state.before?.request.test(data.toString('latin1'))) {
        client.pause();
        await state.before.act();
        client.resume();
      }
      upstream.write(data);
    });
    upstream.on('data', (data) => (cutting ? client.destroy() : client.write(data)));
  });
  return Object.assign(state, listener);
}
