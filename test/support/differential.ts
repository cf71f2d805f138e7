import fc from 'fast-check';
import { afterAll, beforeAll, expect } from 'vitest';
import { findCommand } from '../../core/catalog/catalog';
import { encodeReply } from '../../core/resp';
import type { Engine } from '../../engine/engine';
import { DEFAULT_SETTINGS, type Settings } from '../../engine/settings';
import { connectEngine } from './engine';
import { connectRaw, type RawClient } from './raw-client';
import { type RedisServer, startRedis } from './redis-server';
import { runs } from './runs';

/** A reply: a leaf is its raw RESP, and an aggregate is its header (`*2`) and then its items. */
export type Tree = string | Tree[];

export interface Options {
  /** Set on both sides first. */
  settings?: Partial<Settings>;
  /** Applied to both replies, after the engine has run the command, to hide what may rightly differ. */
  normalize?(reply: Tree, argv: string[], engine: Engine): Tree;
}

/** How often to start again when the server's clock ticked during a command, so that its time is not known. */
const ATTEMPTS = 25;

const CONTENTS = {
  string: ['GET'],
  list: ['LRANGE', '0', '-1'],
  hash: ['HGETALL'],
  set: ['SMEMBERS'],
  zset: ['ZRANGE', '0', '-1', 'WITHSCORES'],
  array: ['ARSCAN', '0', '18446744073709551614'],
  stream: ['FULL', 'COUNT', '0'],
};

function parse(raw: string): Tree {
  let at = 0;
  const next = (): Tree => {
    const start = at;
    const header = raw.slice(at, raw.indexOf('\r\n', at));
    const count = Number(header.slice(1));
    at += header.length + 2;
    if ('*~%>'.includes(header[0]) && count >= 0) {
      return [header, ...Array.from({ length: header[0] === '%' ? 2 * count : count }, next)];
    }
    if ('$='.includes(header[0]) && count >= 0) at += count + 2;
    return raw.slice(start, at - 2);
  };
  return next();
}

/** An aggregate with its items sorted, in runs of `width`. */
export function sorted(reply: Tree, width = 1): Tree {
  if (!Array.isArray(reply)) return reply;
  const runs = Array.from({ length: (reply.length - 1) / width }, (_, at) =>
    JSON.stringify(reply.slice(1 + at * width, 1 + (at + 1) * width)),
  );
  return [reply[0], ...runs.sort()];
}

/** A hash table's order is random in Redis. That of every other encoding is compared. */
function ignoreHashOrder(reply: Tree, argv: string[], engine: Engine): Tree {
  const command = findCommand(argv);
  if (!command?.tips.includes('nondeterministic_output_order')) return reply;
  const hashed = (key: string) =>
    engine.keyspace.databases.some((db) => db.getRaw(key)?.value.encoding === 'hashtable');
  return command.name === 'keys' || argv.slice(1).some(hashed)
    ? sorted(reply, command.name === 'hgetall' ? 2 : 1)
    : reply;
}

function mayBlock(argv: string[]): boolean {
  const command = findCommand(argv);
  if (!command?.flags.includes('blocking')) return false;
  return command.group !== 'stream' || argv.some((word) => word.toLowerCase() === 'block');
}

/** Commands that read back all of the current database. */
function inspection({ connection: { db } }: ReturnType<typeof connectEngine>): string[][] {
  const commands = db.keys.flatMap((key) => {
    const type = db.getRaw(key)?.value.type ?? 'string';
    const [name, ...rest] = CONTENTS[type];
    const contents = type === 'stream' ? ['XINFO', 'STREAM', key, name, ...rest] : [name, key, ...rest];
    return [contents, ['OBJECT', 'ENCODING', key], ['PEXPIRETIME', key]];
  });
  return [['DBSIZE'], ...commands];
}

const milliseconds = (time: string) => {
  const [, , seconds, , microseconds] = time.split('\r\n');
  return Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
};

