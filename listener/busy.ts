import type { Engine } from '../engine/engine';
import { Abort, SCRIPT_KILLED } from '../engine/watchdog';

/** How often a busy script looks at the sockets. */
const SERVE_EVERY_MS = 2;

interface BusyListener {
  /** A script has become busy, or has ended after that. */
  changed(isBusy: boolean): void;
  /** Serves what other clients have sent. */
  serveWaiting(): void;
}

/** Once a script has run for `busy-reply-threshold`, other clients get BUSY, and may kill it. */
export class BusyWatch {
  /** Set by the script's first poll, so that a short script reads no clock. */
  private startedAt: number | undefined = undefined;
  private nextServeAt = 0;

  constructor(
    private readonly engine: Engine,
    private readonly listener: BusyListener,
  ) {}

  /** Call it from the watchdog's poll. */
  poll(): void {
    const { engine } = this;
    const run = engine.scripting.running;
    if (!run) return;
    const now = performance.now();
    this.startedAt ??= now;
    if (now < this.nextServeAt || now - this.startedAt < engine.settings['busy-reply-threshold']) return;
    if (!engine.busy) this.listener.changed(true);
    engine.busy ??= { run, killed: false };
    // The commands that are served now may poll too.
    this.nextServeAt = Infinity;
    this.listener.serveWaiting();
    this.nextServeAt = performance.now() + SERVE_EVERY_MS;
    if (engine.busy.killed) throw new Abort(SCRIPT_KILLED, 'killed');
  }

  /** Call it at the end of each script. */
  ended(): void {
    this.startedAt = undefined;
    if (this.engine.busy) this.listener.changed(false);
    this.engine.busy = undefined;
  }
}
