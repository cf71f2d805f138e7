// The engine's thread of `redis-lua serve`.
import type { MessagePort } from 'node:worker_threads';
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
  flavor?: 'redis' | 'valkey';
}

export type Methods = typeof methods;

const methods = {
  serve({ wire, port, flavor }: ServeSetup): void {
    const limits = new Limits();
    const engine = new Engine({ ...systemOptions(limits), flavor });
    engine.clients.port = port;
    engine.processFacts = processFacts;
    answerWhileBusy(engine, limits, new Host(engine, limits, wire));
  },
};

new Channel().serve(methods);
