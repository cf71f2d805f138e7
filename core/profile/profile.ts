// What a script would cost Redis, as plain data that can cross threads. docs/profiling.md states the method.
import type { Bytes } from '../bytes';

export interface Cost {
  /** The estimate of Redis's time, in nanoseconds. */
  ns: number;
  commands: number;
  /** How many elements those commands walked or moved. */
  elements: number;
}

export interface StatementCost extends Cost {
  /** Where it starts in the script's bytes, and on which line of them. */
  offset: number;
  line: number;
  runs: number;
}

/** A function, as reached by one chain of calls. A function that calls itself is in the chain once. */
export interface ProfileNode {
  /** The index of its caller, which comes before it, or -1. */
  parent: number;
  /** The name that it was declared with. */
  name?: Bytes;
  /** Where it starts in the script's bytes. It tells functions apart. */
  offset: number;
  /** The line of the script's bytes on which it is declared, or 0 for the script itself. */
  line: number;
  calls: number;
  /** Its own work, without that of the functions that it calls. */
  statements: StatementCost[];
}

/** One or more runs of a script, or of the functions of a library. */
export interface Profile extends Cost {
  runs: number;
  /** The part of `ns` that belongs to no line: starting the script, and giving it its keys and arguments. */
  startNs: number;
  nodes: ProfileNode[];
}

export function noCost(): Cost {
  return { ns: 0, commands: 0, elements: 0 };
}

export function addCost(total: Cost, { ns, commands, elements }: Cost): void {
  total.ns += ns;
  total.commands += commands;
  total.elements += elements;
}

/** Milliseconds, to three digits and with no exponent. */
export function formatMs(ns: number): string {
  const ms = ns / 1e6;
  return ms >= 100 ? ms.toFixed(0) : ms.toFixed(ms === 0 ? 0 : Math.min(2 - Math.floor(Math.log10(ms)), 6));
}

/** `stopped`: the engine ended the run, where Redis would have gone on. */
export function describeEstimate({ ns }: Pick<Cost, 'ns'>, stopped = false): string {
  return `Estimated time on Redis: ${formatMs(ns)} ms${stopped ? ' up to where the run was stopped' : ''}`;
}
