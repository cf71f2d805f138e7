import { serverKindOf } from '../core/dialect/releases';
import { UserError } from '../core/user-error';
import { readSetupFile } from '../runner/setup';
import { callsIn, type RunRequest } from '../runner/target';
import { refuseLostComma, splitInputs } from './inputs';
import type { CallOptions } from './options';
import type { ProfiledCall } from './show-profile';
import { showResult } from './show-result';
import { withTarget } from './target';

/**
 * What `run` and `evalsha` share. `prepare` reads the script, and makes the request from what was typed. The exit
 * code is that of its last call.
 */
export function call(
  inputs: string[],
  options: CallOptions,
  prepare: (typed: Omit<RunRequest, 'callee'>) => Promise<RunRequest>,
): Promise<number> {
  return withTarget(options, async (open) => {
    const request = await prepare({
      ...splitInputs(inputs),
      setup: options.setup === undefined ? undefined : readSetupFile(options.setup),
      now: options.now,
      timeoutMs: options.timeout,
      trace: options.trace,
      profile: options.profile || options.profileFile !== undefined,
      replace: options.replace,
    });
    if (inputs.length > 0 && !inputs.includes(',')) refuseLostComma(request);
    if (options.url !== undefined && (options.target || options.cluster)) {
      throw new UserError('--target and --cluster cannot be used with --url: the server tells its own version');
    }
    request.serverKind = serverKindOf(request.serverKind ?? {}, options);
    const isLive = options.url !== undefined && !options.dryRun;
    if (isLive) {
      if (options.setup !== undefined || request.before?.some((step) => 'argv' in step)) {
        throw new UserError('setup commands are never sent to a live server. Add --dry-run to run them on a copy');
      }
      if (request.profile)
        throw new UserError('a live server does not tell what a script did. Add --dry-run to profile it on a copy');
      if (request.now !== undefined) throw new UserError("a live server's clock cannot be fixed. Add --dry-run");
    }
    const target = await open();
    const calls = callsIn(request);
    let exitCode = 0;
    const profiled: ProfiledCall[] = [];
    // A live server takes the calls of a case one by one.
    const last = isLive ? undefined : await target.run(request);
    for (const [at, call] of calls.entries()) {
      const result = last?.earlier?.[at] ?? last ?? (await target.run({ ...request, ...call, before: undefined }));
      exitCode = showResult(result, call, options);
      if (result.profile)
        profiled.push({ profile: result.profile, script: call.callee.script, stopped: result.stopped !== undefined });
    }
    if (profiled.length > 0) (await import('./show-profile')).showProfiles(profiled, options);
    return exitCode;
  });
}
