// The checks that Redis makes on a client's command before it runs or queues it.

import type { Bytes } from '../../core/bytes';
import { acceptsCount, type Command } from '../../core/catalog/catalog';
import { isOtherModuleCommand } from '../../core/catalog/modules';
import type { Dialect } from '../../core/dialect/dialect';
import { errorReply, type Reply } from '../../core/reply';
import { beforeZero } from '../c-string';
import type { Connection } from '../connection';
import type { Engine } from '../engine';
import { badSubcommand, notImplemented, wrongArity } from '../errors';
import type { ScriptRun } from '../scripting/observer';
import { ENGINE_IS_FULL } from '../watchdog';
import { CROSS_SLOT, slotsOf } from './cluster';
import { endTransaction, willQueue } from './transactions';
import { limitsWrites, needsOf, writeRefusal } from './write-limits';

/** How much of a client's words Redis quotes in an error. */
const QUOTED_BYTES = 128;

const FOR_SUBSCRIBERS = /^(ping|quit|reset|[ps]?(un)?subscribe)$/;
const MAY_REPLICATE = /^(eval|evalsha|fcall|s?publish)$/;

/** Redis formats these as C strings. */
function excerpt(word: Bytes, room: number = QUOTED_BYTES): Bytes {
  return beforeZero(word.slice(0, room));
}

/** A server may have the command from a module, or from an old release, so it is not called unknown. */
export function moduleRefusal([name]: Bytes[], engine: Engine): Bytes | undefined {
  // A dry run has asked its server, and goes on only where that lacks the command too.
  const isRetired = engine.dialect.retiredCommands.includes(name.toLowerCase());
  if (!(isRetired || isOtherModuleCommand(name)) || engine.overrides?.unknown) return undefined;
  const { text } = notImplemented(`${isRetired ? '' : 'the module command '}'${excerpt(name)}'`);
  engine.unsupported ??= text;
  return text;
}

export function unknownCommand(argv: Bytes[], dialect: Dialect): Bytes {
  if (dialect.commands.has(argv[0].toLowerCase())) {
    if (!dialect.subcommandArities) return dialect.reword(badSubcommand(argv).text);
    return `ERR unknown subcommand '${excerpt(argv[1])}'. Try ${argv[0].toUpperCase()} HELP.`;
  }
  const [quote, separator] = dialect.unknownCommand === 'backticks' ? ['`', ', '] : ["'", ' '];
  let args = '';
  for (let at = 1; at < argv.length && args.length < QUOTED_BYTES; at++) {
    args += quote + excerpt(argv[at], QUOTED_BYTES - args.length) + quote + separator;
  }
  const problem = `ERR unknown command ${quote}${excerpt(argv[0])}${quote}`;
  return args === '' && dialect.unknownCommand === 'short' ? problem : `${problem}, with args beginning with: ${args}`;
}

/** The error for a command that may not run now, if it may not. */
export function refusalOf(command: Command, argv: Bytes[], connection: Connection): Bytes | undefined {
  const { engine, client, dialect } = connection;
  const { name, flags } = command;
  if (!acceptsCount(command, argv.length)) {
    return name.includes('|') && !dialect.subcommandArities ? unknownCommand(argv, dialect) : wrongArity(name).text;
  }
  if (connection.transaction && (flags.includes('no_multi') || dialect.alsoRefusedInTransactions.includes(name))) {
    return `ERR Command ${dialect.namesRefusedCommand ? `'${name}' ` : ''}not allowed inside a transaction`;
  }
  if (engine.cluster && slotsOf([[command, argv]]).size > 1) return CROSS_SLOT;
  const limited = limitsWrites(engine.settings) && writeRefusal(needsOf(command, argv, connection), engine.settings);
  if (limited) return limited;
  if (!client) return undefined;
  if (takesMemory(command, argv, connection) && engine.watchdog.isFull?.(engine.keyspace)) return ENGINE_IS_FULL;
  if (connection.resp === 2 && engine.channels.isSubscriber(connection) && !FOR_SUBSCRIBERS.test(name)) {
    return dialect.reword(
      `ERR Can't execute '${name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`,
    );
  }
  if (engine.busy && !flags.includes('allow_busy')) return dialect.reword(busyError(engine.busy.run));
  // To Redis, a monitor is a kind of replica.
  if (
    engine.clients.monitors.has(connection) &&
    (command.writes || flags.includes('readonly') || MAY_REPLICATE.test(name))
  ) {
    return "ERR Replica can't interact with the keyspace";
  }
  return undefined;
}

/** A script with no flags is judged at its first write. A cached script and a queued command take memory too. */
function takesMemory(command: Command, argv: Bytes[], connection: Connection): boolean {
  return command.name === 'script|load' || willQueue(command, connection) || needsOf(command, argv, connection).memory;
}

export function busyError(run: ScriptRun): Bytes {
  const kind = run.functionName === undefined ? 'SCRIPT' : 'FUNCTION';
  return `BUSY Redis is busy running a script. You can only call ${kind} KILL or SHUTDOWN NOSAVE.`;
}

/** A refusal also makes the EXEC of an open transaction fail. */
export function refuse(command: Command | undefined, refusal: Bytes, connection: Connection): Reply {
  const { statistics } = connection.engine;
  if (command) statistics.of(command).rejected++;
  let text = refusal;
  if (command?.name === 'exec') {
    endTransaction(connection);
    text = `EXECABORT Transaction discarded because of: ${refusal.replace(/^ERR /, '')}`;
  }
  if (connection.transaction) connection.transaction.failed = true;
  statistics.countError(text);
  return errorReply(text);
}
