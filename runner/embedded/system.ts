import type { EngineOptions } from '../../engine/engine';
import type { Watchdog } from '../../engine/watchdog';

/** What an engine takes from this computer: its clocks and a random seed. */
export function systemOptions(watchdog: Watchdog): EngineOptions {
  return { clock: systemClock, cpuTime, seed: Math.floor(Math.random() * 2 ** 32), watchdog };
}

/** Unix milliseconds. The fraction gives TIME its microseconds; the wall clock keeps it right after a sleep. */
function systemClock(): number {
  const wall = Date.now();
  const precise = performance.timeOrigin + performance.now();
  return Math.min(Math.max(precise, wall), wall + 0.999);
}

/** The milliseconds of processor time that this process has used. */
function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
