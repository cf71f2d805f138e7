import { type Case, callsOf } from '../../core/cases/case';
import type { ServerKind } from '../../core/dialect/releases';
import type { ReadText } from '../../core/script/source';
import { isUserError, type UserError } from '../../core/user-error';
import { addCounts, type Coverage } from '../coverage/coverage';
import type { ServerAddress } from '../live/server-address';
import type { CaseThread } from './case-thread';
import type { CaseResult } from './judge';
import { type CaseScript, loadCaseScript } from './requests';
import type { Batch, EngineResult } from './worker';

interface CaseRunOptions {
  thread: CaseThread;
  timeoutMs: number;
  coverage?: boolean;
  /** Run each case on this server too. */
  server?: ServerAddress;
  /** Takes the place of what the scripts' projects set. */
  serverKind?: ServerKind;
  read?: ReadText;
  signal?: AbortSignal;
  finished(testCase: Case, result: CaseResult): void;
}

/** Runs cases, and gives their coverage. Throws a `UserError` where the server cannot be used. */
export async function runCases(all: Case[], options: CaseRunOptions): Promise<Coverage> {
  const { thread, timeoutMs, server, signal, finished } = options;
  const coverage: Coverage = new Map();
  const live = server && (await (await import('./live/test-server')).openTestServer(server));
  try {
    const { cases, scripts } = loadCaseScripts(all, options);
    const counted = (all: Batch['counts']): void => {
      for (const [address, counts] of all) addCounts(coverage, [(scripts.get(address) as CaseScript).script], counts);
    };
    const job = { cases, scripts, timeoutMs, coverage: options.coverage ?? false, serverNow: live?.now };
    const played: [Case, EngineResult][] = [];
    await thread.run(job, { counted, finished: live ? (...pair) => played.push(pair) : finished }, signal);
    for (const [testCase, result] of played) {
      if (live && !signal?.aborted) finished(testCase, await live.confirm(testCase, result, scripts, timeoutMs));
    }
  } catch (error) {
    // What broke the run may also keep the server from being tidied, and the user must hear of both.
    await live?.close().catch(({ message }) => {
      if (isUserError(error)) error.message += `. Also, ${message}`;
    });
    throw error;
  }
  await live?.close();
  return coverage;
}

/** Reads each script once. A case whose script cannot be read ends here. */
function loadCaseScripts(
  all: Case[],
  { read, serverKind, finished }: CaseRunOptions,
): { cases: Case[]; scripts: Map<string, CaseScript> } {
  const scripts = new Map<string, CaseScript>();
  const failures = new Map<string, UserError>();

  function failureOf(file: string, testCase: Case, line: number): UserError | undefined {
    try {
      if (!scripts.has(file) && !failures.has(file))
        scripts.set(file, loadCaseScript(file, { file: testCase.file, line }, read, serverKind));
    } catch (error) {
      if (!isUserError(error)) throw error;
      failures.set(file, error);
    }
    return failures.get(file);
  }

  const cases = all.filter((testCase) => {
    const failure = callsOf(testCase)
      .map(({ script, line }) => failureOf(script, testCase, line))
      .find(Boolean);
    if (failure)
      finished(testCase, { status: 'error', elapsedMs: 0, message: failure.message, location: failure.location });
    return !failure;
  });
  return { cases, scripts };
}
