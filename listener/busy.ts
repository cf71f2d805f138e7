import type { Engine } from '../engine/engine';
import type { ScriptRun } from '../engine/scripting/observer';
import { Abort, SCRIPT_KILLED } from '../engine/watchdog';
import type { Limits } from '../runner/embedded/limits';
import type { Host } from './host';

/** Once a script has run for `busy-reply-threshold`, other clients get BUSY, and may kill it. */
export function answerWhileBusy(engine: Engine, limits: Limits, host: Host): void {
  let running: ScriptRun | undefined;
  let startedAt = 0;
  let serving = false;
  engine.observer = {
    started(run) {
      running = run;
      startedAt = performance.now();
    },
    ended() {
      running = undefined;
      engine.busy = undefined;
    },
  };
  limits.onPoll = () => {
    const threshold = engine.settings['busy-reply-threshold'];
    if (!running || serving || performance.now() - startedAt < threshold) return;
    engine.busy ??= { run: running, killed: false };
    serving = true;
    host.serveWaiting();
    serving = false;
    if (engine.busy.killed) throw new Abort(SCRIPT_KILLED, 'killed');
  };
}
