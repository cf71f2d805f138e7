/** A global of the sandbox, or a member of one of its libraries. */
export interface ApiEntry {
  /** `tonumber`, `redis`, `redis.call`. */
  name: string;
  kind: 'function' | 'library' | 'value';
  /** A function's parameters as `name: type`, with `?` after an optional name. Types are as LuaLS writes them. */
  parameters: string[];
  /** What a function returns, or a value's type. */
  type: string;
  /** `redis.sha1hex(text: string): string` */
  signature: string;
  summary: string;
  /** The first Redis version that has it, where that is not the first with scripts. */
  since?: string;
  /** The one kind of server that has it. For Valkey, `since` is Valkey's version. */
  only?: 'redis' | 'valkey';
}

type Row = [shape: string, summary: string, since?: string, only?: ApiEntry['only']];

const COMMAND = '(command: string, ...: string|number)';
const ofNumber = (summary: string, type = 'number'): Row => [`(x: number): ${type}`, summary];
const ofBits = (summary: string): Row => ['(x: number, ...: number): integer', summary];
const shift = (summary: string): Row => ['(x: number, bits: integer): integer', summary];
const setting = (summary: string): Row => ['(setting?: any): any', summary];

const GLOBALS: Record<string, Row> = {
  KEYS: ['string[]', 'The key names that the caller passed, from index 1.'],
  ARGV: ['string[]', 'The other arguments that the caller passed, from index 1. Each is a string.'],
  redis: ['library', 'Runs commands and builds replies.'],
  server: ['library', "Valkey's other name for `redis`.", '7.2.5', 'valkey'],
  string: ['library', 'Works on strings of bytes.'],
  table: ['library', 'Works on arrays.'],
  math: ['library', 'Works on numbers, all of which are doubles.'],
  cjson: ['library', 'Reads and writes JSON.'],
  cmsgpack: ['library', 'Reads and writes MessagePack.'],
  struct: ['library', 'Reads and writes binary records.'],
  bit: ['library', 'Bitwise operations on 32-bit integers.', '2.8.18'],
  coroutine: ['library', 'Functions that can pause and resume.'],
  os: ['library', 'Holds only `clock`.', '7.4'],
  _G: ['table', 'The read-only table of globals.'],
  _VERSION: ['string', 'The text `Lua 5.1`.'],
  assert: ['(value: any, message?: any): any', 'Raises an error if the value is nil or false, or else returns it.'],
  collectgarbage: ['(option?: string, argument?: number): any', 'Controls the garbage collector.'],
  error: ['(message: any, level?: integer)', 'Stops the script with an error. Earlier writes stay.'],
  gcinfo: ['(): integer', 'The kilobytes of memory that Lua is using.'],
  getmetatable: ['(value: any): table?', "A value's metatable."],
  ipairs: ['(list: table): function, table, integer', 'Iterates from index 1 up to the first nil.'],
  load: ['(reader: function, name?: string): function?, string?', 'Compiles the pieces that a function returns.'],
  loadstring: ['(source: string, name?: string): function?, string?', 'Compiles Lua source into a function.'],
  next: ['(table: table, key?: any): any, any', 'The entry after a key; `next(t) == nil` tests for an empty table.'],
  pairs: ['(table: table): function, table, nil', 'Iterates over every entry, in no set order.'],
  pcall: [
    '(callee: function, ...: any): boolean, any',
    'Calls a function: true and its results, or false and an error.',
  ],
  rawequal: ['(a: any, b: any): boolean', 'Compares two values, ignoring metatables.'],
  rawget: ['(table: table, key: any): any', 'Reads a field, ignoring metatables.'],
  rawset: ['(table: table, key: any, value: any): table', 'Writes a field, ignoring metatables.'],
  select: ['(index: integer|string, ...: any): any', "The arguments from an index on, or with '#' their number."],
  setmetatable: ['(table: table, metatable: table?): table', "Sets a table's metatable, and returns the table."],
  tonumber: ['(value: any, base?: integer): number?', 'The number that a string spells, or nil.'],
  tostring: ['(value: any): string', 'A value as text. A number keeps 14 digits.'],
  type: ['(value: any): string', "The name of a value's type."],
  unpack: ['(list: table, first?: integer, last?: integer): any', "An array's items as values; fails near 8,000."],
  xpcall: ['(callee: function, handler: function): boolean, any', 'As `pcall`, passing an error through a handler.'],
};

