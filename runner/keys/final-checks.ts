// What a saved case checks after its call: all of each key that the run wrote, so that no write can go missing unseen.
import type { Bytes } from '../../core/bytes';
import type { SavedCheck } from '../../core/cases/write-case';
import { type Reply, sizeOfReply, toResp2 } from '../../core/reply';
import type { Engine } from '../../engine/engine';
import type { Database, Stored } from '../../engine/keyspace/database';
import type { Journal } from '../../engine/keyspace/journal';
import { DEFAULT_SETTINGS } from '../../engine/settings';
import { fieldsOf } from '../replies';
import { MAX_SAVED_BYTES, MAX_SAVED_KEYS } from '../target';
import { copyStored } from './engine-keys';
import { TYPE_COMMANDS } from './key-copy';
import { leastBytes } from './keys-read';

type Keeps = (name: Bytes, value: Reply) => boolean;
/** Adds a check, and gives its reply. With `has`, only the pairs that `keeps` accepts are checked. */
type Read = (argv: Bytes[], order?: SavedCheck['order'], keeps?: Keeps) => Reply;

const STREAM_COUNTERS = ['last-generated-id', 'max-deleted-entry-id', 'entries-added'];
const NEW_STREAM: Record<string, Reply | undefined> = {
  'idmp-duration': DEFAULT_SETTINGS['stream-idmp-duration'],
  'idmp-maxsize': DEFAULT_SETTINGS['stream-idmp-maxsize'],
  'iids-tracked': 0,
};

/** In the case, `home` is database 0. There are none where the keys are too many or too large. */
export function finalChecks(engine: Engine, journal: Journal, home: Database): SavedCheck[] | undefined {
  const checks: SavedCheck[] = [];
  const connection = engine.connect();
  let room = MAX_SAVED_BYTES;
  let count = 0;
  try {
    for (const [db, key] of journal.written()) {
      const stored = db.getRaw(key);
      if (++count > MAX_SAVED_KEYS || (stored && leastBytes(stored) > room)) return undefined;
      const index = db === home ? 0 : db.index;
      const read: Read = (argv, order, keeps) => {
        const whole = toResp2(engine.execute(connection, argv));
        const reply = keeps ? keptPairs(whole as Reply[], keeps) : whole;
        const { items, bytes } = sizeOfReply(reply);
        room -= items + bytes;
        checks.push({ db: index, argv, reply, order });
        return reply;
      };
      connection.db = db;
      if (stored) checkKey(key, stored, journal.original(db, key), read);
      else checks.push({ db: index, argv: ['EXISTS', key], reply: 0 });
      if (room < 0) return undefined;
    }
    return checks;
  } finally {
    engine.disconnect(connection);
  }
}

function checkKey(key: Bytes, { value }: Stored, before: Stored | undefined, read: Read): void {
  const { type } = value;
  if (type === 'stream') checkStream(key, before, read);
  else read(TYPE_COMMANDS[type].read(key), type === 'set' ? 'unordered' : type === 'hash' ? 'pairs' : undefined);
  const { readCursor } = TYPE_COMMANDS[type];
  if (readCursor) read([readCursor, key]);
  read(['PTTL', key]);
  if (type === 'hash' && [value, before?.value].some((hash) => (hash?.nextExpiry ?? Infinity) < Infinity)) {
    const fields = [...value.rows()].map(({ label = '' }) => label);
    read(['HPTTL', key, 'FIELDS', `${fields.length}`, ...fields]);
  }
}

function checkStream(key: Bytes, before: Stored | undefined, read: Read): void {
  read(['XRANGE', key, '-', '+']);
  // The rest of XINFO STREAM is how a server stores it. Few servers have IDMP, so that is checked only where it changed.
  const old = before?.value.type === 'stream' ? fieldsOf(copyStored(key, before, 0).contents) : NEW_STREAM;
  read(['XINFO', 'STREAM', key], 'has', (name, value) =>
    name in NEW_STREAM ? value !== old[name] : STREAM_COUNTERS.includes(name),
  );
  const groups = read(['XINFO', 'GROUPS', key]);
  for (const { name, pending, consumers } of Array.isArray(groups) ? groups.map(fieldsOf) : []) {
    if (consumers !== 0) read(['XINFO', 'CONSUMERS', key, name as Bytes], 'has', (field) => field === 'name');
    if (pending !== 0) read(['XPENDING', key, name as Bytes, '-', '+', `${pending}`]);
  }
}

/** Filters a list of names and values in turn, or each such list in a list. */
function keptPairs(reply: Reply[], keeps: Keeps): Reply[] {
  if (Array.isArray(reply[0])) return reply.map((item) => keptPairs(item as Reply[], keeps));
  return reply.filter((_, at) => keeps(reply[at & ~1] as Bytes, reply[at | 1]));
}
