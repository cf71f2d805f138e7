import { UserError } from '../../core/user-error';

/** A library was not loaded, as that takes functions from a live server. The editor asks; the CLI names its option. */
export class NeedsReplace extends UserError {
  /** `loss` is a whole sentence. */
  constructor(readonly loss: string) {
    super(`${loss} Nothing was loaded. To replace the library all the same, add --replace`);
  }
}

/** Checks a field, as each bundle has its own copy of the class. */
export function needsReplace(error: unknown): error is NeedsReplace {
  return error instanceof Error && 'loss' in error;
}
