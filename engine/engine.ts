import type { Bytes } from '../core/bytes';
import type { Command } from '../core/catalog/catalog';
import { type Dialect, dialectOf } from '../core/dialect/dialect';
import type { ServerKind } from '../core/dialect/releases';
import { errorReply, isError, type Reply } from '../core/reply';
import { moduleRefusal, refusalOf, refuse, unknownCommand } from './clients/admission';
import { BlockedClients } from './clients/blocked-clients';
import { Channels } from './clients/channels';
import { Clients } from './clients/clients';
import { isShownFirst, showToMonitors } from './clients/monitors';
import { enqueue, Watches } from './clients/transactions';
import { evict } from './clients/write-limits';
import { HANDLERS as FAMILIES } from './commands/families';
import type { ProcessFacts } from './commands/server/info';
import { Connection } from './connection';
import { notImplemented, ReplyError, Unsupported } from './errors';
import { Keyspace, type Loader } from './keyspace/keyspace';
import type { ChunkCache } from './lua/runtime';
import { RandomSource } from './random';
import type { ScriptObserver, ScriptRun } from './scripting/observer';
import { Scripting } from './scripting/scripting';
import { DEFAULT_SETTINGS, type Settings } from './settings';
import { Statistics } from './statistics';
import { Abort, NO_LIMITS, type StopReason, type Watchdog } from './watchdog';

export interface EngineOptions {
  /** Unix milliseconds, with a fraction for TIME's microseconds. */
  clock: () => number;
  /** Milliseconds of work so far, for `os.clock` and the time limit of FUNCTION LOAD. By default, `clock`. */
  cpuTime?: () => number;
  seed: number;
  serverKind?: ServerKind;
  watchdog?: Watchdog;
  loader?: Loader;
  /** Compiled scripts, for engines that run the same ones. */
  chunks?: ChunkCache;
}

/** For an engine that works on a copy of a server's keys, and cannot know the rest of that server's state. */
export interface Overrides {
  /** The reply to a command, or nothing to let its handler run. Each of these may throw an `Abort`. */
  answer(command: Command, argv: Bytes[], connection: Connection): Reply | undefined;
  /** Told before a script gets the error for a command that the catalog lacks. */
  unknown?(argv: Bytes[]): void;
  /** Answers `redis.acl_check_cmd`. */
  permits?(argv: Bytes[]): boolean;
}

const HANDLERS = new Map(Object.entries(FAMILIES));

/** Redis in memory: synchronous, deterministic, and with no I/O. */
export class Engine {
  readonly keyspace: Keyspace;
  readonly settings: Settings = { ...DEFAULT_SETTINGS };
  readonly random: RandomSource;
  readonly watchdog: Watchdog;
  readonly chunks?: ChunkCache;
  readonly scripting: Scripting;
  readonly clients = new Clients();
  readonly channels = new Channels(this.clients);
  readonly blocked: BlockedClients;
  readonly watches: Watches;
  readonly statistics = new Statistics();
  /** The tuning settings that were set. They change nothing. */
  readonly tuning = new Map<string, Bytes>();
  /** Set by a listener that serves other clients in the middle of a long script. */
  busy?: { run: ScriptRun; killed: boolean };
  dialect: Dialect = dialectOf();
  cluster = false;
  /** What those two were made from. */
  serverKind: ServerKind = {};
  clock: () => number;
  readonly cpuTime: () => number;
  /** The clock's reading when the running command began, and that in whole milliseconds. */
  time = 0;
  now = 0;
  observer?: ScriptObserver;
  overrides: Overrides | undefined = undefined;
  /** Why an `Abort` last ended a script or command. Whoever reads it clears it first. */
  stopped: StopReason | undefined = undefined;
  /** The first `Unsupported` error, even one that a script caught. Whoever reads it clears it first. */
  unsupported: Bytes | undefined = undefined;
  /** Set by a listener, for INFO. */
  processFacts?: () => ProcessFacts;
  private lastConnectionId = 0;

