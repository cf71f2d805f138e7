import type { RunRequest, RunResult } from '../../runner/target';
import type { ScriptReference } from '../../server/protocol';
import { encodeInputs, type Inputs } from '../inputs/inputs';
import type { EntryPoint } from '../scripts/entry-point';
import type { Destination } from '../targets/destination';

/** The rows of changed keys that Open as Text gets: about as many lines as an editor opens without strain. */
export const MAX_TEXT_ROWS = 100_000;

/** Asks a run for all that the panel can show or save. */
export const FULL_RESULT = { trace: true, profile: true, saveable: true, maxRows: MAX_TEXT_ROWS };

/** A run that has finished. */
export interface Run {
  entryPoint: EntryPoint;
  inputs: Inputs;
  destination: Destination;
  request: RunRequest;
  result: RunResult;
  /** In Unix milliseconds. */
  finishedAt: number;
  /** The case that gave the inputs. */
  savedCase?: ScriptReference;
  /** Whether the cost of each line is on show. */
  showsProfile?: boolean;
}

/** Only the embedded engine gets setup commands. In a dry run they would hide what the server's data does. */
export function buildRequest({ callee, serverKind }: EntryPoint, inputs: Inputs, { kind }: Destination): RunRequest {
  const { keys, args, setup } = encodeInputs(inputs);
  const request = { callee, keys, args, serverKind, ...FULL_RESULT };
  if (kind === 'live') return { ...request, trace: false, profile: false };
  return kind === 'embedded' ? { ...request, setup } : request;
}
