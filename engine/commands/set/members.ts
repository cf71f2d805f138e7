import type { Bytes } from '../../../core/bytes';
import { type Reply, setReply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { SYNTAX_ERROR } from '../../errors';
import { SetValue } from '../../values/set';
import type { Family } from '../handler';
import { countArgument } from '../numbers';
import { distinctPositions, randomPicks } from '../sampling';
import { collectionScan } from '../scanning';

/** Where SPOP takes this many times what it leaves, Redis builds the rest anew, which may make it compact again. */
const REBUILD_RATIO = 5;

function add({ db, settings }: Connection, key: Bytes, members: Bytes[]): number {
  const set = db.openOrCreate(key, SetValue);
  set.expect(members[0], members.length, settings);
  let added = 0;
  for (const member of members) if (set.add(member, settings)) added++;
  if (added > 0) db.commitChange(key, 'sadd', added);
  return added;
}

function remove({ db }: Connection, key: Bytes, members: Bytes[], event: 'srem' | 'spop' = 'srem'): number {
  const set = db.openForWrite(key, SetValue);
  let removed = 0;
  for (const member of members) if (set?.delete(member)) removed++;
  if (removed > 0) db.commitChange(key, event, removed);
  return removed;
}

function smove([, source, destination, member]: Bytes[], connection: Connection): Reply {
  const set = connection.db.read(source, SetValue);
  if (!set) return 0;
  connection.db.read(destination, SetValue);
  if (!set.has(member)) return 0;
  if (source === destination) return 1;
  remove(connection, source, [member]);
  add(connection, destination, [member]);
  return 1;
}

function spop(argv: Bytes[], connection: Connection): Reply {
  if (argv.length > 3) throw SYNTAX_ERROR;
  const { db, random, settings } = connection;
  const key = argv[1];
  const count = argv.length === 3 ? countArgument(argv[2]) : 1;
  const set = db.read(key, SetValue) ?? new SetValue();
  const members = distinctPositions(set.size, count, random).map((position) => set.members[position]);
  remove(connection, key, members, 'spop');
  if (argv.length === 2) return members[0] ?? null;
  if (set.encoding === 'hashtable' && set.size > 0 && set.size * REBUILD_RATIO <= count) {
    const rest = new SetValue('listpack');
    for (const member of set.members) rest.add(member, settings);
    db.setWithoutNotify(key, rest, db.expiry(key));
  }
  return setReply(members);
}

export const MEMBER_COMMANDS: Family = {
  sadd: (argv, connection) => add(connection, argv[1], argv.slice(2)),
  srem: (argv, connection) => remove(connection, argv[1], argv.slice(2)),
  smove,
  spop,
  scard: ([, key], { db }) => db.read(key, SetValue)?.size ?? 0,
  sismember: (argv, { db }) => (db.read(argv[1], SetValue)?.has(argv[2]) ? 1 : 0),
  smismember(argv, { db }) {
    const set = db.read(argv[1], SetValue);
    return argv.slice(2).map((member) => (set?.has(member) ? 1 : 0));
  },
  smembers: ([, key], { db }) => setReply(db.read(key, SetValue)?.members.slice() ?? []),
  srandmember: randomPicks(SetValue, { nameAt: (set, position) => set.members[position] }),
  sscan: collectionScan(SetValue),
};
