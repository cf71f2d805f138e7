import { toText } from '../../core/bytes';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import type { RunRequest, RunResult, Target } from '../target';
import { failedWith } from './fields';
import { killScript } from './kill';
import { callOnServer, loadOnServer, prepareLibrary } from './live-call';
import { mayWrite } from './may-write';
import { Router } from './router';
import { sendCommand } from './send-command';
import { describeServer, type ServerAddress } from './server-address';
import { commonSlot } from './slots';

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
    async load(script) {
      await router.followFailover();
      return permitted(await loadOnServer(router, script));
    },
    send: (argv) => sendCommand(router, argv),
    kill: async () => permitted(await killScript(router)),
    close: () => router.close(),
  };
}

async function run(router: Router, request: RunRequest): Promise<RunResult> {
  const { callee, keys, setup, now, trace } = request;
  if (setup?.length) throw new UserError('setup commands are never sent to a live server: use a dry run');
  if (now !== undefined) throw new UserError("a live server's clock cannot be fixed: use a dry run");
  if (router.isCluster) commonSlot(keys);
  await router.followFailover();
  const start = performance.now();
  const library = callee.kind === 'function' && callee.script;
  const loadFailure = library ? await prepareLibrary(router, library, keys) : undefined;
  const reply = permitted(loadFailure ?? (await callOnServer(router, request)));
  const elapsedMs = performance.now() - start;

  const notes: string[] = [];
  const ran = !loadFailure && !failedWith(reply, NOTHING_WRITTEN);
  if (isError(reply) && ran && !router.server.readOnly && (!callee.script || mayWrite(callee.script))) {
    notes.push('Redis undoes nothing: any writes that the script made before the error stay.');
  }
  if (router.server.readOnly && failedWith(reply, /read-only scripts|with write flag using \*_ro/)) {
    notes.push('This server is marked read-only. A dry run shows what the script would change.');
  }
  if (trace) notes.push("A live server does not report a script's commands or changes. A dry run shows them.");
  return { reply, elapsedMs, logs: [], notes };
}

/** Within a script, an ACL failure has another text: this one means that the command itself was refused. */
function permitted(reply: Reply): Reply {
  if (!isError(reply) || !/^NOPERM .*no permissions/i.test(reply.text)) return reply;
  throw new UserError(`the server's ACL does not let this user do that: ${toText(reply.text)}`);
}
