import { serverKindFor } from '../../core/project/project';
import { loadRunnable } from '../../core/script/load';
import type { Script } from '../../core/script/script';
import type { ReadText } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import type { CaseRequest } from '../../runner/cases/requests';
import { calleeOf } from '../../runner/invocation';
import { parseServerUrl, type ServerAddress } from '../../runner/live/server-address';
import { callsIn } from '../../runner/target';
import type { ChosenRun } from '../runtime/launched';
import type { Configuration, Environment } from './configuration';
import type { Debuggee } from './debuggee';

/** Gets the debuggee ready for a launch configuration's run, and gives the scripts of that. */
export async function launch(config: Configuration, debuggee: Debuggee, environment: Environment): Promise<Script[]> {
  const server = await serverOf(config, environment);
  const run = (await environment.chosenRun?.()) ?? { request: await readRun(config, !!server, environment.read) };
  const source = environment.chosenRun ? 'takes its inputs from the editor' : config.has('case') && 'runs a case';
  // The editor has already chosen the script in it.
  if (environment.chosenRun) config.text('program');
  config.refuseUnread(source ? `a launch that ${source}` : 'a launch');
  if (server) await launchOnLiveData(config, debuggee, run, server);
  else await debuggee.ask('launch', { run, ...config.stops });
  return [...new Set(callsIn(run.request).flatMap(({ callee }) => callee.script ?? []))];
}

async function readRun(config: Configuration, onServerData: boolean, read?: ReadText): Promise<CaseRequest> {
  const program = config.file('program');
  if (!program) throw new UserError('the launch configuration needs "program": the script to debug');
  const name = config.text('case');
  if (name === undefined) return readRequest(program, config, read);
  const [keys, args] = ['keys', 'args'].map((field) => (config.has(field) ? config.words(field) : undefined));
  const overrides = { keys, args, functionName: config.text('function'), setup: config.setup, now: config.now };
  return (await import('../../runner/cases/named-case')).requestOfCase(program, name, {
    read,
    onServerData,
    overrides,
  });
}

function readRequest(program: string, config: Configuration, read?: ReadText): CaseRequest {
  const line = config.wholeNumber('line', 1, Number.MAX_SAFE_INTEGER);
  const script = loadRunnable(line === undefined ? program : `${program}:${line}`, read);
  if (line !== undefined && !script.host)
    throw new UserError('"line" has no effect here: it picks a string in a host file');
  return {
    callee: calleeOf(script, config.text('function'), '"function"'),
    keys: config.words('keys') ?? [],
    args: config.words('args') ?? [],
    setup: config.setup,
    now: config.now,
    serverKind: serverKindFor(script, read),
  };
}

export async function serverOf(config: Configuration, environment: Environment): Promise<ServerAddress | undefined> {
  const [url, target] = [config.text('url'), config.text('target')];
  if (url && target) throw new UserError('the debug configuration has both "url" and "target": keep one');
  if (url) {
    environment.checkLiveAllowed?.();
    const server = parseServerUrl(url);
    return { ...server, password: server.password ?? environment.password };
  }
  if (!target || environment.savedServer) return target ? environment.savedServer?.(target) : undefined;
  throw new UserError(`the target ${target} is not known here, as servers are saved in VS Code: use "url"`);
}

/** The server is only read. Setup, the script and the console all change the copy. */
async function launchOnLiveData(
  config: Configuration,
  debuggee: Debuggee,
  run: ChosenRun,
  server: ServerAddress,
): Promise<void> {
  const { openLiveData, onServer } = await import('../../runner/dry-run/live-data');
  const data = await openLiveData(server);
  debuggee.onClose(() => data.close());
  const { note } = debuggee;
  note(`Dry run on ${data.label}: each key is copied when it is first touched, and the server is only read.`);
  const reader = await data.reader({ request: run.request, now: run.request.now, note });
  debuggee.services = reader;
  const request = onServer(run.request, data, reader);
  await debuggee.ask('launch', { run: { ...run, request }, serverDb: data.db, ...config.stops });
}