/** Runs the commands in one pipeline, each between two readings of the clock, with each of its words watched. */
async function runOnRedis(client: RawClient, commands: string[][]) {
  const scripts = commands.map((argv) => {
    const watched = mayBlock(argv) ? [] : [...new Set(argv.slice(1))].slice(0, 8);
    // In a transaction, a blocking command answers at once.
    const lines = mayBlock(argv)
      ? [['TIME'], ['MULTI'], argv, ['EXEC'], ['TIME']]
      : [['WATCH', '', ...watched], ['TIME'], argv, ['TIME'], ['MULTI'], ['EXEC']];
    return { argv, watched, lines };
  });
  client.write(scripts.flatMap(({ lines }) => lines.map((line) => encodeReply(line, 2))).join(''));
  const results = [];
  for (const { argv, watched, lines } of scripts) {
    const replies = await Promise.all(lines.map(() => client.read()));
    const blocking = lines[0][0] === 'TIME';
    const [start, end] = (blocking ? [replies[0], replies[4]] : [replies[1], replies[3]]).map(milliseconds);
    const reply = replies[2] === '+QUEUED\r\n' ? replies[3].slice('*1\r\n'.length) : replies[2];
    const dirty = !blocking && replies[5] !== '*0\r\n';
    results.push({ argv, watched: blocking ? [] : ['', ...watched], reply, dirty, start, ticked: start !== end });
  }
  return results;
}

async function findDifference(client: RawClient, commands: string[][], resp: 2 | 3, options: Options) {
  const settings = { ...DEFAULT_SETTINGS, ...options.settings };
  const config = ['CONFIG', 'SET', ...Object.entries(settings).flat().map(String)];
  const prepared = Promise.all(
    [['HELLO', `${resp}`], ['SELECT', '0'], ['FLUSHALL'], config].map((argv) => client.send(...argv)),
  );
  let now = 0;
  let ticked = false;
  const ours = connectEngine({ clock: () => now });
  const { engine, connection } = ours;
  Object.assign(engine.settings, settings);
  connection.resp = resp;
  const touched = new Set<string>();
  engine.keyspace.listen((db, key) => db === connection.db && touched.add(key));
  const shown = (raw: string, argv: string[]) =>
    ignoreHashOrder(options.normalize?.(parse(raw), argv, engine) ?? parse(raw), argv, engine);

  for (const batch of [() => commands, () => inspection(ours)]) {
    for (const real of await runOnRedis(client, batch())) {
      const { argv } = real;
      now = real.start;
      ticked ||= real.ticked;
      engine.tick();
      touched.clear();
      const reply = shown(ours.send(...argv), argv);
      const actual = { argv, resp, reply, tripsWatch: real.watched.some((key) => touched.has(key)) };
      const expected = { argv, resp, reply: shown(real.reply, argv), tripsWatch: real.dirty };
      if (JSON.stringify(actual) !== JSON.stringify(expected)) return { actual, expected, ticked };
    }
  }
  expect((await prepared).at(-1)).toBe('+OK\r\n');
  return undefined;
}

/**
 * Starts a real Redis for the calling suite, to compare the engine with: each reply in RESP2 and RESP3, whether each
 * command trips a WATCH, and the keys at the end. The engine's clock follows the server's.
 */
export function useDifferential() {
  let server: RedisServer;
  let client: RawClient;
  beforeAll(async () => {
    server = await startRedis({ config: ['enable-debug-command yes'] });
    client = await connectRaw(server.port);
  });
  afterAll(async () => {
    client.close();
    await server.stop();
  });

  /** A command is its words, or one string of them with spaces between. */
  async function compare(commands: (string | string[])[], options: Options = {}): Promise<void> {
    const argvs = commands.map((command) => (typeof command === 'string' ? command.split(' ') : command));
    for (const resp of [2, 3] as const) {
      let difference = await findDifference(client, argvs, resp, options);
      for (let attempt = 1; difference?.ticked && attempt < ATTEMPTS; attempt++) {
        difference = await findDifference(client, argvs, resp, options);
      }
      if (difference) expect(difference.actual).toEqual(difference.expected);
    }
  }

  /** Compares random sequences. */
  async function fuzz(command: fc.Arbitrary<string[]>, options: Options & { setup?: string[]; runs?: number } = {}) {
    const sequences = fc.array(command, { maxLength: 40, size: 'max' });
    await fc.assert(
      fc.asyncProperty(sequences, (commands) => compare([...(options.setup ?? []), ...commands], options)),
      runs(options.runs ?? 40),
    );
  }

  return { compare, fuzz };
}
