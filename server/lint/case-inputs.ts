import path from 'node:path';
import { parse } from 'yaml';
import { type ReadText, readSource } from '../../core/script/source';
import type { DeclaredInputs } from '../analysis/finding';

interface Call {
  name?: string;
  function?: string;
  keys?: unknown[];
  args?: unknown[];
  steps?: unknown;
}

/** How many inputs each case gives. A case file that cannot be read is `redis-lua test`'s to report. */
export function caseInputs(caseFile: string, scriptFile: string, read?: ReadText): DeclaredInputs[] {
  try {
    const { script, cases }: { script?: string; cases: Call[] } = parse(readSource(caseFile, read).text, {
      logLevel: 'error',
    });
    if (script && path.resolve(path.dirname(caseFile), script) !== path.resolve(scriptFile)) return [];
    return cases
      .filter(({ steps }) => !steps)
      .map((call) => ({
        source: `the case "${call.name}"`,
        keys: call.keys?.length ?? 0,
        args: call.args?.length ?? 0,
        functionName: call.function,
      }));
  } catch {
    return [];
  }
}
