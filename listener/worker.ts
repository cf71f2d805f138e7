// The engine's thread of `redis-lua serve`.

import { randomBytes } from 'node:crypto';
import { machine, release, type } from 'node:os';
import type { MessagePort } from 'node:worker_threads';
import type { Bytes } from '../core/bytes';
import type { ServerKind } from '../core/dialect/releases';
import type { ProcessFacts } from '../engine/commands/server/info';
import { Engine } from '../engine/engine';
import { Profiler } from '../engine/profile/profiler';
import { ScriptCounters, type ScriptCounts } from '../runner/coverage/counters';
import { type CopyStart, startAsCopy } from '../runner/dry-run/private-copy';
import { Limits } from '../runner/embedded/limits';
import { type ServerReads, serverAsker, serverLoader } from '../runner/embedded/server-loader';
import { systemOptions } from '../runner/embedded/system';
import { Channel } from '../runner/thread/channel';
import { BusyWatch } from './busy';
import { Failures, type ScriptFailure } from './failures';
import { Host } from './host';
import { OwnSockets } from './own-sockets';

const RUN_ID = randomBytes(20).toString('hex');

/** What INFO says of the process. Memory is that of the calling thread, with its garbage. */
export function processFacts(): ProcessFacts {
  const { heapUsed, external, rss } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  return {
    id: process.pid,
    runId: RUN_ID,
    os: `${type()} ${release()} ${machine()}`,
    uptime: process.uptime(),
    memory: heapUsed + external,
    residentMemory: rss,
    userSeconds: user / 1e6,
    systemSeconds: system / 1e6,
  };
}

export interface EngineSetup {
  serverKind?: ServerKind;
  /** Fixes the clock, in Unix milliseconds. */
  now?: number;
  coverage?: boolean;
  profile?: boolean;
}

interface ServeSetup extends EngineSetup {
  wire: MessagePort;
  copy?: CopyStart;
}

/** What the clients did. */
export interface ServeReport {
  connections: number;
  failures: ScriptFailure[];
  counts: ScriptCounts[];
  profiles: ReturnType<Profiler['take']>;
  /** The error for the first request that the engine does not support. */
  unsupported?: Bytes;
}

/** While a script is busy, this has the descriptor of the socket on which nobody accepts. */
export interface BusyEvent {
  descriptor?: number;
}

export type Methods = typeof methods;

const channel = new Channel<BusyEvent, ServerReads>();
const limits = new Limits(channel);
const failures = new Failures();
const counters = new ScriptCounters();
let engine: Engine;
let sockets: OwnSockets;

const methods = {
  serve({ wire, copy, serverKind, now, coverage, profile }: ServeSetup): void {
    const ask = serverAsker(channel, limits);
    engine = new Engine({ ...systemOptions(limits), serverKind, loader: copy && serverLoader(ask, () => engine.now) });
    engine.processFacts = processFacts;
    if (now !== undefined) engine.clock = () => now;
    if (copy) startAsCopy(engine, ask, copy);

    const host = new Host(engine, limits, wire, copy?.db);
    host.onError = (argv, text) => failures.refused(argv, text);
    sockets = new OwnSockets((link, address) => host.open(link, address));
    const busy = new BusyWatch(engine, {
      changed: (isBusy) => channel.post({ descriptor: isBusy ? sockets.descriptor : undefined }),
      serveWaiting() {
        host.serveWaiting();
        sockets.takeWaiting();
      },
    });
    limits.onPoll = () => busy.poll();
    engine.observer = {
      counts: coverage ? counters.counts : undefined,
      profiler: profile ? new Profiler() : undefined,
      ended(reply, run) {
        busy.ended();
        failures.ended(reply, run);
      },
    };
  },

  /** Gives the port, or nothing where this thread cannot hold the sockets. */
  async listen(wanted: number): Promise<number | undefined> {
    const port = await sockets.listen(wanted);
    if (port !== undefined) engine.clients.port = port;
    return port;
  },

  /** The other thread listens on this port. */
  relayedFrom(port: number): void {
    engine.clients.port = port;
  },

  report(): ServeReport {
    engine.clients.shuttingDown = true;
    const { clients, observer, unsupported } = engine;
    const profiles = observer?.profiler?.take() ?? [];
    return { connections: clients.opened, failures: failures.all, counts: counters.take(), profiles, unsupported };
  },
};

channel.serve(methods);
