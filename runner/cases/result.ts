import type { Location } from '../../core/user-error';

/** `unchecked`: it expects nothing. `error`: it could not be run, as with a bad setup command or a refusal. */
export type CaseStatus = 'passed' | 'failed' | 'unchecked' | 'skipped' | 'error';

/** A command or log line of a script, written for people. */
export interface TraceLine {
  text: string;
  location?: Location;
}

export interface CaseResult {
  status: CaseStatus;
  elapsedMs: number;
  /** Why it did not pass, and the place that this is about. */
  message?: string;
  location?: Location;
  expected?: string;
  actual?: string;
  /** Where the script raised an error, or was stopped. */
  raisedAt?: Location;
  /** It failed only by its budget, which a server cannot check. */
  isOverBudget?: boolean;
  trace?: TraceLine[];
}
