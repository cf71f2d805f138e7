import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { describeTarget } from '../../core/dialect/releases';
import { slotOf } from '../../core/key-slot';
import { errorReply, isError, type Reply } from '../../core/reply';
import type { ScriptFlag } from '../../core/script/shebang';
import { integerArgument } from '../commands/numbers';
import type { Connection } from '../connection';
import type { Engine } from '../engine';
import { ReplyError } from '../errors';
import type { LuaValue } from '../lua/runtime';
import {
  charge,
  currentOffset,
  type Lua,
  LuaClosure,
  type LuaFunction,
  type LuaRunResult,
  LuaTable,
  running,
} from '../lua/runtime';
import { Abort } from '../watchdog';
import type { ScriptRun } from './observer';
import { prefixError } from './old-sandbox';
import type { Sandbox } from './sandbox';
import { describeFailure, handleError, scriptEnding } from './script-errors';
import { trimLineEnds } from './to-lua';
import { luaToReply } from './to-reply';

/** A cached script, or a function of a library. */
export interface CompiledCode {
  sandbox: Sandbox;
  callee: LuaFunction;
  source: Bytes;
  sha: string;
  functionName?: Bytes;
  /** A script with no shebang has none, and may write unless it is called by EVAL_RO. */
  flags?: ScriptFlag[];
}

/** The run that is under way. */
export interface ActiveRun extends ScriptRun {
  lua: Lua;
  /** The script's own, so that its SELECT and `setresp` end with it. */
  connection: Connection;
  readOnly: boolean;
  allowsOom: boolean;
  /** Whether a client on a socket started it. */
  fromClient: boolean;
  /** On a cluster, the slot of its keys. */
  slot: number | undefined;
  /** The command that started it. */
  argv: Bytes[];
  /** The last error of a command that it called, which INFO does not count yet. */
  uncountedError: Bytes | undefined;
}

/** The state of `math.random` after `math.randomseed(0)`. */
const SEED_ZERO = { high: 0, low: 0x330e };

/** Checks the count of keys in an EVAL or FCALL. */
export function keyCount(argv: Bytes[], notANumber?: Bytes): number {
  const count = integerArgument(argv[2], notANumber);
  if (count > argv.length - 3) throw new ReplyError("ERR Number of keys can't be greater than number of args");
  if (count < 0) throw new ReplyError("ERR Number of keys can't be negative");
  return count;
}

/** `argv` is the caller's command, with `count` keys. `readOnly` is set by the commands that end in _RO. */
export function runScript(
  compiled: CompiledCode,
  argv: Bytes[],
  count: number,
  caller: Connection,
  readOnly: boolean,
): Reply {
  const { sandbox, source, sha, functionName, flags } = compiled;
  if (caller.engine.cluster && flags?.includes('no-cluster'))
    throw new ReplyError("ERR Can not run script on cluster, 'no-cluster' flag is set.");
  const noWrites = flags?.includes('no-writes');
  if (readOnly && noWrites === false) {
    throw new ReplyError('ERR Can not execute a script with write flag using *_ro command.');
  }
  const { engine } = caller;
  const { scripting } = engine;
  const { lua } = sandbox;

  const connection = scripting.connectionFor(caller);
  const keys = argv.slice(3, 3 + count);
  const args = argv.slice(3 + count);
  const run: ActiveRun = {
    source,
    sha,
    functionName,
    keys,
    args,
    wrote: false,
    errorOffset: undefined,
    lua,
    connection,
    readOnly: readOnly || noWrites === true,
    allowsOom: flags?.includes('allow-oom') === true,
    slot: engine.cluster && count > 0 ? slotOf(keys[0]) : undefined,
    fromClient: caller.client !== undefined,
    argv,
    uncountedError: undefined,
  };
  scripting.begin(run);
  try {
    const reply = finish(run, start(run, compiled.callee));
    running.profiler?.endRun(reply);
    countFailures(run, reply);
    engine.observer?.ended?.(reply, run);
    return reply;
  } finally {
    scripting.running = undefined;
    running.profiler = undefined;
    // A stopped script may have filled these up to the memory limit.
    if (functionName === undefined) setInputs(lua, undefined, undefined);
  }
}

/** An error that a script only passes on is counted once, as the script's reply. */
function countFailures({ connection, argv, uncountedError }: ActiveRun, reply: Reply): void {
  const { statistics } = connection.engine;
  const failure = isError(reply) ? reply.text : undefined;
  if (failure !== undefined) statistics.of(connection.dialect.findCommand(argv) as Command).failed++;
  if (uncountedError && !failure?.startsWith(uncountedError)) statistics.countError(uncountedError);
}

function setInputs({ globals }: Lua, keys: LuaTable | undefined, args: LuaTable | undefined): void {
  globals.set('KEYS', keys);
  globals.set('ARGV', args);
}

function start(run: ActiveRun, callee: LuaFunction): LuaRunResult {
  const { lua } = run;
  const { observer, dialect } = run.connection.engine;
  lua.activate();
  if (dialect.reseedsRandom) lua.state.random = { ...SEED_ZERO };
  const keys = LuaTable.appended(run.keys.slice());
  const args = LuaTable.appended(run.args.slice());
  if (run.functionName === undefined) setInputs(lua, keys, args);
  // The hooks are set first, so that a debugger can replace them once it hears of the run.
  lua.setHooks({ counts: observer?.counts?.(run.source, run.sha) });
  observer?.started?.(run);
  if (observer?.profiler && callee instanceof LuaClosure) {
    running.profiler = observer.profiler;
    running.profiler.startRun(run, callee.p);
  }
  const outcome = lua.run(callee, run.functionName === undefined ? [] : [keys, args], (error) => {
    run.errorOffset = currentOffset();
    charge('failedRun');
    return dialect.errorTables ? handleError(error) : prefixError(error);
  });
  if (outcome.kind === 'aborted') run.errorOffset = outcome.offset;
  run.connection.engine.scripting.errorOffset = run.errorOffset;
  return outcome;
}

function failureReply(error: LuaValue, name: Bytes, engine: Engine): Reply {
  const { dialect } = engine;
  if (dialect.crashesOnErrorTable && error instanceof LuaTable && error.get(1) === undefined) {
    const server = describeTarget(`${dialect.flavor}-${dialect.version}`);
    const crash = `ERR ${server} would crash here: the script raised a table that has no 'err' text`;
    engine.unsupported ??= crash;
    const [, source, line] = error.array as Bytes[];
    return errorReply(crash + scriptEnding(name, source ? { source, line: Number(line) } : undefined, dialect));
  }
  const text = describeFailure(error, name, dialect);
  if (!dialect.multilineErrors) return errorReply(trimLineEnds(text));
  return text.includes('\n') ? { ...errorReply(text), multiline: true } : errorReply(text);
}

function finish({ sha, functionName: name = sha, connection }: ActiveRun, outcome: LuaRunResult): Reply {
  const { engine, dialect } = connection;
  if (outcome.kind === 'failed') return failureReply(outcome.error, name, engine);
  const stop = ({ text, reason }: Abort, where: Bytes): Reply => {
    engine.stopped = reason;
    return errorReply(text + where);
  };
  if (outcome.kind === 'aborted') return stop(outcome.abort, scriptEnding(name, outcome.place, dialect));
  try {
    return luaToReply(outcome.values[0], connection.resp, engine.watchdog, dialect);
  } catch (error) {
    if (error instanceof Abort) return stop(error, `, in the reply of${scriptEnding(name, undefined, dialect)}`);
    throw error;
  }
}
