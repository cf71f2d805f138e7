import { targetOf } from '../../core/dialect/releases';
import { UserError } from '../../core/user-error';
import { DATABASE_COUNT } from '../../engine/keyspace/keyspace';
import { Router } from '../live/router';
import { describeServer, type ServerAddress } from '../live/server-address';
import type { RunRequest } from '../target';
import { ServerView, type ViewOptions } from './server-view';

/** A live server's data, open for reading only. */
export interface LiveData {
  readonly label: string;
  readonly db: number;
  /** Its product and version, such as `valkey-9.1.0`, if it tells them. */
  readonly target: string | undefined;
  view(options: ViewOptions): Promise<ServerView>;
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
    view: (options) => ServerView.open(router, options),
    close: () => router.close(),
  };
}

/** The request as it runs on a server's data: at the view's time, and for that server's version. */
export function onServer(request: RunRequest, { target }: LiveData, { now }: ServerView): RunRequest {
  return { ...request, now, serverKind: { target: target ?? request.serverKind?.target } };
}
