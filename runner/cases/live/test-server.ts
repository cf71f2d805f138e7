import { type Bytes, toText } from '../../../core/bytes';
import type { Case } from '../../../core/cases/case';
import { count } from '../../../core/display';
import { isError, type Reply } from '../../../core/reply';
import { UserError } from '../../../core/user-error';
import { Router } from '../../live/router';
import { describeServer, type ServerAddress } from '../../live/server-address';
import { failedWith, fieldsOf, UNKNOWN_COMMAND } from '../../replies';
import type { CaseResult } from '../judge';
import { judge, type Scripts, type Verdict } from '../judge';
import type { Plan } from '../server-plan';
import type { EngineResult } from '../worker';
import { type ConfinedUser, createConfinedUser } from './confined-user';
import { transact } from './transaction';

/** How each version of Redis and Valkey says that the ACL held a script back. */
const HELD_BACK = /NOPERM|ACL failure in script|The user executing the script can't/;

/** An empty database of a live server, on which cases confirm the engine. */
interface TestServer {
  /** Its clock, in Unix milliseconds. */
  now: number;
  /** Runs a case that the engine has played. Throws a `UserError` where no more cases can be run. */
  confirm(testCase: Case, onEngine: EngineResult, scripts: Scripts, timeoutMs: number): Promise<CaseResult>;
  close(): Promise<void>;
}

export async function openTestServer(server: ServerAddress): Promise<TestServer> {
  const router = await Router.open(server);
  try {
    const now = await checkServer(router);
    const user = await createConfinedUser(router);
    return {
      now,
      confirm: (...args) => confirm(router, user, ...args),
      close: () => user.remove().finally(() => router.close()),
    };
  } catch (error) {
    await router.close();
    throw error;
  }
}

/** Gives the server's clock. */
async function checkServer(router: Router): Promise<number> {
  const label = describeServer(router.server);
  if (router.isCluster) throw new UserError(`${label} is a cluster. Cases need a single server with an empty database`);
  if (router.entry.role === 'replica') throw new UserError(`${label} is a replica. Cases need a primary`);
  const [size, time] = await Promise.all([router.call(['DBSIZE']), router.call(['TIME'])]);
  const failure = [size, time].find(isError);
  if (failure) throw new UserError(`cannot tell whether the database of ${label} is empty: ${toText(failure.text)}`);
  if (size !== 0) {
    const advice = 'Cases run only on an empty database: name one in the URL, as in redis://HOST/9';
    throw new UserError(`the database of ${label} is not empty: it holds ${count(Number(size), 'key')}. ${advice}`);
  }
  return Number((time as Bytes[])[0]) * 1000;
}

/** Why a case's libraries cannot be loaded, if they cannot. */
async function libraryObstacle(router: Router, { libraries, functions }: Plan): Promise<Verdict | undefined> {
  if (libraries.length === 0) return undefined;
  const list = await router.call(['FUNCTION', 'LIST']);
  if (failedWith(list, UNKNOWN_COMMAND)) return { status: 'skipped', message: 'this server has no Functions' };
  if (isError(list)) return { status: 'error', message: `cannot list the server's libraries: ${toText(list.text)}` };
  for (const { library_name: name, functions: registered } of (list as Reply[]).map(fieldsOf)) {
    const names = (registered as Reply[]).map((entry) => `${fieldsOf(entry).name}`.toLowerCase());
    const shared = names.find((other) => functions.includes(other));
    if (!shared && !libraries.includes(`${name}`)) continue;
    const taken = `the library ${name}${shared ? `, with the function ${shared}` : ''}`;
    return { status: 'error', message: `not sent to the server: it already has ${taken}, which is never replaced` };
  }
  return undefined;
}

async function confirm(
  router: Router,
  user: ConfinedUser,
  testCase: Case,
  { serverPlan, ...onEngine }: EngineResult,
  scripts: Scripts,
  timeoutMs: number,
): Promise<CaseResult> {
  const start = performance.now();
  if (!serverPlan) return onEngine;
  if ('verdict' in serverPlan) return { elapsedMs: onEngine.elapsedMs, trace: onEngine.trace, ...serverPlan.verdict };
  if (onEngine.status === 'error') return onEngine;
  const obstacle = await libraryObstacle(router, serverPlan.plan);
  if (obstacle) return { elapsedMs: 0, location: { file: testCase.file, line: testCase.line }, ...obstacle };
  const replies = await transact(user, testCase, scripts, serverPlan.plan, timeoutMs);
  const verdict = judge(
    testCase,
    replies.map((reply) => ({ reply })),
    scripts,
  );
  const result = { ...verdict, elapsedMs: performance.now() - start };
  if (replies.some((reply) => failedWith(reply, HELD_BACK))) {
    const message = 'on the server the script reached for another key or command than on the engine, and was stopped';
    return { location: { file: testCase.file, line: testCase.line }, ...result, status: 'failed', message };
  }
  if (onEngine.isOverBudget) return verdict.status === 'failed' ? result : onEngine;
  if (verdict.status === onEngine.status) return { ...result, trace: onEngine.trace };
  if (onEngine.status === 'failed')
    return { ...onEngine, message: `${onEngine.message}, on the engine but not on the server` };
  return { ...result, status: 'failed', message: `${verdict.message}, on the server but not on the engine` };
}
