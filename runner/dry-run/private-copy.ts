// An application's own copy of a server's data. Unlike a dry run, it has its own clients, channels and statistics.
import type { Bytes } from '../../core/bytes';
import { BytesSet } from '../../core/bytes-map';
import type { Command } from '../../core/catalog/catalog';
import { isError, type Reply } from '../../core/reply';
import type { Connection } from '../../engine/connection';
import type { Engine } from '../../engine/engine';
import { ReplyError } from '../../engine/errors';
import { matchesGlob } from '../../engine/glob';
import type { Database } from '../../engine/keyspace/database';
import { Abort } from '../../engine/watchdog';
import type { AskServer } from '../embedded/server-loader';

/** To list keys, the copy walks the server's whole database with SCAN. At this size that takes a few seconds. */
const MAX_LISTED_KEYS = 1_000_000;
const KEYS_PER_REQUEST = 1000;

/** What a copy takes from its server at the start. */
export interface CopyStart {
  db: number;
  /** How far the server's clock is ahead of this computer's. */
  clockShift: number;
  isCluster: boolean;
  /** The sources of its Function libraries. */
  libraries: Bytes[];
}

/** Makes an engine whose loader reads that server answer for its keys that were not touched yet. */
export function startAsCopy(engine: Engine, ask: AskServer, start: CopyStart): void {
  const { clock } = engine;
  engine.clock = () => clock() + start.clockShift;
  // A library that does not load here gives "Function not found", as one that is missing.
  for (const source of start.libraries) engine.execute(engine.connect(), ['FUNCTION', 'LOAD', source]);
  engine.overrides = new PrivateCopy(ask, start.isCluster, () => engine.time > clock() + start.clockShift + 1);
}

class PrivateCopy {
  constructor(
    private readonly ask: AskServer,
    private readonly isCluster: boolean,
    /** Whether a client has moved the clock, so that keys may have expired here and not on the server. */
    private readonly isAhead: () => boolean,
  ) {}

  answer({ name }: Command, argv: Bytes[], { db, engine }: Connection): Reply | undefined {
    const { databases } = engine.keyspace;
    if (name === 'flushdb' || name === 'flushall') {
      const isValid = argv.length <= 2 && /^a?sync$/i.test(argv[1] ?? 'sync');
      for (const flushed of name === 'flushdb' ? [db] : databases) flushed.isDetached ||= isValid;
    }
    if (name === 'swapdb' && !argv.slice(1).every((index) => databases[Number(index)]?.isDetached ?? true))
      refuse(name);
    if (db.isDetached) return undefined;
    if (name === 'randomkey' || (this.isCluster && /^(keys|scan|dbsize)$/.test(name))) refuse(name);
    if (name === 'dbsize') return this.isAhead() ? this.list(db, [], engine.now).length : this.size(db);
    if (name === 'keys') return this.list(db, ['MATCH', argv[1]], engine.now);
    if (name !== 'scan') return undefined;
    if (argv[1] !== '0') throw new ReplyError('ERR invalid cursor');
    // COUNT is only a hint, so one page may hold all.
    return ['0', this.list(db, argv.slice(2), engine.now)];
  }

  private read(db: Database, ...argv: Bytes[]): Reply {
    const reply = this.ask('read', argv, db.index);
    if (isError(reply)) throw new ReplyError(reply.text);
    return reply;
  }

  private size(db: Database): number {
    const touched = [...db.loadedKeys];
    let size = (this.read(db, 'DBSIZE') as number) + db.presentKeys.length;
    while (touched.length > 0) size -= this.read(db, 'EXISTS', ...touched.splice(-KEYS_PER_REQUEST)) as number;
    return size;
  }

  /** `options` are those of SCAN, which the server checks. */
  private list(db: Database, options: Bytes[], now: number): Bytes[] {
    if ((this.read(db, 'DBSIZE') as number) > MAX_LISTED_KEYS) {
      throw new Abort(
        `ERR the copy of a server lists keys only in a database of at most ${MAX_LISTED_KEYS} keys`,
        'server-data',
      );
    }
    const found = new BytesSet();
    let cursor = '0';
    do {
      const page = this.read(db, 'SCAN', cursor, ...options, 'COUNT', `${KEYS_PER_REQUEST}`) as [Bytes, Bytes[]];
      const untouched = page[1].filter((key) => !db.loadedKeys.has(key));
      for (const key of this.isAhead() ? this.ask('keysAliveAt', db.index, untouched, now) : untouched) found.add(key);
      [cursor] = page;
    } while (cursor !== '0');
    const option = (name: string): Bytes | undefined =>
      options.findLast((_, at) => at % 2 === 1 && options[at - 1].toLowerCase() === name);
    const [pattern = '*', type] = [option('match'), option('type')?.toLowerCase()];
    const matches = (key: Bytes): boolean =>
      (pattern === '*' || matchesGlob(pattern, key)) && (!type || db.getRaw(key)?.value.type.toLowerCase() === type);
    return [...found, ...db.presentKeys.filter(matches)];
  }
}

function refuse(name: string): never {
  const reason = `the copy of a server holds only the keys that were touched, so it cannot do ${name.toUpperCase()}`;
  throw new Abort(`ERR ${reason} until its database is flushed`, 'server-data');
}
