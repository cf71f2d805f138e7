// What commands do with the keys that they name, beyond what COMMAND DOCS says.
import type { Command } from './catalog';
import { commandLabel } from './catalog';
import type { ArgumentMatch } from './match-arguments';

const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

const CREATES = names(`append decr decrby incr incrby incrbyfloat getset lpush rpush setex psetex set setnx setrange
  setbit mset msetnx sadd zadd zincrby json.set json.mset json.merge`);
const SETS_MEMBERS = names('hset hmset hsetnx hincrby hincrbyfloat zadd zincrby geoadd');
const DELETES = names('del unlink getdel');
const REMOVES_MEMBERS = names('hdel hgetdel srem zrem');
const COUNTS = names('hlen llen xlen strlen scard zcard zcount zlexcount');
const ANSWERS_YES_OR_NO = names('exists hexists sismember expire pexpire');
/** In these, a key that exists tells nothing of the reply. */
const NEEDS_MORE_THAN_THE_KEY = /^(z(m?score|(rev)?rank|add)|lpos|geo.*|set|x.*|sort.*|mget|json\.(?!get$).*)$/;
/** A reply of 0, nil or no items shows that the key is missing. */
const FINDS_KEY =
  names(`exists type ttl pttl get getex dump hlen llen scard zcard hgetall hkeys hvals smembers lpop rpop
  spop zpopmin zpopmax`);
/** An integer reply of 0 shows that nothing was written. */
const COUNTS_CHANGES = names(`del unlink delex delifeq hdel srem zrem lrem xdel xack sadd setnx hsetnx msetnx renamenx
  smove move copy persist expire pexpire expireat pexpireat lpushx rpushx zremrangebyscore zremrangebyrank
  zremrangebylex`);
const SETS_EXPIRY = names('expire pexpire expireat pexpireat setex psetex');
const EXPIRY_OPTIONS = ['EX', 'PX', 'EXAT', 'PXAT'];
/** Their time grows with the size of the key, whatever their arguments are. */
const WALKS_KEY =
  names(`hgetall hkeys hvals smembers sdiff sinter sunion sdiffstore sinterstore sunionstore zdiff zinter
  zunion zdiffstore zinterstore zunionstore sort sort_ro lrem lpos linsert`);

const TYPE_OF_GROUP: Record<string, string | undefined> = {
  string: 'string',
  bitmap: 'string',
  hyperloglog: 'string',
  hash: 'hash',
  list: 'list',
  set: 'set',
  'sorted-set': 'sorted set',
  geo: 'sorted set',
  stream: 'stream',
  array: 'array',
  json: 'JSON document',
};
/** These take a key of another type as missing, take sets too as their sources, or may delete the key. */
const TAKES_OTHER_TYPES = names(
  'mget json.mget json.del json.forget zunion zinter zdiff zintercard zunionstore zinterstore zdiffstore',
);
const REPLACES_EACH_KEY = names('set setex psetex mset msetex');
const REPLACES_FIRST_KEY = /store$|^bitop$/;

/** What a call does with the keys and members that it names. */
export interface KeyRoles {
  label: string;
  /** Positions among its words. */
  keys: number[];
  members: number[];
  /** The position of its expiry, as a duration or a Unix time. */
  time?: number;
  /** The position of its number of keys. */
  keyCount?: number;
  /** The key exists afterwards, or the members do. */
  creates: boolean;
  setsMembers: boolean;
  deletes: boolean;
  removesMembers: boolean;
  /** It removes what it gives. */
  takes: boolean;
  /** It gives 0 for a key or member that is not there, and otherwise a size, or 1. */
  measures?: 'size' | 'presence';
  findsKey: boolean;
  countsChanges: boolean;
  needsMoreThanTheKey: boolean;
  setsExpiry: boolean;
  /** It writes a whole new string with no expiry. */
  dropsExpiry: boolean;
  walksKey: boolean;
  isScan: boolean;
  /** For each of `keys`, the type that it works on, and whether a key of another type makes it fail. */
  types: ({ name: string; isRequired: boolean } | undefined)[];
}

export function keyRoles(command: Command, { values, options, certain }: ArgumentMatch): KeyRoles {
  const { name } = command;
  const keys: number[] = [];
  const members: number[] = [];
  let time: number | undefined;
  let keyCount: number | undefined;
  values.forEach((argument, at) => {
    if (argument?.type === 'key') keys.push(at);
    if (argument?.name === 'field' || argument?.name === 'member') members.push(at);
    if (argument?.name.endsWith('seconds')) time = at;
    if (argument?.name === 'numkeys') keyCount ??= at;
  });
  const setsExpiry =
    SETS_EXPIRY.has(name) || (command.group === 'string' && EXPIRY_OPTIONS.some((word) => options.has(word)));
  const keepsExpiry = setsExpiry || !certain || options.has('KEEPTTL') || options.has('NX');
  const typeAt = (position: number, nth: number): KeyRoles['types'][number] => {
    const type = TYPE_OF_GROUP[command.group];
    const isReplaced =
      (REPLACES_EACH_KEY.has(name) && !options.has('GET')) || (nth === 0 && REPLACES_FIRST_KEY.test(name));
    const isStoreOption = values[position]?.token?.startsWith('STORE') === true;
    if (!type || (TAKES_OTHER_TYPES.has(name) && !isReplaced)) return undefined;
    return { name: type, isRequired: !isReplaced && !isStoreOption && name !== 'setnx' && name !== 'msetnx' };
  };
  return {
    label: commandLabel(command),
    keys,
    members,
    time,
    keyCount,
    creates: CREATES.has(name) && !options.has('XX'),
    setsMembers: SETS_MEMBERS.has(name) && !options.has('XX'),
    deletes: DELETES.has(name),
    removesMembers: REMOVES_MEMBERS.has(name),
    takes: /pop|move|del/.test(name),
    measures: COUNTS.has(name) ? 'size' : ANSWERS_YES_OR_NO.has(name) ? 'presence' : undefined,
    findsKey: (FINDS_KEY.has(name) && keys.length === 1) || (/^p?expire$/.test(name) && certain && options.size === 0),
    countsChanges: COUNTS_CHANGES.has(name) || (name === 'zadd' && (options.has('NX') || options.has('CH'))),
    needsMoreThanTheKey: NEEDS_MORE_THAN_THE_KEY.test(name),
    setsExpiry,
    dropsExpiry: name === 'getset' || name === 'mset' || (name === 'set' && !keepsExpiry),
    walksKey: WALKS_KEY.has(name),
    isScan: /^[hsz]?scan$/.test(name),
    types: keys.map(typeAt),
  };
}
