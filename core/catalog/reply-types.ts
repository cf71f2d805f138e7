import type { Command } from './catalog';
import { type ArgumentMatch, matchArguments, type Words } from './match-arguments';
import { isLegacyJsonPath } from './modules';

/** The shape of a command's reply, by its RESP3 kind. `lua-reply.ts` says what Lua makes of it. */
export type ReplyType = {
  optional?: boolean;
  /** RESP3 gets another shape, which is not described. */
  resp2Only?: boolean;
} & (
  | { kind: 'any' | 'status' | 'double' | 'verbatim' | 'boolean' }
  /** `about` is the usual size of a timestamp. */
  | { kind: 'integer'; about?: number }
  | { kind: 'bulk'; holds?: 'integer' | 'float'; about?: number }
  /** `filled`: never empty. `unbounded`: as long as the data. */
  | { kind: 'array' | 'set'; item: ReplyType; filled?: boolean; unbounded?: boolean }
  /**
   * Keys with values. `map`: flat in RESP2, a map in RESP3. `pairs`: flat, then two-item arrays. `flat`: flat in both.
   * `streams`: two-item arrays, then a map.
   */
  | {
      kind: 'map' | 'pairs' | 'flat' | 'streams';
      key: ReplyType;
      value: ReplyType;
      filled?: boolean;
      unbounded?: boolean;
    }
  | { kind: 'tuple'; items: ReplyType[] }
);

/** What a reply's shape can depend on. */
interface Call {
  has(keyword: string): boolean;
  /** The word for the argument with this name: `undefined` if it is not known, `null` if it is left out. */
  value(name: string): string | undefined | null;
}

const ANY: ReplyType = { kind: 'any' };
const INTEGER: ReplyType = { kind: 'integer' };
const STATUS: ReplyType = { kind: 'status' };
const BULK: ReplyType = { kind: 'bulk' };
const DOUBLE: ReplyType = { kind: 'double' };
const DIGITS: ReplyType = { kind: 'bulk', holds: 'integer' };
const FLOAT: ReplyType = { kind: 'bulk', holds: 'float' };
const SECONDS_NOW = 1.8e9;

// With a spread, V8 would give each of these a shape of its own.
const maybe = (type: ReplyType, optional = true): ReplyType => Object.assign({}, type, { optional });
const resp2Only = (type: ReplyType): ReplyType => Object.assign({}, type, { resp2Only: true });
const list = (item: ReplyType, unbounded = false): ReplyType => ({ kind: 'array', item, unbounded });
const filled = (item: ReplyType): ReplyType => ({ kind: 'array', item, filled: true });
const tuple = (...items: ReplyType[]): ReplyType => ({ kind: 'tuple', items });
const paired = (kind: 'map' | 'pairs' | 'flat', value: ReplyType, unbounded = false): ReplyType => ({
  kind,
  key: BULK,
  value,
  unbounded,
});

const RECORD: ReplyType = { kind: 'map', key: BULK, value: ANY, filled: true };
const FIELDS: ReplyType = { kind: 'flat', key: BULK, value: BULK, filled: true };
const ENTRY = tuple(BULK, FIELDS);
const counted = (call: Call): boolean => call.value('count') !== null;
const scored = (call: Call, unbounded: boolean): ReplyType =>
  call.has('WITHSCORES') ? paired('pairs', DOUBLE, unbounded) : list(BULK, unbounded);

/** Whether a range of indices runs from the head to the tail, or over more items than `unpack` takes. */
function spansAll(call: Call): boolean {
  const [start, stop] = [Number(call.value('start')), Number(call.value('stop'))];
  return stop < 0 ? !(start < 0) : stop - start >= 8000;
}

function isUnlimited(call: Call): boolean {
  const count = call.value('count');
  return count === null || Number(count) < 0 || Number(count) >= 8000;
}

function searchReply(call: Call): ReplyType {
  if (call.has('STORE') || call.has('STOREDIST')) return INTEGER;
  const extras = [
    ...(call.has('WITHDIST') ? [FLOAT] : []),
    ...(call.has('WITHHASH') ? [INTEGER] : []),
    ...(call.has('WITHCOORD') ? [tuple(DOUBLE, DOUBLE)] : []),
  ];
  return list(extras.length > 0 ? tuple(BULK, ...extras) : BULK, isUnlimited(call));
}

