import { type Bytes, sha1 } from '../../core/bytes';
import { acceptsCount } from '../../core/catalog/catalog';
import type { Dialect } from '../../core/dialect/dialect';
import { versionNumber } from '../../core/dialect/releases';
import { quote } from '../../core/quoting';
import type { Engine } from '../engine';
import { tableOf } from '../lua/modules/c-api';
import type { NativeFunction } from '../lua/runtime';
import {
  asNumber,
  asString,
  charge,
  cString,
  currentLine,
  currentOffset,
  formatNumber,
  LuaError,
  LuaTable,
  type LuaValue,
  type Results,
  reserveString,
  spend,
  typeName,
} from '../lua/runtime';
import { callCommand, toWords } from './redis-call';
import type { ActiveRun } from './run';
import { ApiError, apiError, apiFunction, refusalText } from './script-errors';
import { errorTable, singleField } from './to-lua';

/** How much of one value is shown. The limit on depth also ends a cycle. */
const MAX_DEBUG_ITEMS = 200;
const MAX_DEBUG_BYTES = 1000;

/** A value as `redis.debug` shows it. No metamethod runs, so that watching a script does not change it. */
function debugText(root: LuaValue): Bytes {
  let left = MAX_DEBUG_ITEMS;
  const show = (value: LuaValue): Bytes => {
    spend(1);
    if (typeof value === 'string')
      return quote(value.slice(0, MAX_DEBUG_BYTES)) + (value.length > MAX_DEBUG_BYTES ? '...' : '');
    if (typeof value === 'number') return formatNumber(value);
    if (!(value instanceof LuaTable)) return typeof value === 'boolean' ? String(value) : typeName(value);
    const items: Bytes[] = [];
    for (const [key, item] of value.entries()) {
      if (left-- <= 0) return `{${[...items, '...'].join('; ')}}`;
      items.push(key === items.length + 1 ? show(item) : `[${show(key)}]=${show(item)}`);
    }
    return `{${items.join('; ')}}`;
  };
  return show(root);
}

const NOTHING: Results = [];

/** C's cast to an int: what is no number is 0, and what does not fit is the least int. */
function intOf(value: LuaValue): number {
  const number = asNumber(value) ?? 0;
  return Math.abs(number) < 2 ** 31 ? number | 0 : -(2 ** 31);
}

function activeRun(engine: Engine): ActiveRun {
  const run = engine.scripting.running;
  if (!run) throw new LuaError(errorTable('ERR This function can only be called inside a script invocation'));
  return run;
}

function sha1hex(args: LuaValue[]): Bytes {
  if (args.length !== 1) throw apiError('wrong number of arguments');
  const text = asString(args[0]) ?? '';
  spend(text.length >> 6);
  charge('sha1');
  charge('sha1Byte', text.length);
  return sha1(text);
}

/** `redis.error_reply` or `redis.status_reply`. A bad argument is not raised, but returned as an error. */
function replyMaker(field: 'err' | 'ok', dialect: Dialect): NativeFunction {
  return ([text, ...more]: LuaValue[]): LuaTable => {
    if (typeof text !== 'string' || more.length > 0)
      return errorTable(refusalText('ERR wrong number or type of arguments', dialect));
    return field === 'err' && dialect.errorTables
      ? errorTable(cString(text).replace(/^-/, ''))
      : singleField(field, text);
  };
}

function log(engine: Engine, args: LuaValue[]): Results {
  if (args.length < 2) throw apiError('redis.log() requires two arguments or more.');
  if (asNumber(args[0]) === undefined) throw apiError('First argument must be a number (log level).');
  const level = intOf(args[0]);
  if (level < 0 || level > 3) throw apiError('Invalid log level.');
  engine.observer?.logged?.(level, logMessage(args), currentLine(), currentOffset());
  return NOTHING;
}

