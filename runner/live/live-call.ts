import type { Bytes } from '../../core/bytes';
import { isError, type Reply } from '../../core/reply';
import type { Script } from '../../core/script/script';
import { parseShebang } from '../../core/script/shebang';
import { UserError } from '../../core/user-error';
import { callCommand, loadCommand } from '../invocation';
import type { RunRequest } from '../target';
import { failedWith, fieldsOf, UNKNOWN_COMMAND } from './fields';
import type { Router } from './router';
import { sendCommand } from './send-command';

/** Loads a script or a library, on each primary of a cluster. */
export async function loadOnServer(router: Router, script: Script): Promise<Reply> {
  const command = loadCommand(script);
  const reply = await sendCommand(router, command);
  if (command[0] === 'FUNCTION' && failedWith(reply, UNKNOWN_COMMAND)) throw lacksFunctions();
  return reply;
}

/** Puts a Function's library in place before its call. It gives the error reply if that fails. */
export async function prepareLibrary(router: Router, library: Script, keys: Bytes[]): Promise<Reply | undefined> {
  if (!router.server.readOnly) return [await loadOnServer(router, library)].find(isError);
  const name = parseShebang(library.bytes)?.name ?? '';
  const list = await router.call(['FUNCTION', 'LIST', 'LIBRARYNAME', name, 'WITHCODE'], { keys });
  if (failedWith(list, UNKNOWN_COMMAND)) throw lacksFunctions();
  if (!Array.isArray(list)) return list;
  if (list.some((entry) => fieldsOf(entry).library_code === library.bytes)) return undefined;
  throw new UserError(
    'this server is marked read-only, and does not have this version of the library. Use a dry run, or load it first',
  );
}

/** Makes a request's call in one round trip. Only a script that the server lacks, and so did not run, takes more. */
export async function callOnServer(router: Router, request: RunRequest): Promise<Reply> {
  const { callee, keys, timeoutMs } = request;
  const argv = callCommand(request);
  if (router.server.readOnly) argv[0] += '_RO';
  const reply = await router.call(argv, { keys, timeoutMs });
  if (failedWith(reply, new RegExp(`^ERR unknown command .${argv[0]}.,`))) {
    if (callee.kind === 'function') throw lacksFunctions();
    if (router.server.readOnly) {
      throw new UserError(
        'this server is marked read-only, but only Redis 7 and later can keep a script from writing. ' +
          'The script was not run: use a dry run',
      );
    }
  }
  if (callee.kind !== 'sha' || !failedWith(reply, /^NOSCRIPT No matching script/) || !callee.script) return reply;
  // A script that ran can return that error too.
  const cached = await router.call(['SCRIPT', 'EXISTS', callee.sha], { keys });
  const mayHaveRun = Array.isArray(cached) ? cached[0] === 1 : callee.script.bytes.includes('NOSCRIPT');
  return mayHaveRun ? reply : callOnServer(router, { ...request, callee: { kind: 'script', script: callee.script } });
}

function lacksFunctions(): UserError {
  return new UserError('this server has no Functions: they need Redis 7 or later, or Valkey');
}
