// Function libraries on a live server, where other clients may be calling their functions.
import { type Bytes, toText } from '../../core/bytes';
import { isError, type Reply } from '../../core/reply';
import type { Script } from '../../core/script/script';
import { parseShebang } from '../../core/script/shebang';
import { UserError } from '../../core/user-error';
import { failedWith, fieldsOf, UNKNOWN_COMMAND } from '../replies';
import { NeedsReplace } from '../target';
import type { Router } from './router';
import { sendCommand } from './send-command';

interface Library {
  code: Reply | undefined;
  functions: Bytes[];
}

const listCommand = (name: Bytes): Bytes[] => ['FUNCTION', 'LIST', 'LIBRARYNAME', name, 'WITHCODE'];

const nameOf = ({ bytes }: Script): Bytes => parseShebang(bytes)?.name ?? '';

/** The library of exactly this name in a reply to FUNCTION LIST, which takes the name as a pattern. */
function findLibrary(list: Reply, name: Bytes): Library | undefined {
  const found = (Array.isArray(list) ? list : []).map(fieldsOf).find((entry) => entry.library_name === name);
  if (!found) return undefined;
  return { code: found.library_code, functions: (found.functions as Reply[]).map((item) => `${fieldsOf(item).name}`) };
}

/** Loads a library on each primary. Without `replace`, only where no function of the server's copy would go. */
export async function loadLibrary(router: Router, library: Script, replace = false): Promise<Reply> {
  const load = async (...options: Bytes[]): Promise<Reply> =>
    expectFunctions(router, await sendCommand(router, ['FUNCTION', 'LOAD', ...options, library.bytes]));
  if (replace || router.server.readOnly) return load('REPLACE');
  const name = nameOf(library);
  const lists = await router.callPrimaries(listCommand(name));
  const copies = lists.flatMap((list) => findLibrary(list, name) ?? []);
  if (copies.length === 0) {
    // This user may not list libraries, or another client has just loaded it.
    const reply = await load();
    if (!failedWith(reply, /^ERR Library '.*' already exists/)) return reply;
    throw new NeedsReplace(`The server has the library ${toText(name)}, and its functions could not be listed.`);
  }
  if (copies.some(({ code }) => code !== library.bytes)) {
    const registered = await tryOnEngine(library);
    if (isError(registered)) return registered;
    // Redis ignores the letter case of a function's name.
    const kept = new Set(findLibrary(registered, name)?.functions.map((other) => other.toLowerCase()));
    const all = new Set(copies.flatMap(({ functions }) => functions));
    const dropped = [...all].filter((other) => !kept.has(other.toLowerCase())).sort();
    if (dropped.length > 0) {
      throw new NeedsReplace(`This would drop from the server's library ${toText(name)}: ${dropped.join(', ')}.`);
    }
  }
  return load('REPLACE');
}

/** Only loading a library shows what it registers. Gives FUNCTION LIST after that, or why it does not load. */
async function tryOnEngine(library: Script): Promise<Reply> {
  const engine = (await import('../embedded/in-thread-target')).inThreadTarget();
  const loaded = await engine.load(library);
  return isError(loaded) ? loaded : engine.send(['FUNCTION', 'LIST']);
}

/** For a server that is marked read-only. Gives the error reply where it cannot list its libraries. */
export async function expectLoaded(router: Router, library: Script, keys: Bytes[]): Promise<Reply | undefined> {
  const name = nameOf(library);
  const list = expectFunctions(router, await router.call(listCommand(name), { keys }));
  if (isError(list)) return list;
  if (findLibrary(list, name)?.code === library.bytes) return undefined;
  throw new UserError(
    'this server is marked read-only, and does not have this version of the library. Use a dry run, or load it first',
  );
}

function expectFunctions(router: Router, reply: Reply): Reply {
  if (failedWith(reply, UNKNOWN_COMMAND)) throw new UserError(whyMissing(router, 'Functions'));
  return reply;
}

/** Why a server lacks something that came with Redis 7. */
export function whyMissing({ entry: { version, isStrictProxy } }: Router, what: string): string {
  if (isStrictProxy) return `this proxy does not pass on ${what}`;
  if (!version) return `this server has no ${what}: it is older than Redis 7, or its host has turned them off`;
  if (Number.parseInt(version, 10) < 7) return `this server has no ${what}: they need Redis 7 or later, or Valkey`;
  return `this server has no ${what}: its host has turned them off`;
}