/** Redis leaves out whatever is not a string or number. */
function logMessage(args: LuaValue[]): Bytes {
  const words = args.slice(1).flatMap((arg: LuaValue): Bytes | never[] => asString(arg) ?? []);
  reserveString(words.reduce((size, word) => size + word.length + 1, 0));
  return words.join(' ');
}

function setProtocol(run: ActiveRun, args: LuaValue[]): Results {
  if (args.length !== 1) throw apiError('redis.setresp() requires one argument.');
  const protocol = intOf(args[0]);
  if (protocol !== 2 && protocol !== 3) throw apiError('RESP version must be 2 or 3.');
  run.connection.resp = protocol;
  return NOTHING;
}

/** There are no replicas here, so the flags are only checked. */
function setReplication(args: LuaValue[]): Results {
  if (args.length !== 1) throw apiError('redis.set_repl() requires one argument.');
  if ((intOf(args[0]) & ~3) === 0) return NOTHING;
  throw apiError('Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.');
}

/** The engine's one user may run every command. */
function checkAccess(engine: Engine, args: LuaValue[]): boolean {
  const { dialect } = engine;
  const argv = toWords(args, dialect);
  if (argv instanceof ApiError) throw argv;
  const command = dialect.findCommand(argv);
  if (!command) throw apiError('Invalid command passed to redis.acl_check_cmd()');
  if (dialect.aclCheck === 'arity' && !acceptsCount(command, argv.length))
    throw apiError('Wrong number of args for redis.acl_check_cmd()');
  return engine.overrides?.permits?.(argv) ?? true;
}

/** The members of `redis` that a library has while it loads, too. */
export function loadTimeMembers(engine: Engine): Record<string, LuaValue> {
  return {
    log: apiFunction(engine, (args) => log(engine, args)),
    LOG_DEBUG: 0,
    LOG_VERBOSE: 1,
    LOG_NOTICE: 2,
    LOG_WARNING: 3,
    ...versionMembers(engine.dialect),
  };
}

function versionMembers({ flavor, version, redisVersion, versionInLua }: Dialect): Record<string, LuaValue> {
  const redis = { REDIS_VERSION_NUM: versionNumber(redisVersion), REDIS_VERSION: redisVersion };
  const own = { SERVER_NAME: flavor, VALKEY_VERSION_NUM: versionNumber(version), VALKEY_VERSION: version };
  return { none: {}, redis, both: { ...redis, ...own } }[versionInLua];
}

/** The members that EVAL has, and Functions lack. */
export function evalMembers(engine: Engine): Record<string, LuaValue> {
  return {
    breakpoint(): boolean {
      const { observer } = engine;
      observer?.breakpoint?.();
      return observer?.breakpoint !== undefined;
    },
    debug(args: LuaValue[]): Results {
      engine.observer?.logged?.('debug', args.map(debugText).join(', '), currentLine(), currentOffset());
      return NOTHING;
    },
    replicate_commands: (): boolean => true,
  };
}

/** The `redis` table. The members are set in Redis's order, which decides that of `pairs`. */
export function createRedisApi(engine: Engine, more: Record<string, LuaValue>): LuaTable {
  return tableOf({
    call: (args: LuaValue[]): LuaValue => callCommand(activeRun(engine), args, true),
    pcall: (args: LuaValue[]): LuaValue => callCommand(activeRun(engine), args, false),
    ...loadTimeMembers(engine),
    setresp: apiFunction(engine, (args) => setProtocol(activeRun(engine), args)),
    sha1hex: apiFunction(engine, sha1hex),
    error_reply: replyMaker('err', engine.dialect),
    status_reply: replyMaker('ok', engine.dialect),
    set_repl: apiFunction(engine, setReplication),
    REPL_NONE: 0,
    REPL_AOF: 1,
    REPL_SLAVE: 2,
    REPL_REPLICA: 2,
    REPL_ALL: 3,
    ...(engine.dialect.aclCheck !== 'missing' && {
      acl_check_cmd: apiFunction(engine, (args) => checkAccess(engine, args)),
    }),
    ...more,
  });
}
