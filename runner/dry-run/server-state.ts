// In a dry run, each command either depends on the copied keys alone, or asks the server, or stops the run.
import { type Bytes, sha1 } from '../../core/bytes';
import { BytesMap, BytesSet } from '../../core/bytes-map';
import { cached } from '../../core/cached';
import type { Command } from '../../core/catalog/catalog';
import { commandLabel } from '../../core/catalog/catalog';
import { keyPositions } from '../../core/catalog/key-positions';
import { formatWord } from '../../core/quoting';
import { isError, type Reply } from '../../core/reply';
import { type Needs, needsOf } from '../../engine/clients/write-limits';
import type { Connection } from '../../engine/connection';
import type { Engine, Overrides } from '../../engine/engine';
import { ReplyError } from '../../engine/errors';
import { DATABASE_COUNT } from '../../engine/keyspace/keyspace';
import { currentLine } from '../../engine/lua/runtime';
import { Abort } from '../../engine/watchdog';
import type { AskServer, Checks, ScriptPlace } from '../embedded/server-loader';

/** The groups that hold commands about the server itself. Those of any other group depend only on their keys. */
const SERVER_GROUPS = /^(server|cluster|pubsub)$/;
/** The engine answers these as any server does, or the keyspace itself stops them. */
const ANSWERED_HERE = /\|help$|^(time|dbsize|flush(db|all)|swapdb|cluster\|keyslot)$/;
/** These only read, and no write of the run changes their reply by more than a statistic. */
const ASKED =
  /^(info|lastsave|lolwut|(command|pubsub)\b.*|slowlog\|(get|len)|memory\|(doctor|stats|malloc-stats)|cluster\|(info|myid|myshardid|nodes|slots|shards|links|replicas|slaves))$/;
/** These show more of a key than its copy holds. The server can answer until the run changes the key. */
const ASKED_OF_A_KEY = /^(dump|memory\|usage|object\|(refcount|freq)|xinfo\|(consumers|stream))$/;
/** The server is asked in RESP2, and these replies are the same in RESP3. */
const SAME_IN_RESP3 = /^(lastsave|dump|(pubsub|object)\|.*|memory\|usage|slowlog\|len|command\|(count|getkeys))$/;
/** The server did not try the command, so this says nothing of what a real run would get. */
const NOT_TRIED = /^(NOPERM|BUSY|LOADING|MASTERDOWN|ERR unknown) /;

function stop(reason: string): never {
  throw new Abort(`ERR a dry run ${reason}`, 'server-data');
}

/** Answers, for one dry run, all that depends on more than the copied keys. */
export class ServerState implements Overrides {
  /** A real script sees one moment, and the debugger must get the same replies after a step back. */
  private readonly replies = new BytesMap<Reply>();
  /** Each of these holds `DB:KEY`. */
  private readonly changed = new BytesSet();
  private readonly scanned = new BytesSet();
  private readonly checked = new BytesSet();
  private checks: Checks = 'all';
  private hasWritten = false;

  constructor(
    private readonly engine: Engine,
    private readonly ask: AskServer,
  ) {
    engine.keyspace.listen((db, key) => this.changed.add(`${db.index}:${key}`));
  }

  answer(command: Command, argv: Bytes[], connection: Connection): Reply | undefined {
    const { name, group } = command;
    this.checkRefusal(command, argv, connection);
    // Only setup can send these, and they are meant for the copy.
    if (command.forbiddenInScripts || ANSWERED_HERE.test(name)) return undefined;
    if (/^(select|move|copy)$/.test(name)) return this.checkDatabase(name, argv);
    if (name.includes('.')) return this.moduleCommand(argv);
    if (name === 'publish' || name === 'spublish') return this.ask('countSubscribers', argv, this.place());
    if (name === 'object|idletime') return this.idleTime(command, argv, connection);
    if (/^[hsz]scan$/.test(name)) return this.checkCursor(command, argv, connection);
    if (ASKED_OF_A_KEY.test(name)) return this.aboutKey(command, argv, connection);
    if (ASKED.test(name)) return this.forward(command, argv, connection);
    if (SERVER_GROUPS.test(group) || /^(wait|waitaof|migrate)$/.test(name))
      stop(`cannot predict ${commandLabel(command)}`);
    return undefined;
  }

  unknown(argv: Bytes[]): void {
    if (this.serverLacks(argv)) return;
    stop(`could not do ${formatWord(argv[0].slice(0, 100))}, which the server may have`);
  }

  permits(argv: Bytes[]): boolean {
    return (
      this.ask('permits', argv) ??
      stop("cannot answer redis.acl_check_cmd: the server does not tell this user's rights")
    );
  }

  private read(argv: Bytes[], db?: number, key?: Bytes): Reply {
    return cached(this.replies, JSON.stringify([db, argv]), () => this.ask('read', argv, db, key));
  }

