import { type Bytes, toText } from '../../core/bytes';
import type { KeyType } from '../../core/key-snapshot';
import type { Integer, Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { COPIERS, isCompact } from '../keys/key-copy';
import { failedWith } from '../live/fields';
import { succeeded } from '../succeeded';
import { expiryOnRunClock, type KeySource } from './key-source';

/** One command reads a whole key, and holds up the server meanwhile: at this size, for some tens of milliseconds. */
export const MAX_COPIED_ELEMENTS = 200_000;
/** A stream's entry has an id, fields and maybe a pending entry, so it takes several times as long. */
export const MAX_COPIED_STREAM_ENTRIES = 50_000;
/** A key is held several times over on its way into the engine, whose memory is limited. */
export const MAX_COPIED_MB = 64;
/** Other clients may delete or replace a key between two of our reads. */
const ATTEMPTS = 3;

/** Reads a key, by read commands only, and gives the commands that rebuild it: none for a missing key. */
export async function copyKey(source: KeySource): Promise<Bytes[][]> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const commands = await tryCopy(source);
    if (commands) return commands;
  }
  throw new UserError('other clients keep replacing it');
}

async function tryCopy(source: KeySource): Promise<Bytes[][] | undefined> {
  const { key, read } = source;
  // Hosted services may deny OBJECT and MEMORY, and the copy does without them.
  const [typeReply, encodingReply, memory] = await Promise.all([
    read(['TYPE', key]),
    read(['OBJECT', 'ENCODING', key]),
    read(['MEMORY', 'USAGE', key, 'SAMPLES', '1000']),
  ]);
  const { text: type } = succeeded(typeReply) as { text: Bytes };
  if (type === 'none') return [];
  if (!Object.hasOwn(COPIERS, type)) throw new UserError(`the embedded engine does not have its type, ${toText(type)}`);
  const copier = COPIERS[type as KeyType];
  const encoding = typeof encodingReply === 'string' ? encodingReply : '';
  if (typeof memory === 'number') checkBytes(memory);
  if (!isCompact(encoding)) {
    const length = await read([copier.length, key]);
    if (wasReplaced(length)) return undefined;
    const size = succeeded(length) as number;
    if (type === 'string') checkBytes(size);
    else checkElements(size, type === 'stream' ? MAX_COPIED_STREAM_ENTRIES : MAX_COPIED_ELEMENTS);
  }

  const [contents, left, absolute] = await Promise.all([
    read(copier.contents(key)),
    read(['PTTL', key]),
    read(['PEXPIRETIME', key]),
  ]);
  const empty = contents === null || (Array.isArray(contents) && contents.length === 0);
  if (empty || left === -2 || absolute === -2 || wasReplaced(contents)) return undefined;
  checkBytes(weigh(succeeded(contents)));
  const commands = await copier.rebuild(source, contents, encoding);
  if (succeeded(left) === -1 || absolute === -1) return commands;
  return [...commands, ['PEXPIREAT', key, expiryOnRunClock(source, left as Integer, absolute)]];
}

function wasReplaced(reply: Reply): boolean {
  return failedWith(reply, /^(WRONGTYPE|ERR no such key)/);
}

function weigh(reply: Reply): number {
  if (Array.isArray(reply)) return reply.reduce((sum: number, item) => sum + weigh(item), 0);
  return typeof reply === 'string' ? reply.length : 0;
}

function checkBytes(bytes: number): void {
  const megabytes = Math.ceil(bytes / 2 ** 20);
  if (megabytes > MAX_COPIED_MB)
    throw new UserError(`it is too large: ${megabytes} MB, and the limit is ${MAX_COPIED_MB} MB`);
}

function checkElements(count: number, limit: number): void {
  if (count > limit) throw new UserError(`it is too large: ${count} elements, and the limit is ${limit}`);
}
