import { isError, type Reply } from '../../core/reply';
import { isLibrary } from '../../core/script/shebang';
import { UserError } from '../../core/user-error';
import { callCommand, loadCommand } from '../invocation';
import { failedWith, permitted } from '../replies';
import { type RunRequest, type RunResult, SENT_SOURCE, type Target } from '../target';
import { commonSlot } from './cluster';
import { killScript } from './kill';
import { expectLoaded, loadLibrary, whyMissing } from './library';
import { mayWrite } from './may-write';
import { Router } from './router';
import { sendCommand } from './send-command';
import { describeServer, type ServerAddress } from './server-address';

/** What a server says in place of starting a script, or of one that it stopped before any write. */
const NOTHING_WRITTEN =
  /^((NOSCRIPT|BUSY|LOADING|MASTERDOWN|CLUSTERDOWN|TRYAGAIN) |ERR (Error compiling|Unexpected \w+ in script shebang|Function not found|Script killed))/;

/** Connects to a live server. A lost connection is opened anew for the next command, but nothing is sent twice. */
export async function connectLive(server: ServerAddress, connectTimeoutMs?: number): Promise<Target> {
  const router = await Router.open(server, connectTimeoutMs);
  return {
    kind: 'live',
    label: describeServer(server),
    run: (request) => run(router, request),
    async load(script, replace) {
      await router.followFailover();
      if (isLibrary(script.bytes)) return permitted(await loadLibrary(router, script, replace));
      return permitted(await sendCommand(router, loadCommand(script)));
    },
    send: (argv) => sendCommand(router, argv),
    kill: () => killScript(router),
    close: () => router.close(),
  };
}

async function run(router: Router, request: RunRequest): Promise<RunResult> {
  const { callee, keys, setup, before, now, trace } = request;
  if (setup?.length) throw new UserError('setup commands are never sent to a live server: use a dry run');
  if (before?.length) throw new UserError('a live server takes one call at a time, and no other steps');
  if (now !== undefined) throw new UserError("a live server's clock cannot be fixed: use a dry run");
  if (router.isCluster) commonSlot(keys);
  await router.followFailover();
  const start = performance.now();
  const notes: string[] = [];
  const loadFailure = await prepareLibrary(router, request);
  const reply = permitted(loadFailure ?? (await call(router, request, notes)));
  const elapsedMs = performance.now() - start;

  const ran = !loadFailure && !failedWith(reply, NOTHING_WRITTEN);
  if (isError(reply) && ran && !router.server.readOnly && (!callee.script || mayWrite(callee.script))) {
    notes.push('Redis undoes nothing: any writes that the script made before the error stay.');
  }
  if (router.server.readOnly && failedWith(reply, /read-only scripts|with write flag using \*_ro/)) {
    notes.push('This server is marked read-only. A dry run shows what the script would change.');
  }
  if (trace) notes.push("A live server does not report a script's commands or changes. A dry run shows them.");
  return { reply, elapsedMs, logs: [], notes, ...(notes.includes(SENT_SOURCE) && { sentSource: true }) };
}

/** Puts a Function's library in place before its call. It gives the error reply if that fails. */
async function prepareLibrary(router: Router, { callee, keys, replace }: RunRequest): Promise<Reply | undefined> {
  if (callee.kind !== 'function' || !callee.script) return undefined;
  if (router.server.readOnly) return expectLoaded(router, callee.script, keys);
  const loaded = await loadLibrary(router, callee.script, replace);
  return isError(loaded) ? loaded : undefined;
}

/** Makes a request's call in one round trip. Only a script that the server lacks, and so did not run, takes more. */
async function call(router: Router, request: RunRequest, notes: string[]): Promise<Reply> {
  const { callee, keys, timeoutMs } = request;
  const argv = callCommand(request);
  if (router.server.readOnly) argv[0] += '_RO';
  const reply = await router.call(argv, { keys, timeoutMs });
  if (failedWith(reply, new RegExp(`^ERR unknown command .${argv[0]}.,`))) {
    if (callee.kind === 'function') throw new UserError(whyMissing(router, 'Functions'));
    if (router.server.readOnly) {
      const cause = whyMissing(router, 'read-only scripts');
      throw new UserError(`${cause}. It is marked read-only, so the script was not run: use a dry run`);
    }
  }
  if (callee.kind !== 'sha' || !failedWith(reply, /^NOSCRIPT No matching script/) || !callee.script) return reply;
  // A script that ran can return that error too.
  const cached = await router.call(['SCRIPT', 'EXISTS', callee.sha], { keys });
  const mayHaveRun = Array.isArray(cached) ? cached[0] === 1 : callee.script.bytes.includes('NOSCRIPT');
  if (mayHaveRun) return reply;
  notes.push(SENT_SOURCE);
  return call(router, { ...request, callee: { kind: 'script', script: callee.script } }, notes);
}
