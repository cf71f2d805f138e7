import type { RunRequest, RunResult } from '../../runner/target';
import { encodeInputs, type Inputs } from '../inputs/inputs';
import type { Runnable } from '../scripts/runnable';
import type { Destination } from '../targets/destination';

/** A run that has finished. */
export interface Run {
  runnable: Runnable;
  inputs: Inputs;
  destination: Destination;
  request: RunRequest;
  result: RunResult;
  /** In Unix milliseconds. */
  finishedAt: number;
}

/** Only the embedded engine gets setup commands. In a dry run they would hide what the server's data does. */
export function buildRequest({ callee, flavor }: Runnable, inputs: Inputs, { kind }: Destination): RunRequest {
  const { keys, args, setup } = encodeInputs(inputs);
  return { callee, keys, args, flavor, trace: kind !== 'live', ...(kind === 'embedded' && { setup }) };
}
