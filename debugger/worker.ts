// The debugger's thread: it holds the engine, and pauses a script by blocking.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Channel } from '../runner/thread/channel';
import { Runtime } from './runtime/runtime';

const channel = new Channel(parentPort as MessagePort, workerData);
channel.serve(new Runtime(channel));
