import type { Bytes } from '../core/bytes';
import { MAX_CLOCK_MS } from '../core/cases/case';
import { OK, type Reply } from '../core/reply';
import { busyError, refuse } from '../engine/clients/admission';
import type { Connection } from '../engine/connection';
import type { Engine } from '../engine/engine';
import { wrongArity } from '../engine/errors';

const COMMAND = 'clock.advance';

export function isClockAdvance([name]: Bytes[]): boolean {
  return name.length === COMMAND.length && name.toLowerCase() === COMMAND;
}

/** Lets clients move an engine's clock, fixed or not. The engine does not know the command, so no script can call it. */
export class TestClock {
  private advancedMs = 0;

  constructor(
    private readonly engine: Engine,
    private readonly moved: () => void,
  ) {
    const { clock } = engine;
    engine.clock = () => clock() + this.advancedMs;
  }

  advance(argv: Bytes[], connection: Connection): Reply {
    const problem = this.problemWith(argv, connection);
    if (problem) return refuse(undefined, problem, connection);
    this.advancedMs += Number(argv[1]);
    this.moved();
    return OK;
  }

  private problemWith(argv: Bytes[], connection: Connection): Bytes | undefined {
    const { engine } = this;
    if (argv.length !== 2) return wrongArity(COMMAND).text;
    if (engine.busy) return busyError(engine.busy.run);
    if (connection.transaction) return 'ERR Command not allowed inside a transaction';
    if (!/^\d+$/.test(argv[1])) return 'ERR CLOCK.ADVANCE takes a whole number of milliseconds, 0 or more';
    return engine.clock() + Number(argv[1]) > MAX_CLOCK_MS ? 'ERR the clock cannot pass the year 2255' : undefined;
  }
}
