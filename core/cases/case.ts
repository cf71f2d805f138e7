import type { Bytes } from '../bytes';
import type { Location } from '../user-error';

/** The clock of a case that sets none: 2023-11-14T22:13:20Z. Stored cases rely on it, and on the seed. */
export const DEFAULT_NOW = 1_700_000_000_000;
export const CASE_SEED = 0;

/** TIME gives microseconds, which stay exact up to here: the year 2255. */
export const MAX_CLOCK_MS = Math.floor(Number.MAX_SAFE_INTEGER / 1000);

/** What a reply must be. `plain` also matches an integer, and `error` is a part of the message. */
export type Expectation =
  | { kind: 'plain' | 'string' | 'error'; text: Bytes }
  /** `text` is from `canonicalJson`. */
  | { kind: 'json'; text: Bytes }
  | { kind: 'nil' }
  | { kind: 'list' | 'unordered'; items: Expectation[] }
  /** A flat list of names and values, with the pairs in any order. With `has`, there may be more of them. */
  | { kind: 'pairs' | 'has'; items: Expectation[] };

export interface Check {
  expected: Expectation;
  line: number;
}

/** The most that one call may cost: its commands, and the estimate of Redis's time. */
export interface Budget {
  commands?: number;
  ms?: number;
  line: number;
}

export interface CallStep {
  kind: 'call';
  line: number;
  /** The script's address. */
  script: string;
  functionName?: string;
  keys: Bytes[];
  args: Bytes[];
  check?: Check;
  budget?: Budget;
}

export interface CommandStep {
  kind: 'command';
  line: number;
  argv: Bytes[];
  /** Without one, the command is setup, and must not fail. */
  check?: Check;
}

export type CaseStep = CallStep | CommandStep | { kind: 'advance'; line: number; ms: number };

/** Plain data, so it can cross threads. */
export interface Case {
  name: string;
  file: string;
  line: number;
  now?: number;
  /** All that it does, in order: `setup`, the call or the `steps`, and `after`. There is at least one call. */
  steps: CaseStep[];
}

export interface CaseProblem {
  message: string;
  location: Location;
}

export interface CaseFile {
  file: string;
  /** The script's address, and the line that names it. */
  script: string;
  scriptLine: number;
  /** Those that have no problem. */
  cases: Case[];
  problems: CaseProblem[];
}

export function callsOf({ steps }: Case): CallStep[] {
  return steps.filter((step) => step.kind === 'call');
}

/** A case that expects nothing is only saved input. */
export function isChecked({ steps }: Case): boolean {
  return steps.some((step) => step.kind !== 'advance' && (step.check || (step.kind === 'call' && step.budget)));
}

export function setsClock({ now, steps }: Case): boolean {
  return now !== undefined || steps.some((step) => step.kind === 'advance');
}

export const CASE_FILE_SUFFIX = /\.test\.ya?ml$/i;
