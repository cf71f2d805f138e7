import type { Bytes } from '../core/bytes';
import { acceptsCount, type Command, findCommand } from '../core/catalog/catalog';
import { errorReply, type Reply } from '../core/reply';
import { HANDLERS } from './commands/families';
import { Connection } from './connection';
import { notImplemented, ReplyError, wrongArity } from './errors';
import { Keyspace, type Loader } from './keyspace/keyspace';
import { RandomSource } from './random';
import type { ScriptObserver } from './scripting/observer';
import { Scripting } from './scripting/scripting';
import { DEFAULT_SETTINGS, type Settings } from './settings';
import { Abort, NO_LIMITS, type Watchdog } from './watchdog';

export interface EngineOptions {
  /** Unix milliseconds, with a fraction for TIME's microseconds. */
  clock: () => number;
  seed: number;
  /** A Valkey target also has the `server` alias of the `redis` API. */
  flavor?: 'redis' | 'valkey';
  watchdog?: Watchdog;
  loader?: Loader;
}

/** Redis in memory: synchronous, deterministic, and with no I/O. */
export class Engine {
  readonly keyspace: Keyspace;
  readonly settings: Settings = { ...DEFAULT_SETTINGS };
  readonly random: RandomSource;
  readonly watchdog: Watchdog;
  readonly scripting: Scripting;
  flavor: 'redis' | 'valkey';
  clock: () => number;
  /** The clock's reading when the running command began, and that in whole milliseconds. */
  time = 0;
  now = 0;
  observer?: ScriptObserver;
  private lastConnectionId = 0;

  constructor(options: EngineOptions) {
    this.clock = options.clock;
    this.flavor = options.flavor ?? 'redis';
    this.keyspace = new Keyspace(options.loader);
    this.random = new RandomSource(options.seed);
    this.watchdog = options.watchdog ?? NO_LIMITS;
    this.scripting = new Scripting(this);
  }

  connect(): Connection {
    return new Connection(this, ++this.lastConnectionId);
  }

  disconnect(connection: Connection): void {
    connection.wait = undefined;
  }

  /** Reads the clock, and expires what is due. */
  tick(): void {
    this.time = this.clock();
    this.now = Math.floor(this.time);
    this.keyspace.expire(this.now);
  }

  /** Runs a client's command. */
  execute(connection: Connection, argv: Bytes[]): Reply {
    this.tick();
    const command = findCommand(argv);
    if (!command) {
      const args = argv.slice(1).map((arg) => `'${arg}' `);
      return errorReply(`ERR unknown command '${argv[0]}', with args beginning with: ${args.join('')}`);
    }
    if (!acceptsCount(command, argv.length)) return errorReply(wrongArity(command.name).text);
    try {
      return this.invoke(command, argv, connection);
    } catch (error) {
      if (error instanceof Abort) return errorReply(error.text);
      throw error;
    }
  }

  /** Runs a command whose arity is checked, with the clock standing still. An `Abort` passes through. */
  invoke(command: Command, argv: Bytes[], connection: Connection): Reply {
    try {
      const handler = HANDLERS[command.name];
      if (!handler) throw notImplemented(`'${command.name}'`);
      return handler(argv, connection);
    } catch (error) {
      if (error instanceof ReplyError) return errorReply(error.text);
      throw error;
    } finally {
      this.keyspace.finishCommand();
    }
  }
}
