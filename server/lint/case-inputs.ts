import { callsOf } from '../../core/cases/case';
import { casesOf, isSameFile } from '../../core/cases/case-files';
import type { ReadText } from '../../core/script/source';
import type { DeclaredInputs } from '../analysis/finding';

/** How many inputs each call in a script's case file gives. A broken case is for `redis-lua test` to report. */
export function caseInputs(script: string, read?: ReadText): DeclaredInputs[] {
  return casesOf(script, read).flatMap((one) =>
    callsOf(one)
      .filter((call) => isSameFile(call.script, script))
      .map(({ keys, args, functionName }) => ({
        source: `the case "${one.name}"`,
        keys: keys.length,
        args: args.length,
        functionName,
      })),
  );
}
