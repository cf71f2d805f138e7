// Error texts that differ from those of Redis 8.8. `table.ts` says which release has which list.

/** Replaces a part of an error's text, as `String.replace` does. */
export type Rewording = [ours: RegExp, theirs: string];

export const REDIS_7_4: Rewording[] = [[/^(ERR Unbalanced .* an ID), '\+', or/, '$1 or']];

export const REDIS_7_2: Rewording[] = [
  ...REDIS_7_4,
  [/^(ERR (?:BY|GET) option of SORT denied in Cluster mode) .*/, '$1.'],
  [
    /^ERR Command '.*' in script attempted to access keys .*/,
    'ERR Script attempted to access a non local key in a cluster node',
  ],
  [/^ERR Invalid log level/, 'ERR Invalid debug level'],
];

export const REDIS_7_0: Rewording[] = [
  ...REDIS_7_2,
  [/^ERR Unbalanced .*/, "ERR Unbalanced XREAD list of streams: for each stream key an ID or '$$' must be specified."],
  [/^(ERR redis.set_repl\(\) requires) one argument/, '$1 two arguments'],
  [/^ERR timeout is out of range$/, 'ERR timeout is negative'],
  [/^(ERR The ID specified in XSETID is smaller than) current max_deleted_entry_id/, '$1 the target stream top item'],
];

export const REDIS_6_2: Rewording[] = [
  ...REDIS_7_0,
  [/^(ERR invalid expire time in) '(\w+)' command$/, '$1 $2'],
  [/^(ERR wrong number of arguments for) 'mset(nx)?' command$/, '$1 MSET'],
  [/^(ERR wrong number of arguments for) 'xadd' command$/, '$1 XADD'],
  [/WITHHASH and WITHCOORD options$/, 'WITHHASH and WITHCOORDS options'],
  [/^ERR unknown subcommand or/, 'ERR Unknown subcommand or'],
  [/^(ERR RANK can't be zero.*second) \.\.\. .*/, '$1, ...'],
  [/^(ERR unsupported unit provided. please use) .*/, '$1 m, km, ft, mi'],
  [/^(ERR at least 1 input key is needed for) '(\w+)' command$/, '$1 $2'],
  [/^ERR Unknown option or number of arguments for CONFIG SET - '(.*)'$/, 'ERR Unsupported CONFIG parameter: $1'],
  [/^ERR CONFIG SET failed .*'(.*)'\) - can't set immutable config$/, 'ERR Unsupported CONFIG parameter: $1'],
  [/^(ERR Can't execute .* only) \(P\|S\)SUBSCRIBE \/ \(P\|S\)/, '$1 (P)SUBSCRIBE / (P)'],
  [/^(ERR Wrong number of args calling Redis command) from script$/, '$1 From Lua script'],
  [/^(ERR Unknown Redis command called from) script$/, '$1 Lua script'],
  [/^ERR This Redis command is not allowed from script$/, '$&s'],
  [/^(ERR Please specify at least one argument for) .*/, '$1 redis.call()'],
  [/^ERR Lua redis lib command/, 'ERR Lua redis() command'],
  [/^ERR value is NaN or Infinity$/, 'ERR increment would produce NaN or Infinity'],
  [/^ERR Script (attempted to access a non local key)/, 'ERR Lua script $1'],
];

export const VALKEY_8_0: Rewording[] = [
  ...REDIS_7_4,
  [/^(NOSCRIPT No matching script\.) Please use EVAL\./, '$1'],
  [/^BUSY Redis/, 'BUSY Valkey'],
  [/^(ERR (?:Wrong number of args calling|Unknown)) Redis (command (?:called )?from script)$/, '$1 $2'],
  [/^(ERR Please specify at least one argument for this) redis lib call$/, '$1 call'],
  [/^ERR Lua redis lib command/, 'ERR Command'],
  [/^(ERR (?:[\w ]+ )?)redis(\.(?:log|setresp|set_repl|acl_check_cmd|register_function)\b)/, '$1server$2'],
];

export const VALKEY_9_0: Rewording[] = [
  ...VALKEY_8_0,
  [/^ERR This Redis command is not allowed/, 'ERR This Valkey command is not allowed'],
  [/^ERR Error registering functions: ERR Library names/, 'ERR Function names'],
  [/^ERR Error registering functions: (ERR Function already exists)/, '$1'],
  [/^ERR invalid numkeys value$/, '$& or out of range'],
];

export const VALKEY_9_1: Rewording[] = [
  ...VALKEY_9_0,
  [
    /^ERR (Script attempted to access a non local key|Command '.*' in script attempted to access keys) .*/,
    'ERR Attempted to access a non local key in a cluster node',
  ],
];