const REDIS: Record<string, Row> = {
  call: [`${COMMAND}: any`, 'Runs a command. An error stops the script.'],
  pcall: [`${COMMAND}: any`, 'Runs a command. An error comes back as a table with an `err` field.'],
  error_reply: ['(message: string): table', 'Builds `{ err = message }`, to return as an error.'],
  status_reply: ['(message: string): table', 'Builds `{ ok = message }`, to return as a status.'],
  sha1hex: ['(text: string): string', 'The SHA1 of a string, in hexadecimal.'],
  log: ['(level: integer, ...: string|number)', "Writes a line to the server's log."],
  setresp: ['(protocol: integer)', 'Chooses RESP2 or RESP3 shapes for the replies of later calls.', '6.0'],
  set_repl: ['(targets: integer)', 'Chooses where later writes are propagated.', '3.2'],
  replicate_commands: ['(): boolean', 'Turns on replication by effects, which Redis 7 always uses.', '3.2'],
  acl_check_cmd: [`${COMMAND}: boolean`, 'Whether the current user may run a command.', '7.0'],
  register_function: [
    '(name: string|table, callback?: function)',
    'While a library loads, adds a function. Also takes `{ function_name, callback, flags, description }`.',
    '7.0',
  ],
  breakpoint: ['(): boolean', "Pauses under the server's own debugger.", '3.2'],
  debug: ['(...: any)', "Prints values under the server's own debugger.", '3.2'],
  LOG_DEBUG: ['integer', 'The lowest log level.'],
  LOG_VERBOSE: ['integer', 'The log level for detail.'],
  LOG_NOTICE: ['integer', 'The lowest log level that a server writes by default.'],
  LOG_WARNING: ['integer', 'The highest log level.'],
  REPL_ALL: ['integer', 'Propagate to the append-only file and to replicas.', '3.2'],
  REPL_AOF: ['integer', 'Propagate to the append-only file alone.', '3.2'],
  REPL_REPLICA: ['integer', 'Propagate to replicas alone.', '5.0'],
  REPL_SLAVE: ['integer', 'The older name of `REPL_REPLICA`.', '3.2'],
  REPL_NONE: ['integer', 'Propagate nowhere.', '3.2'],
  REDIS_VERSION: ['string', "The server's version, such as `8.8.0`.", '7.0'],
  REDIS_VERSION_NUM: ['integer', "The server's version as 0x00MMmmpp.", '7.0'],
  SERVER_NAME: ['string', 'The text `valkey`.', '7.2.5', 'valkey'],
  VALKEY_VERSION: ['string', "Valkey's own version.", '7.2.5', 'valkey'],
  VALKEY_VERSION_NUM: ['integer', "Valkey's own version as 0x00MMmmpp.", '7.2.5', 'valkey'],
};

