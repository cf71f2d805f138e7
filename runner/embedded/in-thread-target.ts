import type { Bytes } from '../../core/bytes';
import { errorReply, type Reply } from '../../core/reply';
import { Engine } from '../../engine/engine';
import { NOT_BUSY } from '../../engine/watchdog';
import { loadCommand } from '../invocation';
import type { Target } from '../target';
import { commandOnEngine, runOnEngine } from './execute';
import { Limits } from './limits';
import { systemOptions } from './system';

/**
 * The engine on the caller's thread, under the same limits. It suits a command that does one job and has nothing
 * to keep responsive: starting a worker would take longer than a small run.
 */
export function inThreadTarget(): Target {
  const limits = new Limits();
  const engine = new Engine(systemOptions(limits));
  const connection = engine.connect();
  const send = async (argv: Bytes[]): Promise<Reply> => commandOnEngine(connection, limits, argv);
  return {
    kind: 'embedded',
    label: 'Embedded engine',
    run: async (request) => runOnEngine(engine, limits, request),
    load: (script) => send(loadCommand(script)),
    send,
    kill: async () => errorReply(NOT_BUSY),
    close: async () => {},
  };
}
