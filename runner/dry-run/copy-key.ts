import { type Bytes, toText } from '../../core/bytes';
import type { KeyType } from '../../core/key-snapshot';
import { formatWord } from '../../core/quoting';
import { type Integer, type Reply, sizeOfReply, toInteger } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { isCompact, type KeyCopy, TYPE_COMMANDS } from '../keys/key-copy';
import { failedWith, fieldsOf, succeeded, UNKNOWN_COMMAND } from '../replies';

/** One command reads a whole key, and holds up the server meanwhile: at this size, for some tens of milliseconds. */
export const MAX_COPIED_ELEMENTS = 200_000;
/** A stream's entry has an id, fields and maybe a pending entry, so it takes several times as long. */
const MAX_COPIED_STREAM_ENTRIES = 50_000;
/** A key is held several times over on its way into the engine, whose memory is limited. */
export const MAX_COPIED_MB = 64;
/** Other clients may delete or replace a key between two of our reads. */
const ATTEMPTS = 3;

/** One key of a live server, while it is copied. */
interface KeySource {
  key: Bytes;
  /** Sends a read command to the key's node. Commands that are sent together share a round trip. */
  read(argv: Bytes[]): Promise<Reply>;
  /** The run's clock, in whole Unix milliseconds. */
  now: number;
  /** How far the run's clock is ahead of the server's, where that could be read. */
  clockShift?: number;
  note(text: string): void;
}

/** Reads a key, by read commands only. It gives nothing for a missing key. */
export async function copyKey(source: KeySource): Promise<KeyCopy | undefined> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const copy = await tryCopy(source);
    if (copy !== 'replaced') return copy;
  }
  throw new UserError('other clients keep replacing it');
}

async function tryCopy(source: KeySource): Promise<KeyCopy | 'replaced' | undefined> {
  const { key, read } = source;
  // Hosted services may deny OBJECT and MEMORY, and the copy does without them.
  const [typeReply, encodingReply, memory, idle] = await Promise.all([
    read(['TYPE', key]),
    read(['OBJECT', 'ENCODING', key]),
    read(['MEMORY', 'USAGE', key, 'SAMPLES', '1000']),
    read(['OBJECT', 'IDLETIME', key]),
  ]);
  const { text: type } = succeeded(typeReply) as { text: Bytes };
  if (type === 'none') return undefined;
  if (!Object.hasOwn(TYPE_COMMANDS, type))
    throw new UserError(`the embedded engine does not have its type, ${toText(type)}`);
  const commands = TYPE_COMMANDS[type as KeyType];
  const encoding = typeof encodingReply === 'string' ? encodingReply : '';
  if (typeof memory === 'number') checkBytes(memory);
  if (commands.length && !isCompact(encoding)) {
    const length = await read([commands.length, key]);
    if (wasReplaced(length)) return 'replaced';
    const size = succeeded(length) as number;
    if (type === 'string') checkBytes(size);
    else checkElements(size, type === 'stream' ? MAX_COPIED_STREAM_ENTRIES : MAX_COPIED_ELEMENTS);
  }

  const [contents, cursor, left, absolute] = await Promise.all([
    read(commands.read(key)),
    commands.readCursor && read([commands.readCursor, key]),
    read(['PTTL', key]),
    read(['PEXPIRETIME', key]),
  ]);
  const empty = contents === null || (Array.isArray(contents) && contents.length === 0);
  if (empty || left === -2 || absolute === -2 || wasReplaced(contents)) return 'replaced';
  checkBytes(sizeOfReply(succeeded(contents)).bytes);
  if (type === 'stream' && fieldsOf(contents)['iids-tracked']) {
    source.note(`The copy of ${formatWord(key)} lacks the ids that XADD IDMP remembers.`);
  }
  const fieldsMayExpire = type === 'hash' && !/^(listpack|ziplist)$/.test(encoding);
  return {
    type: type as KeyType,
    encoding,
    contents,
    cursor: cursor && succeeded(cursor),
    expiresAt: expiryOnRunClock(source, succeeded(left) as Integer, absolute),
    fieldExpiries: fieldsMayExpire ? await fieldExpiries(source, contents as Bytes[]) : undefined,
    clockShift: source.clockShift,
    idleSeconds: typeof idle === 'number' ? idle : undefined,
  };
}

async function fieldExpiries(source: KeySource, pairs: Bytes[]): Promise<KeyCopy['fieldExpiries']> {
  const fields = pairs.filter((_, at) => at % 2 === 0);
  const ask = (name: Bytes): Promise<Reply> => source.read([name, source.key, 'FIELDS', `${fields.length}`, ...fields]);
  const reply = await ask('HPTTL');
  if (failedWith(reply, UNKNOWN_COMMAND)) return undefined;
  const left = succeeded(reply) as Integer[];
  const absolute = left.some((ms) => ms !== -1) ? await ask('HPEXPIRETIME') : null;
  return left.flatMap((ms, at): [Bytes, Integer][] => {
    // A field that has gone since it was read gives -2, and so expires at once.
    const expiresAt = expiryOnRunClock(source, ms, Array.isArray(absolute) ? absolute[at] : undefined);
    return expiresAt === undefined ? [] : [[fields[at], expiresAt]];
  });
}

/** When something expires on the run's clock, from the server's time left and, if known, its absolute time. */
function expiryOnRunClock({ now, clockShift }: KeySource, left: Integer, absolute?: Reply): Integer | undefined {
  if (left === -1 || absolute === -1) return undefined;
  const known = clockShift !== undefined && (typeof absolute === 'number' || typeof absolute === 'bigint');
  const at = known && absolute >= 0 ? BigInt(absolute) + BigInt(clockShift) : BigInt(left) + BigInt(now);
  // The key was alive when it was read.
  return at > now ? toInteger(at) : now + 1;
}

function wasReplaced(reply: Reply): boolean {
  return failedWith(reply, /^(WRONGTYPE|ERR no such key|Existing key has wrong)/);
}

function checkBytes(bytes: number): void {
  const megabytes = Math.ceil(bytes / 2 ** 20);
  if (megabytes > MAX_COPIED_MB)
    throw new UserError(`it is too large: ${megabytes} MB, and the limit is ${MAX_COPIED_MB} MB`);
}

function checkElements(count: number, limit: number): void {
  if (count > limit) throw new UserError(`it is too large: ${count} elements, and the limit is ${limit}`);
}
