import { callsOf } from '../core/cases/case';
import { casesOf } from '../core/cases/case-files';
import { isAddressOf } from '../core/script/address';
import type { Script } from '../core/script/script';
import type { ReadText } from '../core/script/source';
import type { DeclaredInputs } from './finding';

/** How many inputs each call in a script's cases gives. A broken case is `redis-lua test`'s to report. */
export function caseInputs(script: Script, read?: ReadText): DeclaredInputs[] {
  return casesOf(script, read).flatMap((testCase) =>
    callsOf(testCase)
      .filter((call) => isAddressOf(call.script, script))
      .map(({ keys, args, functionName }) => ({
        source: `the case "${testCase.name}"`,
        keys: keys.length,
        args: args.length,
        functionName,
      })),
  );
}
