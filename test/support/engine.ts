import { encodeReply } from '../../core/resp';
import { Engine, type EngineOptions } from '../../engine/engine';

/** One connection to a fresh engine. `send` gives raw RESP, as a raw client of a real server does. */
export function connectEngine(options: Partial<EngineOptions> = {}) {
  const engine = new Engine({ clock: Date.now, seed: 1, ...options });
  const connection = engine.connect();
  return {
    engine,
    connection,
    send: (...argv: string[]) => encodeReply(engine.execute(connection, argv), connection.resp),
  };
}
