import { type Bytes, toBytes } from '../core/bytes';
import { UserError } from '../core/user-error';
import { readSetupFile } from '../runner/setup';
import type { RunRequest } from '../runner/target';
import type { CallOptions } from './options';
import { showResult } from './show-result';
import { withTarget } from './target';

/**
 * What `run` and `evalsha` share. `prepare` reads the script, and makes the calls from what was typed. The exit code
 * is that of the last.
 */
export function call(
  inputs: string[],
  options: CallOptions,
  prepare: (typed: Omit<RunRequest, 'callee'>) => Promise<RunRequest[]>,
): Promise<number> {
  return withTarget(options, async (open) => {
    const requests = await prepare({
      ...splitInputs(inputs),
      setup: options.setup === undefined ? undefined : readSetupFile(options.setup),
      now: options.now,
      timeoutMs: options.timeout,
      trace: options.trace,
    });
    if (options.url !== undefined && !options.dryRun) {
      if (options.setup !== undefined || requests.some(({ setup }) => setup?.length)) {
        throw new UserError('setup commands are never sent to a live server. Add --dry-run to run them on a copy');
      }
      if (requests[0].now !== undefined) throw new UserError("a live server's clock cannot be fixed. Add --dry-run");
    }
    const target = await open();
    let exitCode = 0;
    for (const request of requests) exitCode = showResult(await target.run(request), request, options);
    return exitCode;
  });
}

/** The first lone comma parts the keys from the arguments. */
function splitInputs(inputs: string[]): { keys: Bytes[]; args: Bytes[] } {
  // Node has already replaced such bytes, so the script would get another key than the one that was typed.
  if (inputs.some((word) => word.includes('\ufffd'))) {
    throw new UserError('a key or argument holds bytes that are not UTF-8, which cannot be passed on the command line');
  }
  const words = inputs.map(toBytes);
  const comma = words.indexOf(',');
  return comma < 0 ? { keys: words, args: [] } : { keys: words.slice(0, comma), args: words.slice(comma + 1) };
}
