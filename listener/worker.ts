// The engine's thread of `redis-lua serve`.
import { type MessagePort, workerData } from 'node:worker_threads';
import { Engine } from '../engine/engine';
import { Limits } from '../runner/embedded/limits';
import { cpuTime, randomSeed, systemClock } from '../runner/embedded/system';
import { answerWhileBusy } from './busy';
import { Host } from './host';
import { processFacts } from './process-facts';

export interface ServeSetup {
  wire: MessagePort;
  port: number;
  flavor?: 'redis' | 'valkey';
}

const { wire, port, flavor }: ServeSetup = workerData;
const limits = new Limits();
const engine = new Engine({ clock: systemClock, cpuTime, seed: randomSeed(), watchdog: limits, flavor });
engine.clients.port = port;
engine.processFacts = processFacts;
answerWhileBusy(engine, limits, new Host(engine, limits, wire));
