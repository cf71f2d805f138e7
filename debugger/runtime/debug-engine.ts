import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import type { Reply } from '../../core/reply';
import type { Connection } from '../../engine/connection';
import { Engine } from '../../engine/engine';

/** What the engine asks of the script that is being debugged. */
export interface Replayable {
  /** Called once the script has ended. True if all is back as it was, and the script must run again. */
  startsOver(): boolean;
  /** A value that a replay could not work out again. */
  recorded<T>(read: () => T): T;
}

/** A rollback restores neither statistics nor idle times. */
const UNREPEATABLE = new Set(['info', 'object|idletime']);

/** An engine that can run a script several times for one command, also inside a transaction. */
export class DebugEngine extends Engine {
  script?: Replayable;
  /** Time that went by on the clock while a script was paused, and that expiries have yet to be moved by. */
  pausedMs = 0;

  /** A lock that the application took is still there after a pause, and TIME still agrees with its own clock. */
  override tick(): void {
    if (this.pausedMs > 0) for (const db of this.keyspace.databases) db.postpone(Math.ceil(this.pausedMs));
    this.pausedMs = 0;
    super.tick();
  }

  override invokeWithinLimits(command: Command, argv: Bytes[], connection: Connection): Reply {
    for (;;) {
      const reply = super.invokeWithinLimits(command, argv, connection);
      if (!this.script?.startsOver()) return reply;
    }
  }

  override invoke(command: Command, argv: Bytes[], connection: Connection): Reply {
    if (!this.script || !UNREPEATABLE.has(command.name)) return super.invoke(command, argv, connection);
    return this.script.recorded(() => super.invoke(command, argv, connection));
  }
}
