import { type Bytes, toText } from '../../../core/bytes';
import type { Case } from '../../../core/cases/case';
import { isError, type Reply } from '../../../core/reply';
import type { Script } from '../../../core/script/script';
import { parseShebang } from '../../../core/script/shebang';
import { UserError } from '../../../core/user-error';
import { callCommand } from '../../invocation';
import { callNode } from '../../live/node';
import type { Scripts } from '../judge';
import { type CaseScript, calleeOfStep } from '../requests';
import type { Plan } from '../server-plan';
import type { ConfinedUser } from './confined-user';

/** `step` is the step that it belongs to. */
interface Queued {
  argv: Bytes[];
  step?: number;
  /** Its reply counts only if it is an error. */
  prepares?: boolean;
}

/** Libraries are loaded under names of our own, so that neither REPLACE nor DELETE can reach someone else's. */
function commandsOf(testCase: Case, scripts: Scripts, prefix: string): Queued[] {
  const queue: Queued[] = [];
  const loaded = new Set<Script>();
  for (const [at, step] of testCase.steps.entries()) {
    if (step.kind === 'command') queue.push({ argv: step.argv, step: at });
    if (step.kind !== 'call') continue;
    const { script } = scripts.get(step.script) as CaseScript;
    const callee = calleeOfStep(testCase, step, script);
    if (callee.kind === 'function' && !loaded.has(script)) {
      const renamed = script.bytes.replace(/^(#![^\n]*?\bname=["']?)(?=\w)/i, `$1${prefix}`);
      if (renamed === script.bytes)
        throw new UserError("cannot find the library's name", { file: script.file, line: 1 });
      queue.push({ argv: ['FUNCTION', 'LOAD', 'REPLACE', renamed], step: at, prepares: true });
      loaded.add(script);
    }
    queue.push({ argv: callCommand({ callee, keys: step.keys, args: step.args }), step: at });
  }
  return queue;
}

/**
 * Runs a case and its clean-up as one transaction, and gives each step's reply. No other client can come between,
 * and an interruption leaves nothing behind. WATCH makes sure that the keys were still absent when it began.
 */
export async function transact(
  user: ConfinedUser,
  testCase: Case,
  scripts: Scripts,
  plan: Plan,
  timeoutMs: number,
): Promise<Reply[]> {
  const call = (argv: Bytes[]): Promise<Reply> => callNode(user.node, argv, timeoutMs);
  const prefix = `test_${user.id}_`;
  const { keys } = plan;
  const steps = commandsOf(testCase, scripts, prefix);
  const libraries = steps.flatMap(({ argv, prepares }) => (prepares && parseShebang(argv[3])?.name) || []);
  const cleanUp = libraries.map((name) => ['FUNCTION', 'DELETE', name]);
  if (keys.length > 0) cleanUp.push(['DEL', ...keys]);
  const replies: Reply[] = testCase.steps.map(() => null);
  const record = ({ step, prepares }: Queued, reply: Reply): void => {
    if (step !== undefined && !isError(replies[step]) && (!prepares || isError(reply))) replies[step] = reply;
  };

  await user.confine(plan);
  // A command that the server refuses to queue, such as a newer one, has that as its reply. The rest go again.
  for (let queue = steps; ; ) {
    const [watch, size, multi] = await Promise.all([
      keys.length > 0 ? call(['WATCH', ...keys]) : null,
      call(['DBSIZE']),
      call(['MULTI']),
    ]);
    expectNoError([watch, size, multi]);
    if (size !== 0) throw intrusion();
    const queued = await Promise.all([...queue.map(({ argv }) => argv), ...cleanUp].map(call));
    expectNoError(queued.slice(queue.length));
    const executed = await call(['EXEC']);
    if (Array.isArray(executed)) {
      for (const [at, entry] of queue.entries()) record(entry, executed[at]);
      return replies;
    }
    if (executed === null) throw intrusion();
    if (!queued.some(isError)) expectNoError([executed]);
    for (const [at, entry] of queue.entries()) if (isError(queued[at])) record(entry, queued[at]);
    queue = queue.filter((_, at) => !isError(queued[at]));
  }
}

function expectNoError(replies: Reply[]): void {
  const failure = replies.find(isError);
  if (failure) throw new UserError(`the server cannot run the cases: ${toText(failure.text)}`);
}

function intrusion(): UserError {
  return new UserError('another client wrote to the database, so the run stops here. Its keys were left alone');
}
