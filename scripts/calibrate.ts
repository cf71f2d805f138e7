// Measures what each unit of work costs on real Redis, and writes engine/profile/costs.json. See docs/profiling.md.
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import path from 'node:path';
import { Profiler } from '../engine/profile/profiler';
import { UNITS } from '../engine/profile/units';
import { connectRaw } from '../test/support/raw-client';
import { startRedis } from '../test/support/redis-server';
import { profileOnEngine, type TimedJob, timeOnRedis } from '../test/support/redis-time';
import { CALIBRATION_JOBS } from './calibration-jobs';

/** Each job is timed at several moments, in case the machine is busy at one. */
const PASSES = 3;
const TURNS = 5;

/** How much of each unit a job does. */
function amountsOf(job: TimedJob): number[] {
  const amounts = UNITS.map(() => 0);
  profileOnEngine(job, new Profiler((unit, amount) => (amounts[UNITS.indexOf(unit)] += amount)));
  return amounts;
}

const dot = (first: number[], second: number[]): number =>
  first.reduce((sum, value, at) => sum + value * second[at], 0);

/**
 * The costs, none negative, that bring each job's estimate closest to its time as a ratio. Each round multiplies a cost
 * by the mean error of the jobs, weighted by that unit's share in each.
 */
function fit(amounts: number[][], times: number[]): number[] {
  let costs = UNITS.map((_, unit) => Math.min(...times.map((time, job) => time / amounts[job][unit])) / 3);
  for (let round = 0; round < 3000; round++) {
    const estimates = amounts.map((row) => dot(row, costs));
    const errors = estimates.map((estimate, job) => Math.log(times[job] / estimate));
    costs = costs.map((cost, unit) => {
      const shares = amounts.map((row, job) => (row[unit] * cost) / estimates[job]);
      return cost * Math.exp(dot(shares, errors) / shares.reduce((sum, share) => sum + share));
    });
  }
  return costs;
}

async function main(): Promise<void> {
  const amounts = CALIBRATION_JOBS.map(amountsOf);
  const unused = UNITS.filter((_, unit) => amounts.every((row) => row[unit] === 0));
  if (unused.length > 0) throw new Error(`No job measures ${unused.join(', ')}`);
  const server = await startRedis();
  const client = await connectRaw(server.port);
  const times = CALIBRATION_JOBS.map(() => Infinity);
  const version = /redis_version:(\S+)/.exec(await client.send('INFO', 'server'))?.[1];
  for (let pass = 0; pass < PASSES; pass++) {
    for (const [at, job] of CALIBRATION_JOBS.entries())
      times[at] = Math.min(times[at], await timeOnRedis(client, job, TURNS));
  }
  client.close();
  await server.stop();
  const costs = fit(amounts, times);
  const ns = Object.fromEntries(UNITS.map((unit, at) => [unit, Number(Number(costs[at].toFixed(4)).toPrecision(2))]));
  const file = path.join(__dirname, '../engine/profile/costs.json');
  writeFileSync(file, `${JSON.stringify({ redis: version, processor: cpus()[0].model, ns }, undefined, 2)}\n`);
  console.log('The jobs that fit worst, as estimate / time:');
  const ratios = CALIBRATION_JOBS.map(({ script }, at) => ({ script, ratio: dot(amounts[at], costs) / times[at] }));
  ratios.sort((first, second) => Math.abs(Math.log(second.ratio)) - Math.abs(Math.log(first.ratio)));
  for (const { script, ratio } of ratios.slice(0, 15)) console.log(ratio.toFixed(2), script.slice(-100));
}

main();