const LIBRARIES: Record<string, Record<string, Row>> = {
  redis: REDIS,
  server: REDIS,
  string: {
    byte: ['(text: string, first?: integer, last?: integer): integer?', 'The codes of some bytes.'],
    char: ['(...: integer): string', 'The string with these byte codes.'],
    dump: ['(callee: function): string', "A function's bytecode, which scripts cannot load."],
    find: [
      '(text: string, pattern: string, from?: integer, plain?: boolean): integer?, integer?',
      'Where a pattern first matches, then its captures.',
    ],
    format: ['(format: string, ...: any): string', 'Fills in `%d`, `%s`, `%.2f` and the like.'],
    gfind: ['(text: string, pattern: string): function', 'The older name of `gmatch`.'],
    gmatch: ['(text: string, pattern: string): function', "Iterates over a pattern's matches."],
    gsub: [
      '(text: string, pattern: string, replacement: string|table|function, limit?: integer): string, integer',
      'Replaces matches, and counts them.',
    ],
    len: ['(text: string): integer', 'The length in bytes.'],
    lower: ['(text: string): string', 'The text with ASCII letters in lower case.'],
    match: ['(text: string, pattern: string, from?: integer): string?', "The first match's captures, or nil."],
    rep: ['(text: string, count: integer): string', 'The text repeated.'],
    reverse: ['(text: string): string', 'The bytes in reverse order.'],
    sub: ['(text: string, first: integer, last?: integer): string', 'A slice. Negative positions count from the end.'],
    upper: ['(text: string): string', 'The text with ASCII letters in upper case.'],
  },
  table: {
    concat: [
      '(list: table, separator?: string, first?: integer, last?: integer): string',
      'Joins items into a string.',
    ],
    foreach: ['(table: table, visit: function): any', 'Calls a function on each entry. Prefer `pairs`.'],
    foreachi: ['(list: table, visit: function): any', 'Calls a function on each item. Prefer `ipairs`.'],
    getn: ['(list: table): integer', 'The same as `#list`.'],
    insert: ['(list: table, positionOrValue: any, value?: any)', 'Adds an item at the end, or at a position.'],
    maxn: ['(table: table): number', 'The largest positive numeric key.'],
    remove: ['(list: table, position?: integer): any', 'Takes out the last item, or the one at a position.'],
    setn: ['(list: table, size: integer)', 'Obsolete: it always raises an error.'],
    sort: ['(list: table, before?: function)', 'Sorts in place. Equal items may change order.'],
  },
  math: {
    abs: ofNumber('The value without its sign.'),
    acos: ofNumber('The arc cosine, in radians.'),
    asin: ofNumber('The arc sine, in radians.'),
    atan: ofNumber('The arc tangent, in radians.'),
    atan2: ['(y: number, x: number): number', 'The angle of a point, in radians.'],
    ceil: ofNumber('Rounds up.', 'integer'),
    cos: ofNumber('The cosine of radians.'),
    cosh: ofNumber('The hyperbolic cosine.'),
    deg: ofNumber('Radians as degrees.'),
    exp: ofNumber('e to this power.'),
    floor: ofNumber('Rounds down.', 'integer'),
    fmod: ['(x: number, y: number): number', 'The remainder, with the sign of x.'],
    frexp: ofNumber('The mantissa and the binary exponent.', 'number, integer'),
    huge: ['number', 'Infinity.'],
    ldexp: ['(x: number, exponent: integer): number', 'x times a power of two.'],
    log: ofNumber('The natural logarithm. It takes no base.'),
    log10: ofNumber('The logarithm to base 10.'),
    max: ['(x: number, ...: number): number', 'The largest argument.'],
    min: ['(x: number, ...: number): number', 'The smallest argument.'],
    mod: ['(x: number, y: number): number', 'The older name of `fmod`.'],
    modf: ofNumber('The whole part and the fraction.', 'integer, number'),
    pi: ['number', 'The number π.'],
    pow: ['(x: number, y: number): number', 'The same as `x ^ y`.'],
    rad: ofNumber('Degrees as radians.'),
    random: ['(low?: integer, high?: integer): number', 'A fraction below 1, or an integer within the bounds.'],
    randomseed: ['(seed: integer)', 'Restarts the random sequence.'],
    sin: ofNumber('The sine of radians.'),
    sinh: ofNumber('The hyperbolic sine.'),
    sqrt: ofNumber('The square root.'),
    tan: ofNumber('The tangent of radians.'),
    tanh: ofNumber('The hyperbolic tangent.'),
  },
  cjson: {
    decode: ['(json: string): any', 'Parses JSON. `null` becomes `cjson.null`.'],
    encode: ['(value: any): string', 'Writes JSON. Numbers keep 14 digits, and an empty table is `{}`.'],
    null: ['userdata', "JSON's `null`. It counts as true."],
    new: ['(): table', 'A copy of the library with settings of its own.'],
    decode_array_with_array_mt: ['(enable?: boolean): any', 'Keeps decoded empty arrays as arrays.', '8.4', 'redis'],
    decode_invalid_numbers: setting('Whether NaN, infinity and hexadecimal numbers are read.'),
    decode_max_depth: setting('How deeply nested JSON is read.'),
    encode_invalid_numbers: setting('Whether NaN and infinity are written.'),
    encode_keep_buffer: setting('Whether the output buffer is reused.'),
    encode_max_depth: setting('How deeply nested tables are written.'),
    encode_number_precision: setting('The digits written for a number, 14 at most.'),
    encode_sparse_array: [
      '(convert?: boolean, ratio?: integer, safe?: integer): any',
      'How gaps in arrays are written.',
    ],
    _NAME: ['string', "The library's name."],
    _VERSION: ['string', "The library's version."],
  },
  cmsgpack: {
    pack: ['(...: any): string', 'Writes values as MessagePack.'],
    unpack: ['(packed: string): any', 'Reads every value.'],
    unpack_one: ['(packed: string, offset?: integer): integer, any', 'The next offset, and one value.'],
    unpack_limit: ['(packed: string, limit: integer, offset?: integer): integer, any', 'The next offset, and values.'],
    _COPYRIGHT: ['string', "The library's copyright line."],
    _DESCRIPTION: ['string', "The library's description."],
    _NAME: ['string', "The library's name."],
    _VERSION: ['string', "The library's version."],
  },
  struct: {
    pack: ['(format: string, ...: any): string', 'Lays values out as bytes.'],
    size: ['(format: string): integer', 'The bytes that a format takes.'],
    unpack: ['(format: string, packed: string, from?: integer): any', 'Reads values, then gives the next position.'],
  },
  bit: {
    arshift: shift('Shifts right, keeping the sign.'),
    band: ofBits('Bitwise and.'),
    bnot: ofNumber('Flips every bit.', 'integer'),
    bor: ofBits('Bitwise or.'),
    bswap: ofNumber('Reverses the four bytes.', 'integer'),
    bxor: ofBits('Bitwise exclusive or.'),
    lshift: shift('Shifts left.'),
    rol: shift('Rotates left.'),
    ror: shift('Rotates right.'),
    rshift: shift('Shifts right, filling with zeros.'),
    tobit: ofNumber('Wraps a number to a signed 32-bit integer.', 'integer'),
    tohex: ['(x: number, digits?: integer): string', 'A number in hexadecimal.'],
  },
  coroutine: {
    create: ['(body: function): thread', 'A new, paused coroutine.'],
    resume: ['(coroutine: thread, ...: any): boolean, any', 'Runs a coroutine until it yields or ends.'],
    running: ['(): thread?', 'The running coroutine.'],
    status: ['(coroutine: thread): string', 'Whether a coroutine is running, suspended, normal or dead.'],
    wrap: ['(body: function): function', 'A function that resumes a new coroutine at each call.'],
    yield: ['(...: any): any', 'Pauses the running coroutine.'],
  },
  os: { clock: ['(): number', 'The CPU seconds used. For the time of day, call TIME.', '7.4'] },
};

