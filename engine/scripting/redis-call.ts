import type { Bytes } from '../../core/bytes';
import { detach } from '../../core/bytes';
import { acceptsCount, type Command, REPLICATED_READS } from '../../core/catalog/catalog';
import type { Dialect } from '../../core/dialect/dialect';
import { formatDouble } from '../../core/double';
import { errorReply, isError, type Reply, toResp2 } from '../../core/reply';
import { moduleRefusal, unknownCommand } from '../clients/admission';
import { scriptKeyRefusal } from '../clients/cluster';
import { limitsWrites, writeRefusal } from '../clients/write-limits';
import {
  charge,
  currentLine,
  currentOffset,
  formatFloat,
  isNegative,
  LuaError,
  type LuaValue,
  running,
  spend,
} from '../lua/runtime';
import { profileCommand } from '../profile/commands';
import { ENGINE_IS_FULL, type Watchdog } from '../watchdog';
import type { ActiveRun } from './run';
import { ApiError, apiError, refusalText } from './script-errors';
import { errorTable, replyToLua, singleField } from './to-lua';

export const READ_ONLY_REFUSAL = 'ERR Write commands are not allowed from read-only scripts.';

/** A command counts as this many steps toward the next poll of the watchdog. */
const STEPS_PER_COMMAND = 16;
/** About what a stored word takes, beside its bytes. */
const BYTES_PER_WORD = 32;

function numberArgument(value: number, dialect: Dialect): Bytes {
  if (dialect.longDoubles && !(value > 0 && Number.isSafeInteger(value))) return formatFloat(value, 'g', 17);
  if (Number.isSafeInteger(value)) return `${value}`;
  charge('replyScore');
  return Number.isNaN(value) && isNegative(value) ? '-nan' : formatDouble(value);
}

/** Turns the arguments into a command's words, in place. Gives an error if they are not one. */
export function toWords(args: LuaValue[], dialect: Dialect): Bytes[] | ApiError {
  if (args.length === 0) return apiError('Please specify at least one argument for this redis lib call');
  for (let at = 0; at < args.length; at++) {
    const arg = args[at];
    if (typeof arg === 'number') args[at] = numberArgument(arg, dialect);
    else if (typeof arg !== 'string') return apiError('Lua redis lib command arguments must be strings or integers');
  }
  return args as Bytes[];
}

function refusal(run: ActiveRun, command: Command, count: number): Bytes | undefined {
  if (!acceptsCount(command, count)) return 'ERR Wrong number of args calling Redis command from script';
  if (command.forbiddenInScripts) return 'ERR This Redis command is not allowed from script';
  if (run.readOnly && (command.writes || REPLICATED_READS.has(command.name))) {
    return READ_ONLY_REFUSAL;
  }
  const { settings, watchdog, keyspace } = run.connection.engine;
  // A script that has written is not stopped halfway for memory.
  const memory = !run.wrote && !run.allowsOom && command.flags.includes('denyoom');
  const isFull = command.writes && !run.wrote && run.fromClient && watchdog.isFull?.(keyspace);
  if (memory && isFull) return ENGINE_IS_FULL;
  if (!limitsWrites(settings)) return undefined;
  return (
    writeRefusal({ writes: command.writes, memory: false }, settings) ??
    writeRefusal({ writes: false, memory }, settings)
  );
}

/** The words may become part of a key, so they get memory of their own, which counts toward the limit. */
function prepareToStore({ flags }: Command, argv: Bytes[], watchdog: Watchdog): void {
  let size = 0;
  for (let at = 1; at < argv.length; at++) size += argv[at].length + BYTES_PER_WORD;
  if (flags.includes('denyoom')) watchdog.reserve(size);
  for (let at = 1; at < argv.length; at++) argv[at] = detach(argv[at]);
}

function dispatch(run: ActiveRun, argv: Bytes[]): Reply {
  const { connection } = run;
  const { engine, dialect } = connection;
  let command = dialect.findCommand(argv);
  if (!dialect.subcommandArities && argv.length > 1 && !(command && acceptsCount(command, argv.length))) {
    const container = dialect.commands.get(argv[0].toLowerCase());
    if (container?.subcommands && !container.forbiddenInScripts) return errorReply(unknownCommand(argv, dialect));
    command = container;
  }
  if (!command) {
    engine.overrides?.unknown?.(argv);
    if (dialect.namesUnknownSubcommand && dialect.commands.has(argv[0].toLowerCase()))
      return errorReply(unknownCommand(argv, dialect));
    return errorReply(
      moduleRefusal(argv, engine) ?? refusalText('ERR Unknown Redis command called from script', dialect),
    );
  }
  const refused =
    refusal(run, command, argv.length) ?? (engine.cluster ? scriptKeyRefusal(command, argv, run.slot) : undefined);
  if (refused) {
    engine.statistics.of(command).rejected++;
    return errorReply(refusalText(refused, dialect));
  }
  if (command.writes) {
    prepareToStore(command, argv, engine.watchdog);
    run.wrote = true;
  }
  if (running.profiler === undefined) return engine.invoke(command, argv, connection);
  return profileCommand(running.profiler, command, argv, connection.db, () => engine.invoke(command, argv, connection));
}

/** `redis.call` where `raises` is set, and else `redis.pcall`. */
export function callCommand(run: ActiveRun, args: LuaValue[], raises: boolean): LuaValue {
  spend(STEPS_PER_COMMAND);
  const { connection } = run;
  const { observer, dialect } = connection.engine;
  const argv = toWords(args, dialect);
  if (argv instanceof ApiError) {
    const text = refusalText(argv.text, dialect);
    return fail(text, errorTable(text), raises, dialect);
  }
  observer?.calling?.(argv);
  const reply = dispatch(run, argv);
  observer?.called?.(argv, connection.resp === 2 ? toResp2(reply) : reply, currentLine(), currentOffset());
  const value = replyToLua(reply, connection.resp, dialect.presizedLists);
  if (!isError(reply)) return value;
  if (run.uncountedError) connection.engine.statistics.countError(run.uncountedError);
  run.uncountedError = reply.text;
  return fail(reply.text, value, raises, dialect);
}

/** Raises an error, or returns it. `table` is its form where errors are tables. */
function fail(text: Bytes, table: LuaValue, raises: boolean, { errorTables }: Dialect): LuaValue {
  const line = text.replace(/[\r\n]/g, ' ');
  if (raises) throw new LuaError(errorTables ? table : line);
  return errorTables ? table : singleField('err', line);
}