  constructor(options: EngineOptions) {
    this.clock = options.clock;
    this.cpuTime = options.cpuTime ?? options.clock;
    this.chunks = options.chunks;

    this.keyspace = new Keyspace(options.loader);
    this.random = new RandomSource(options.seed);
    this.watchdog = options.watchdog ?? NO_LIMITS;
    this.blocked = new BlockedClients(this);
    this.watches = new Watches(this.keyspace);
    this.scripting = new Scripting(this);
    this.actAs(options.serverKind ?? {});
  }

  /** Keys and scripts stay. Under another dialect, scripts start with a new Lua state. */
  actAs({ target, cluster = false }: ServerKind): void {
    this.serverKind = { target, cluster };
    this.cluster = cluster;
    const dialect = dialectOf(target);
    if (dialect === this.dialect) return;
    this.dialect = dialect;
    this.settings['set-max-listpack-entries'] = dialect.setListpacks ? DEFAULT_SETTINGS['set-max-listpack-entries'] : 0;
    this.scripting.recompile();
  }

  connect(db = 0): Connection {
    return new Connection(this, ++this.lastConnectionId, db);
  }

  /** Forgets all that a connection watches, waits for and is subscribed to. */
  disconnect(connection: Connection): void {
    this.blocked.release(connection);
    this.watches.clear(connection);
    this.channels.leaveAll(connection);
    this.clients.close(connection);
  }

  /** Reads the clock, and expires what is due. */
  tick(): void {
    this.time = this.clock();
    this.now = Math.floor(this.time);
    this.keyspace.expire(this.now, this.statistics);
    if (this.settings.maxmemory > 0) evict(this);
  }

  /** Runs a client's command. If that sets `connection.wait`, ignore the reply: the real one is posted later. */
  execute(connection: Connection, argv: Bytes[]): Reply {
    // While a script is busy, this runs in the middle of it, and must leave its clock and its keys alone.
    if (!this.busy) this.tick();
    const command = this.dialect.findCommand(argv);
    if (connection.client) connection.client.lastCommand = command?.name;
    const refusal = command
      ? refusalOf(command, argv, connection)
      : (moduleRefusal(argv, this) ?? unknownCommand(argv, this.dialect));
    const reply =
      refusal === undefined ? this.accept(command as Command, argv, connection) : refuse(command, refusal, connection);
    if (connection.wait) this.blocked.add(connection, command as Command);
    if (!this.busy) this.blocked.serve();
    return reply;
  }

  /** Runs a command whose arity is checked, with the clock standing still. An `Abort` passes through. */
  invoke(command: Command, argv: Bytes[], connection: Connection): Reply {
    // A blocked command is shown when it first runs, and counted when it ends.
    const monitored = this.clients.monitors.size > 0 && !this.blocked.commands.has(connection);
    if (monitored && isShownFirst(command)) showToMonitors(command, argv, connection);
    try {
      const answer = this.overrides?.answer(command, argv, connection);
      if (answer !== undefined) return answer;
      const handler = HANDLERS.get(command.name);
      if (!handler) throw notImplemented(`'${command.name}'`);
      return handler(argv, connection);
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      if (error instanceof Unsupported) this.unsupported ??= error.text;
      this.statistics.of(command).failed++;
      return errorReply(this.dialect.reword(error.text));
    } finally {
      this.keyspace.finishCommand();
      if (!connection.wait) this.statistics.of(command).calls++;
      if (monitored && !isShownFirst(command)) showToMonitors(command, argv, connection);
    }
  }

  /** As `invoke`, for a command that no script called: a limit ends it with an error reply. */
  invokeWithinLimits(command: Command, argv: Bytes[], connection: Connection): Reply {
    let reply: Reply;
    if (!this.busy) this.keyspace.marksUse = !connection.client?.noTouch;
    try {
      reply = this.invoke(command, argv, connection);
    } catch (error) {
      // V8 has limits of its own on the size of a string or a Map.
      const abort =
        error instanceof RangeError ? new Abort(`ERR too large for the embedded engine: ${error.message}`) : error;
      if (!(abort instanceof Abort)) throw error;
      this.stopped = abort.reason;
      reply = errorReply(abort.text);
    }
    if (isError(reply)) this.statistics.countError(reply.text);
    return reply;
  }

  private accept(command: Command, argv: Bytes[], connection: Connection): Reply {
    return enqueue(command, argv, connection) ?? this.invokeWithinLimits(command, argv, connection);
  }
}
