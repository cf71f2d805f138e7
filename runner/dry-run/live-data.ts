import type { Bytes } from '../../core/bytes';
import { targetOf } from '../../core/dialect/releases';
import { slotOf } from '../../core/key-slot';
import { formatWord } from '../../core/quoting';
import type { Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { DATABASE_COUNT } from '../../engine/keyspace/keyspace';
import type { ServerReads } from '../embedded/server-loader';
import { commonSlot } from '../live/cluster';
import { Router } from '../live/router';
import { describeServer, type ServerAddress } from '../live/server-address';
import type { RunRequest } from '../target';
import { copyKey } from './copy-key';

/** Waiting for the server does not count towards a run's time limit, so this ends a loop over ever new keys. */
export const MAX_COPIED_KEYS = 20_000;
/** For each read: enough for the largest key on a slow link. */
export const COPY_TIMEOUT_MS = 15_000;

/** A live server's data, open for reading only. */
export interface LiveData {
  readonly label: string;
  readonly db: number;
  /** Its product and version, such as `valkey-9.1.0`, if it tells them. */
  readonly target: string | undefined;
  /** Begins one run's view. It refuses `keys` that a cluster would. With `now`, keys keep the time they have left. */
  view(keys: readonly Bytes[], now?: number): Promise<RunView>;
  close(): Promise<void>;
}

export interface RunView extends ServerReads {
  /** The run's clock must stand at this time: the server's, unless it was given or may not be read. */
  readonly now: number;
  /** Where the copy may mislead. It grows as keys are fetched. */
  readonly notes: Set<string>;
  /** Why a key could not be copied. */
  failure?: string;
}

export async function openLiveData(server: ServerAddress, connectTimeoutMs?: number): Promise<LiveData> {
  if (server.db >= DATABASE_COUNT) throw new UserError(`a dry run has only databases 0 to ${DATABASE_COUNT - 1}`);
  const router = await Router.open(server, connectTimeoutMs);
  return {
    label: describeServer(server),
    db: server.db,
    target: targetOf(router.entry.product, router.entry.version),
    view: (keys, now) => openView(router, keys, now),
    close: () => router.close(),
  };
}

/** The request as it runs on a server's data: at the view's time, and for that server's version. */
export function onServer(request: RunRequest, { target }: LiveData, { now }: RunView): RunRequest {
  return { ...request, now, serverKind: { target: target ?? request.serverKind?.target } };
}

async function openView(router: Router, keys: readonly Bytes[], givenNow?: number): Promise<RunView> {
  let slot = router.isCluster ? commonSlot(keys) : undefined;
  const time = await router.call(['TIME'], { keys });
  const serverNow = Array.isArray(time) ? Number(time[0]) * 1000 + Number(time[1]) / 1000 : undefined;
  const now = givenNow ?? serverNow ?? Date.now();
  const clockShift = serverNow === undefined ? undefined : Math.floor(now) - Math.floor(serverNow);
  const notes = new Set<string>();
  if (serverNow === undefined && givenNow === undefined) {
    notes.add("The server did not tell its time, so the dry run used this computer's clock.");
  }
  let copied = 0;

  const fetch: ServerReads['copyKey'] = async (db, key) => {
    if (router.isCluster) {
      slot ??= slotOf(key);
      if (slot !== slotOf(key)) {
        notes.add('The dry run touched keys in several hash slots. On the cluster, a script that does so can fail.');
      }
    }
    const read = (argv: Bytes[]): Promise<Reply> => router.call(argv, { keys: [key], db, timeoutMs: COPY_TIMEOUT_MS });
    try {
      if (++copied > MAX_COPIED_KEYS) throw new UserError(`the limit is ${MAX_COPIED_KEYS} keys in one run`);
      return await copyKey({ key, read, now: Math.floor(now), clockShift, note: (text) => void notes.add(text) });
    } catch (error) {
      view.failure = `the dry run cannot copy the key ${formatWord(key)}: ${(error as Error).message}`;
      throw new UserError(view.failure);
    }
  };
  const view: RunView = { now, copyKey: fetch, notes };
  return view;
}