function toEntry(name: string, [shape, summary, since, only]: Row): ApiEntry {
  const call = /^\((.*)\)(?:: (.*))?$/.exec(shape);
  const kind = call ? 'function' : shape === 'library' ? 'library' : 'value';
  const type = call ? (call[2] ?? '') : kind === 'library' ? 'table' : shape;
  const parameters = call?.[1] ? call[1].split(', ') : [];
  return { name, kind, parameters, type, signature: call ? name + shape : `${name}: ${type}`, summary, since, only };
}

function listEntries(): Map<string, ApiEntry> {
  const entries = [
    ...Object.entries(GLOBALS).map(([name, row]) => toEntry(name, row)),
    ...Object.entries(LIBRARIES).flatMap(([library, members]) =>
      Object.entries(members).map(([name, row]) => toEntry(`${library}.${name}`, row)),
    ),
  ];
  return new Map(entries.map((entry) => [entry.name, entry]));
}

/** Every global and library member, by its full name. The mark keeps it out of the bundles that do not use it. */
export const API: ReadonlyMap<string, ApiEntry> = /* @__PURE__ */ listEntries();

export function isApiGlobal(name: string): boolean {
  return Object.hasOwn(GLOBALS, name);
}

export function apiGlobals(): ApiEntry[] {
  return [...API.values()].filter(({ name }) => !name.includes('.'));
}

export function apiMembers(library: string): ApiEntry[] {
  return [...API.values()].filter(({ name }) => name.startsWith(`${library}.`));
}

/** While a Function library loads, these are the only names that it can reach. */
export function isAvailableAtLoad(name: string): boolean {
  return /^(redis|server)($|\.(register_function$|log$|LOG_|REDIS_VERSION|VALKEY_VERSION|SERVER_NAME))/.test(name);
}
