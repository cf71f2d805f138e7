import type { CallSignature } from '../../core/script/signature';
import type { Callee, RunRequest } from '../../runner/target';

/** Something that the user can run: a script, one function of a library, or a SHA or function on the target. */
export interface EntryPoint {
  /** Stays the same through edits. Inputs are remembered under it. */
  id: string;
  title: string;
  callee: Callee;
  signature: CallSignature;
  serverKind?: RunRequest['serverKind'];
  /** Picks its string in a host file. */
  offset?: number;
}

/** For code that we cannot see. */
export const UNKNOWN_SIGNATURE: CallSignature = {
  keys: { names: [], variadic: true },
  args: { names: [], variadic: true },
};
