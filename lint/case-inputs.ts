import { callsOf } from '../core/cases/case';
import { casesOf, isSameFile } from '../core/cases/case-files';
import type { ReadText } from '../core/script/source';
import type { DeclaredInputs } from './finding';

/** How many inputs each call in a script's cases gives. A broken case is `redis-lua test`'s to report. */
export function caseInputs(scriptFile: string, read?: ReadText): DeclaredInputs[] {
  return casesOf(scriptFile, read).flatMap((testCase) =>
    callsOf(testCase)
      .filter((call) => isSameFile(call.script, scriptFile))
      .map(({ keys, args, functionName }) => ({
        source: `the case "${testCase.name}"`,
        keys: keys.length,
        args: args.length,
        functionName,
      })),
  );
}
