import type { Bytes } from '../../../core/bytes';
import { type Reply, setReply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { KeyEvent } from '../../keyspace/events';
import { noteWork } from '../../profile/notes';
import { isInteger, SetValue } from '../../values/set';
import type { Family, Handler } from '../handler';
import { countArgument, INT64_MAX, rangedArgument } from '../numbers';

const MEMBERS_PER_POLL = 4096;

/** A missing key is undefined. The operation fills `result`, whose encoding and order follow from how it does so. */
type Operation = (sets: (SetValue | undefined)[], result: SetValue, connection: Connection) => void;

function readSets(keys: Bytes[], { db }: Connection): (SetValue | undefined)[] {
  return keys.map((key) => db.read(key, SetValue));
}

/** Visits the members until `visit` returns true. */
function eachMember(set: SetValue | undefined, { engine }: Connection, visit: (member: Bytes) => unknown): void {
  set?.members.some((member, at) => {
    if (at % MEMBERS_PER_POLL === MEMBERS_PER_POLL - 1) engine.watchdog.poll();
    return visit(member);
  });
}

function holds(set: SetValue, member: Bytes): boolean {
  noteWork('probedMember');
  if (set.encoding === 'listpack') noteWork('listpackEntry', set.size / 2);
  return set.has(member);
}

/** In the order of the smallest set. */
function intersection(keys: Bytes[], connection: Connection, limit = Infinity): Bytes[] {
  const sets = readSets(keys, connection).map((set) => set ?? new SetValue());
  const [smallest, ...others] = sets.sort((a, b) => a.size - b.size);
  const common: Bytes[] = [];
  eachMember(
    smallest,
    connection,
    (member) => others.every((set) => holds(set, member)) && common.push(member) >= limit,
  );
  return common;
}

const union: Operation = (sets, result, connection) => {
  for (const set of new Set(sets))
    eachMember(set, connection, (member) => void result.add(member, connection.settings));
};

/** Either tests each member of the first set, or copies that and removes the others, whichever Redis finds cheaper. */
const difference: Operation = ([first, ...rest], result, connection) => {
  const others = rest.filter((set) => set !== undefined);
  if (!first || others.includes(first)) return;
  const allMembers = others.reduce((sum, set) => sum + set.size, first.size);
  const tests = Math.floor((first.size * (others.length + 1)) / 2) <= allMembers;
  eachMember(first, connection, (member) => {
    if (!tests || !others.some((set) => holds(set, member))) result.add(member, connection.settings);
  });
  if (!tests) noteWork('combinedMember', allMembers);
  if (!tests) for (const set of others) eachMember(set, connection, (member) => void result.delete(member));
};

/** Only integers have an order here: Redis collects anything else in a hash table. */
function replying(operation: Operation): Handler {
  return (argv, connection) => {
    const sets = readSets(argv.slice(1), connection);
    const result = new SetValue(sets.every((set) => !set || set.encoding === 'intset') ? 'intset' : 'hashtable');
    operation(sets, result, connection);
    return setReply(result.members.slice());
  };
}

function storing(operation: Operation, event: KeyEvent): Handler {
  return (argv, connection) => {
    const result = new SetValue();
    operation(readSets(argv.slice(2), connection), result, connection);
    return connection.db.storeResult(argv[1], result, event);
  };
}

function sinterstore(argv: Bytes[], connection: Connection): Reply {
  const { settings } = connection;
  const common = intersection(argv.slice(2), connection);
  const integers = common.length <= settings['set-max-intset-entries'] && common.every(isInteger);
  const result = new SetValue(integers ? 'intset' : 'listpack');
  for (const member of common) result.add(member, settings);
  return connection.db.storeResult(argv[1], result, 'sinterstore');
}

function sintercard(argv: Bytes[], connection: Connection): Reply {
  const end = 2 + rangedArgument(argv[1], 1, INT64_MAX, 'ERR numkeys should be greater than 0');
  if (end > argv.length) throw new ReplyError("ERR Number of keys can't be greater than number of args");
  let limit = 0;
  for (let at = end; at < argv.length; at += 2) {
    if (argv[at].toLowerCase() !== 'limit' || at + 1 === argv.length) throw SYNTAX_ERROR;
    limit = countArgument(argv[at + 1], "ERR LIMIT can't be negative");
  }
  return intersection(argv.slice(2, end), connection, limit || Infinity).length;
}

export const SET_ALGEBRA_COMMANDS: Family = {
  sinter: (argv, connection) => setReply(intersection(argv.slice(1), connection)),
  sinterstore,
  sintercard,
  sunion: replying(union),
  sunionstore: storing(union, 'sunionstore'),
  sdiff: replying(difference),
  sdiffstore: storing(difference, 'sdiffstore'),
};
