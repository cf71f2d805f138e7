import { type Bytes, isText } from '../../../core/bytes';
import type { Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, wrongArity } from '../../errors';
import type { KeyEvent } from '../../keyspace/events';
import { JsonDocument } from '../../values/json/document';
import { parseJson } from '../../values/json/parse';
import type { Json, Step } from '../../values/json/tree';
import { integerArgument } from '../numbers';
import { type Path, parsePath, toPath } from './path';
import { type Match, select, stepsTo } from './select';

export const NO_SUCH_DOCUMENT = new ReplyError("ERR could not perform this operation on a key that doesn't exist");
export const NO_SUCH_PATH = new ReplyError('ERR Path does not exist');
export const TOO_DEEP = new ReplyError('ERR recursion limit exceeded');
/** For an item of an array of like numbers, which some commands cannot reach. */
export const PACKED_ITEM = new ReplyError('ERR bad object type');

export function noSuchPathOr(otherCause: string): ReplyError {
  return new ReplyError(`${NO_SUCH_PATH.text} or ${otherCause}`);
}

export function wrongJsonType(expected: string): ReplyError {
  return new ReplyError(`WRONGTYPE wrong type of path value - expected ${expected}`);
}

export function textArgument(argv: Bytes[], at: number): Bytes {
  if (at >= argv.length) throw wrongArity(argv[0].toLowerCase());
  if (!isText(argv[at])) throw new ReplyError("Couldn't parse as UTF-8 string");
  return argv[at];
}

export function pathArgument(argv: Bytes[], at: number): Path {
  return toPath(textArgument(argv, at));
}

/** A path that is left out, or is not UTF-8, means the root. */
export function optionalPath(argument: Bytes | undefined): Path {
  return toPath(argument !== undefined && isText(argument) ? argument : undefined);
}

export function indexArgument(argument: Bytes): number {
  return integerArgument(argument, "Couldn't parse as integer");
}

/** JSON that is only compared or computed with. Its errors have a code, unlike those of JSON that is stored. */
export function parseOperand(text: Bytes): Json {
  try {
    return parseJson(text);
  } catch (error) {
    throw error instanceof ReplyError ? new ReplyError(`ERR ${error.text}`) : error;
  }
}

export function readDocument({ db }: Connection, key: Bytes): JsonDocument | undefined {
  const value = db.readAny(key);
  if (value === undefined || value instanceof JsonDocument) return value;
  throw new ReplyError('Existing key has wrong Redis type');
}

export function openDocument(connection: Connection, key: Bytes): JsonDocument | undefined {
  return readDocument(connection, key) && connection.db.openForWrite(key, JsonDocument);
}

export function findMatches(document: JsonDocument, path: Path, { engine }: Connection): Match[] {
  return select(document.root, parsePath(path), engine.watchdog);
}

/** The order in which one change cannot move the place of the next: inner values first, and the last item first. */
export function compareForChange(a: Step[], b: Step[]): number {
  const asIndex = (step: Step): number => (typeof step === 'number' || /^\+?\d+$/.test(step) ? Number(step) : -1);
  for (let at = 0; at < a.length && at < b.length; at++) {
    const [x, y] = [asIndex(a[at]), asIndex(b[at])];
    if (x !== y) return x < 0 ? -1 : y < 0 ? 1 : y - x;
    if (x < 0 && a[at] !== b[at]) return a[at] < b[at] ? -1 : 1;
  }
  return b.length - a.length;
}

/** A change to each value of one type that a path names. */
export interface Change<T extends Json> {
  event: KeyEvent;
  accepts(value: Json | undefined): value is T;
  /** What the error for a legacy path says, where no value has that type. */
  otherwise: string;
  /** Set where a change moves the items of an array. */
  movesItems?: boolean;
  apply(value: T, steps: Step[], document: JsonDocument): Reply;
}

/** Gives a reply for each value, nil where its type is wrong. For a legacy path, it gives the last change's reply. */
export function changeEach<T extends Json>(connection: Connection, key: Bytes, path: Path, change: Change<T>): Reply {
  const document = openDocument(connection, key);
  if (!document) throw NO_SUCH_DOCUMENT;
  const matches = findMatches(document, path, connection);
  const places = matches.flatMap((match, at) => (change.accepts(match.value) ? { at, steps: stepsTo(match) } : []));
  if (path.legacy && places.length === 0) throw noSuchPathOr(change.otherwise);
  if (change.movesItems) places.sort((a, b) => compareForChange(a.steps, b.steps));
  const replies: Reply[] = matches.map(() => null);
  let event: KeyEvent | undefined;
  try {
    for (const { at, steps } of places) {
      const value = document.get(steps);
      if (!change.accepts(value)) throw NO_SUCH_PATH;
      replies[at] = change.apply(value, steps, document);
    }
    if (path.legacy || replies.some((reply) => reply !== null)) event = change.event;
  } finally {
    // An error leaves the earlier changes. It sends no notification, nor does a pop that found only empty arrays.
    if (places.length > 0) connection.db.commitChange(key, event, event ? 1 : 0);
  }
  return path.legacy ? replies[places[places.length - 1].at] : replies;
}
