// The debugger's thread: it holds the engine, and pauses a script by blocking.
import { Channel } from '../runner/thread/channel';
import type { RuntimeChannel } from './messages';
import { Runtime } from './runtime/runtime';

const channel: RuntimeChannel = new Channel();
channel.serve(new Runtime(channel));