/** A legacy JSON path gives one reply. A path that starts with `$` gives a list, with one for each value. */
function byJsonPath(legacy: ReplyType, forEach: ReplyType): (call: Call) => ReplyType {
  return (call) => {
    const path = call.value('path');
    return path === undefined ? ANY : path === null || isLegacyJsonPath(path) ? legacy : forEach;
  };
}

/** Commands, then their reply. A function stands for a reply that depends on the arguments. */
const GROUPS: [names: string, reply: ReplyType | ((call: Call) => ReplyType)][] = [
  [
    `append arcount ardel ardelrange arinsert arlen armset arring arseek arset bitcount bitop bitpos copy dbsize decr
    decrby del delex exists expire expireat geoadd geosearchstore getbit hdel hexists hincrby hlen hset hsetex hsetnx
    hstrlen incr incrby linsert llen lpush lpushx lrem move msetex msetnx persist pexpire pexpireat pfadd pfcount pttl
    publish renamenx rpush rpushx sadd scard sdiffstore setbit setnx setrange sintercard sinterstore sismember smove
    spublish srem strlen sunionstore touch ttl unlink vcard vdim wait xack xdel xlen xnack xtrim zcard zcount zdiffstore
    zintercard zinterstore zlexcount zrangestore zrem zremrangebylex zremrangebyrank zremrangebyscore zunionstore
    cluster|count-failure-reports cluster|countkeysinslot cluster|keyslot command|count pubsub|numpat slowlog|len
    xgroup|createconsumer xgroup|delconsumer xgroup|destroy`,
    INTEGER,
  ],
  ['expiretime lastsave', { kind: 'integer', about: SECONDS_NOW }],
  ['pexpiretime', { kind: 'integer', about: SECONDS_NOW * 1000 }],
  ['arnext memory|usage object|freq object|idletime object|refcount', maybe(INTEGER)],
  [
    `asking flushall flushdb hmset lset ltrim migrate mset pfmerge pfselftest psetex readonly readwrite rename restore
    restore-asking select setex swapdb trimslots type xcfgset xidmprecord xsetid cluster|addslots cluster|addslotsrange
    cluster|bumpepoch cluster|delslots cluster|delslotsrange cluster|failover cluster|flushslots cluster|forget
    cluster|meet cluster|replicate cluster|saveconfig cluster|set-config-epoch cluster|setslot memory|purge
    slowlog|reset xgroup|create xgroup|setid`,
    STATUS,
  ],
  ['echo getrange substr cluster|myid cluster|myshardid', BULK],
  [
    `arget blmove brpoplpush digest dump get getdel getex getset hget lindex lmove randomkey rpoplpush vgetattr
    object|encoding`,
    maybe(BULK),
  ],
  ['info lolwut cluster|info cluster|nodes memory|doctor memory|malloc-stats', { kind: 'verbatim' }],
  ['vadd vismember vrem vsetattr', { kind: 'boolean' }],
  ['incrbyfloat hincrbyfloat', FLOAT],
  ['geodist', maybe(FLOAT)],
  ['zincrby', DOUBLE],
  ['zscore', maybe(DOUBLE)],
  ['zmscore', filled(maybe(DOUBLE))],
  ['armget hgetdel hgetex hmget mget', filled(maybe(BULK))],
  ['argetrange arlastitems geohash', list(maybe(BULK))],
  ['geopos', list(maybe(tuple(DOUBLE, DOUBLE)))],
  [
    'hexpire hexpireat hexpiretime hpersist hpexpire hpexpireat hpexpiretime hpttl httl smismember xackdel xdelex',
    filled(INTEGER),
  ],
  ['bitfield bitfield_ro', (call) => list(maybe(INTEGER, call.has('FAIL')))],
  ['hkeys hvals keys pubsub|channels pubsub|shardchannels', list(BULK, true)],
  ['vrange cluster|getkeysinslot cluster|replicas cluster|slaves command|getkeys command|list', list(BULK)],
  ['sdiff sinter smembers sunion', { kind: 'set', item: BULK, unbounded: true }],
  ['hgetall', paired('map', BULK, true)],
  ['pubsub|numsub pubsub|shardnumsub', paired('flat', INTEGER)],
  ['arinfo memory|stats xinfo|stream', RECORD],
  ['vinfo', maybe(paired('map', ANY))],
  ['command|docs', paired('map', ANY)],
  ['xinfo|consumers xinfo|groups', list(RECORD)],
  [
    `argrep arscan command cluster|links cluster|shards cluster|slot-stats cluster|slots command|getkeysandflags
    command|info slowlog|get`,
    list(ANY),
  ],
  ['vemb vlinks', maybe(list(ANY))],
  ['increx', tuple(ANY, ANY)],
  ['time', tuple({ ...DIGITS, about: SECONDS_NOW }, { ...DIGITS, about: 999_999 })],
  ['waitaof', tuple(INTEGER, INTEGER)],
  ['blpop brpop', maybe(tuple(BULK, BULK))],
  ['bzpopmax bzpopmin', maybe(tuple(BULK, BULK, DOUBLE))],
  ['blmpop lmpop', maybe(tuple(BULK, filled(BULK)))],
  ['bzmpop zmpop', maybe(tuple(BULK, filled(tuple(BULK, DOUBLE))))],
  ['scan sscan', tuple(DIGITS, list(BULK))],
  ['zscan', tuple(DIGITS, paired('flat', FLOAT))],
  ['hscan', (call) => tuple(DIGITS, call.has('NOVALUES') ? list(BULK) : paired('flat', BULK))],
  ['ping', (call) => (call.value('message') === null ? STATUS : BULK)],
  [
    'set',
    (call) =>
      call.has('GET') ? maybe(BULK) : maybe(STATUS, ['NX', 'XX', 'IFEQ', 'IFNE', 'IFDEQ', 'IFDNE'].some(call.has)),
  ],
  ['lcs', (call) => (call.has('IDX') ? RECORD : call.has('LEN') ? INTEGER : BULK)],
  ['lpop rpop', (call) => maybe(!counted(call) ? BULK : call.value('count') === '0' ? list(BULK) : filled(BULK))],
  ['lpos', (call) => (call.has('COUNT') ? list(INTEGER) : maybe(INTEGER))],
  ['lrange', (call) => list(BULK, spansAll(call))],
  ['spop', (call) => (counted(call) ? { kind: 'set', item: BULK } : maybe(BULK))],
  ['srandmember vrandmember', (call) => (counted(call) ? list(BULK) : maybe(BULK))],
  ['hrandfield', (call) => (call.has('WITHVALUES') ? paired('pairs', BULK) : counted(call) ? list(BULK) : maybe(BULK))],
  ['zrandmember', (call) => (counted(call) ? scored(call, false) : maybe(BULK))],
  ['sort sort_ro', (call) => (call.has('STORE') ? INTEGER : list(maybe(BULK, call.has('GET')), isUnlimited(call)))],
  ['zadd', (call) => (call.has('INCR') ? maybe(DOUBLE, ['NX', 'XX', 'GT', 'LT'].some(call.has)) : INTEGER)],
  ['zrank zrevrank', (call) => maybe(call.has('WITHSCORE') ? tuple(INTEGER, DOUBLE) : INTEGER)],
  ['zpopmax zpopmin', (call) => paired(counted(call) ? 'pairs' : 'flat', DOUBLE)],
  ['zdiff zinter zunion', (call) => scored(call, true)],
  [
    'zrange zrevrange',
    (call) => scored(call, call.has('BYSCORE') || call.has('BYLEX') ? isUnlimited(call) : spansAll(call)),
  ],
  ['zrangebylex zrangebyscore zrevrangebylex zrevrangebyscore', (call) => scored(call, isUnlimited(call))],
  ['georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch', searchReply],
  ['xadd', (call) => maybe(BULK, call.has('NOMKSTREAM'))],
  ['xrange xrevrange', (call) => maybe(list(ENTRY, isUnlimited(call)), Number(call.value('count') ?? 1) <= 0)],
  ['xclaim', (call) => list(call.has('JUSTID') ? BULK : ENTRY)],
  ['xautoclaim', (call) => tuple(BULK, list(call.has('JUSTID') ? BULK : ENTRY), list(BULK))],
  [
    'xpending',
    (call) =>
      counted(call)
        ? list(tuple(BULK, BULK, INTEGER, INTEGER))
        : tuple(INTEGER, maybe(BULK), maybe(BULK), maybe(filled(tuple(BULK, DIGITS)))),
  ],
  ['xread', maybe({ kind: 'streams', key: BULK, value: list(ENTRY), filled: true })],
  // An entry that was deleted has no fields, and CLAIM adds to each.
  ['xreadgroup', maybe({ kind: 'streams', key: BULK, value: list(filled(ANY)), filled: true })],
  ['json.clear json.del json.forget', INTEGER],
  ['json.mset', STATUS],
  // Below the root, these give nil where the parent of the new value is missing.
  [
    'json.merge json.set',
    (call) => maybe(STATUS, call.has('NX') || call.has('XX') || !['$', '.'].includes(call.value('path') ?? '')),
  ],
  ['json.get', (call) => (call.has('FORMAT') ? ANY : maybe(BULK))],
  ['json.mget', filled(maybe(BULK))],
  [
    'json.arrappend json.arrindex json.arrinsert json.arrtrim json.strappend',
    byJsonPath(INTEGER, list(maybe(INTEGER))),
  ],
  ['json.arrlen json.objlen json.strlen', byJsonPath(maybe(INTEGER), list(maybe(INTEGER)))],
  ['json.arrpop', (call) => (call.has('FORMAT') ? ANY : byJsonPath(maybe(BULK), list(maybe(BULK)))(call))],
  ['json.objkeys', byJsonPath(maybe(list(BULK)), list(maybe(list(BULK))))],
  ['json.toggle', byJsonPath(BULK, list(maybe(INTEGER)))],
  ['json.type', byJsonPath(resp2Only(maybe(BULK)), resp2Only(maybe(list(BULK))))],
  ['json.numincrby json.nummultby json.numpowby', byJsonPath(resp2Only(FLOAT), resp2Only(BULK))],
  ['json.debug json.resp', ANY],
  // These depend on an operation or a subcommand of their own.
  ['arop pfdebug vsim cluster|migration cluster|syncslots', ANY],
];

