// The engine's thread of `redis-lua serve`.

import type { MessagePort } from 'node:worker_threads';
import type { ServerKind } from '../core/dialect/releases';
import { Engine } from '../engine/engine';
import { Limits } from '../runner/embedded/limits';
import { systemOptions } from '../runner/embedded/system';
import { Channel } from '../runner/thread/channel';
import { answerWhileBusy } from './busy';
import { Host } from './host';
import { processFacts } from './process-facts';

export interface ServeSetup {
  wire: MessagePort;
  port: number;
  serverKind?: ServerKind;
}

export type Methods = typeof methods;

const methods = {
  serve({ wire, port, serverKind }: ServeSetup): void {
    const limits = new Limits();
    const engine = new Engine({ ...systemOptions(limits), serverKind });
    engine.clients.port = port;
    engine.processFacts = processFacts;
    answerWhileBusy(engine, limits, new Host(engine, limits, wire));
  },
};

new Channel().serve(methods);