  private forward(command: Command, argv: Bytes[], { db, resp }: Connection, key?: Bytes): Reply {
    if (resp === 3 && !SAME_IN_RESP3.test(command.name))
      stop(`cannot ask the server for ${commandLabel(command)} in RESP3`);
    const reply = this.read(argv, db.index, key);
    if (isError(reply) && NOT_TRIED.test(reply.text))
      stop(`cannot ask the server for ${commandLabel(command)}: ${reply.text}`);
    if (command.name === 'info' && this.changed.size > 0) {
      this.ask('note', "INFO came from the server, so it does not count this run's own writes.");
    }
    return reply;
  }

  private aboutKey(command: Command, argv: Bytes[], connection: Connection): Reply | undefined {
    const [key] = keyPositions(command, argv).map((at) => argv[at]);
    const { db } = connection;
    const isChanged = this.changed.has(`${db.index}:${key}`);
    if (command.name === 'object|freq') {
      const reply = this.forward(command, argv, connection, key);
      if (isError(reply) || !db.loadedKeys.has(key)) return reply;
      stop('cannot predict OBJECT FREQ of a key that the run has used');
    }
    if (!isChanged) return this.forward(command, argv, connection, key);
    const copyWillDo = command.name === 'dump' || (command.name === 'xinfo|stream' && argv.length === 3);
    if (copyWillDo || !db.readWithoutTouch(key)) return undefined;
    return stop(`cannot predict ${commandLabel(command)} of a key that the run has changed`);
  }

  /** A copy holds its key's idle time, where the server has one and tells it. */
  private idleTime(command: Command, argv: Bytes[], connection: Connection): Reply | undefined {
    const reply = this.forward(command, argv, connection, argv[2]);
    return isError(reply) ? reply : undefined;
  }

  /** The engine's cursors are its own, and so are the pages that they give. */
  private checkCursor(command: Command, [, key, cursor]: Bytes[], { db }: Connection): undefined {
    const name = `${db.index}:${key}`;
    if (!/^(hashtable|skiplist)$/.test(db.readWithoutTouch(key)?.encoding ?? '') || this.scanned.has(name)) return;
    if (/^0*[1-9]\d*$/.test(cursor))
      stop(`cannot go on from a cursor that the server gave to ${commandLabel(command)}`);
    this.scanned.add(name);
    this.ask('note', `The server may cut ${formatWord(key)} into other pages for ${commandLabel(command)}.`);
  }

  /** A server may have more databases than the engine, or fewer. Then the read fails, as a key's copy would. */
  private checkDatabase(name: string, argv: Bytes[]): undefined {
    const at = name === 'copy' ? argv.findIndex((word, index) => index > 2 && /^db$/i.test(word)) + 1 : argv.length - 1;
    if (!/^[1-9]\d{0,8}$/.test(argv[at]) || this.engine.cluster) return;
    if (Number(argv[at]) >= DATABASE_COUNT) stop(`has only databases 0 to ${DATABASE_COUNT - 1}`);
    this.read(['TIME'], Number(argv[at]));
  }

  /** The engine has some modules' commands, which this server may not have. */
  private moduleCommand(argv: Bytes[]): undefined {
    if (this.serverLacks(argv)) throw new ReplyError('ERR Unknown Redis command called from script');
  }

  private serverLacks([name]: Bytes[]): boolean {
    const info = this.read(['COMMAND', 'INFO', name]);
    return Array.isArray(info) && info[0] === null;
  }

  /** Has the other thread note the first thing that the server would refuse. The run goes on. */
  private checkRefusal(command: Command, argv: Bytes[], connection: Connection): void {
    if (this.checks === 'none') return;
    const { running, libraries } = this.engine.scripting;
    const keys = keyPositions(command, argv).map((at) => argv[at]);
    let needs: Needs;
    let place: ScriptPlace;
    if (running) {
      // A script that has written is not stopped halfway for memory.
      const memory = !this.hasWritten && !running.allowsOom && command.flags.includes('denyoom');
      needs = { writes: command.writes, memory };
      this.hasWritten ||= command.writes;
      if (this.checks === 'first-write' && !command.writes) return;
      place = this.place();
    } else if (command.name === 'eval' || command.name === 'fcall') {
      needs = needsOf(command, argv, connection);
      place = { sha: command.name === 'eval' ? sha1(argv[1]) : libraries.find(argv[1])?.sha, line: 1 };
    } else return;
    const rights = JSON.stringify([command.name, keys, command.group === 'pubsub' && argv[1]]);
    if (this.checked.has(rights)) return;
    this.checked.add(rights);
    const next = this.ask('checkCommand', running ? argv : argv.with(1, ''), needs, place);
    this.checks = next === 'first-write' && running && command.writes ? 'none' : next;
  }

  private place(): ScriptPlace {
    const { running } = this.engine.scripting;
    return { sha: running?.sha, line: running ? currentLine() : 1 };
  }
}
