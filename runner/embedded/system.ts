/** Unix milliseconds. The fraction gives TIME its microseconds; the wall clock keeps it right after a sleep. */
export function systemClock(): number {
  const wall = Date.now();
  const precise = performance.timeOrigin + performance.now();
  return Math.min(Math.max(precise, wall), wall + 0.999);
}

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

/** The milliseconds of processor time that this process has used. */
export function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