const REPLIES = new Map(GROUPS.flatMap(([names, reply]) => names.split(/\s+/).map((name) => [name, reply] as const)));

export function hasReplyType({ name }: Command): boolean {
  return REPLIES.has(name) || name.endsWith('|help');
}

/** Whether the reply's shape depends on the arguments. */
export function replyVaries({ name }: Command): boolean {
  return typeof REPLIES.get(name) === 'function';
}

function replyOf({ name }: Command): ReplyType | ((call: Call) => ReplyType) {
  return name.endsWith('|help') ? filled(STATUS) : (REPLIES.get(name) ?? ANY);
}

/** What a command gives with no optional arguments. */
export function simplestReplyType(command: Command): ReplyType {
  const reply = replyOf(command);
  return typeof reply === 'function' ? reply({ has: () => false, value: () => null }) : reply;
}

/** What a command gives when it does not fail: `any` where an unknown word may change that. */
export function replyType(command: Command, words: Words, match?: ArgumentMatch): ReplyType {
  const reply = replyOf(command);
  if (typeof reply !== 'function') return reply;
  const { certain, options, values } = match ?? matchArguments(command, words);
  const asWritten = reply({
    has: (keyword) => options.has(keyword),
    value(name) {
      const at = values.findLastIndex((argument) => argument?.name === name);
      return at < 0 ? null : words[at];
    },
  });
  // A word of JSON.GET that is not known is a path: nobody passes FORMAT in a variable.
  if (certain || command.name === 'json.get') return asWritten;
  // What is an array both with and without further options is one in any case.
  const extremes = [asWritten, reply({ has: () => true, value: () => undefined })];
  return extremes.every(({ kind, optional }) => !optional && /^(array|pairs|flat)$/.test(kind)) ? list(ANY) : ANY;
}
