// The payload of FUNCTION DUMP: the source of each library.
import type { Bytes } from '../../core/bytes';
import type { Connection } from '../connection';
import { ReplyError } from '../errors';
import { Reader, Writer } from './payload';

const LIBRARY = 0xf5;
const LIBRARY_BEFORE_RELEASE = 0xf6;
const DAMAGED = new ReplyError('ERR Failed loading library payload');

export function dumpLibraries(sources: Bytes[], rdbVersion: number): Bytes {
  const writer = new Writer();
  for (const source of sources) {
    writer.byte(LIBRARY);
    writer.string(source);
  }
  return writer.finish(rdbVersion);
}

export function readLibraries(payload: Bytes, { dialect, engine }: Connection): Bytes[] {
  const reader = Reader.ofPayload(payload, dialect.rdbVersion, DAMAGED, engine.watchdog);
  const sources: Bytes[] = [];
  while (!reader.isDone) {
    const type = reader.byte();
    if (type === LIBRARY_BEFORE_RELEASE) throw new ReplyError('ERR Pre-GA function format not supported');
    if (type !== LIBRARY) throw new ReplyError('ERR given type is not a function');
    sources.push(reader.string());
  }
  return sources;
}
