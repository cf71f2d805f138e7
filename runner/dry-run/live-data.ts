import type { Bytes } from '../../core/bytes';
import { targetOf } from '../../core/dialect/releases';
import { UserError } from '../../core/user-error';
import { DATABASE_COUNT } from '../../engine/keyspace/keyspace';
import { Router } from '../live/router';
import { describeServer, type ServerAddress } from '../live/server-address';
import { failedWith, fieldsOf } from '../replies';
import type { RunRequest } from '../target';
import type { CopyStart } from './private-copy';
import { type ReaderOptions, ServerReader } from './server-reader';

/** Clocks that differ by less than this count as equal: the reply to TIME takes time too. */
const SAME_CLOCK_MS = 50;

/** A live server's data, open for reading only. */
export interface LiveData {
  readonly label: string;
  readonly db: number;
  /** Its product and version, such as `valkey-9.1.0`, if it tells them. */
  readonly target: string | undefined;
  reader(options: ReaderOptions): Promise<ServerReader>;
  /** All that an engine needs to be an application's private copy of the data. See `startAsCopy`. */
  copy(options: ReaderOptions): Promise<{ reads: ServerReader; start: CopyStart }>;
  close(): Promise<void>;
}

export async function openLiveData(server: ServerAddress, connectTimeoutMs?: number): Promise<LiveData> {
  if (server.db >= DATABASE_COUNT)
    throw new UserError(`the embedded engine has only databases 0 to ${DATABASE_COUNT - 1}`);
  const router = await Router.open({ ...server, noTouch: true }, connectTimeoutMs);
  return {
    label: describeServer(server),
    db: server.db,
    target: targetOf(router.entry.product, router.entry.version),
    reader: (options) => ServerReader.open(router, options),
    copy: (options) => openCopy(router, options),
    close: () => router.close(),
  };
}

async function openCopy(router: Router, options: ReaderOptions): Promise<{ reads: ServerReader; start: CopyStart }> {
  const reads = await ServerReader.open(router, options);
  const shift = options.now === undefined ? reads.now - Date.now() : 0;
  const list = await reads.read(['FUNCTION', 'LIST', 'WITHCODE']);
  if (failedWith(list, /^NOPERM/)) reads.note("This user may not list the server's Functions, so the copy has none.");
  const libraries = Array.isArray(list) ? list.map((library) => fieldsOf(library).library_code as Bytes) : [];
  const clockShift = Math.abs(shift) < SAME_CLOCK_MS ? 0 : shift;
  return { reads, start: { db: router.server.db, clockShift, isCluster: router.isCluster, libraries } };
}

/** The request as it runs on a server's data: at the reader's time, and for that server's version. */
export function onServer(request: RunRequest, { target }: LiveData, { now }: ServerReader): RunRequest {
  return { ...request, now, serverKind: { target: target ?? request.serverKind?.target } };
}
