import type { Bytes } from '../../core/bytes';
import { isScriptFlag, type ScriptFlag } from '../../core/script/shebang';
import { asString, cString, isFunction, type LuaFunction, LuaTable, type LuaValue } from '../lua/runtime';
import { apiError } from './script-errors';

/** What a library says of one of its functions. */
export interface Registration {
  functionName: Bytes;
  callee: LuaFunction;
  flags: ScriptFlag[];
  description?: Bytes;
}

/** Reads the arguments of `redis.register_function`: a name and a callback, or a table of named ones. */
export function readRegistration(args: LuaValue[]): Registration {
  if (args.length === 1) return readNamed(args[0]);
  if (args.length !== 2) throw apiError('wrong number of arguments to redis.register_function');
  const functionName = text(args[0], 'first argument to redis.register_function must be a string');
  const callee = callback(args[1], 'second argument to redis.register_function must be a function');
  return { functionName, callee, flags: [] };
}

function text(value: LuaValue, otherwise: Bytes): Bytes {
  const string = asString(value);
  if (string === undefined) throw apiError(otherwise);
  return string;
}

function callback(value: LuaValue, otherwise: Bytes): LuaFunction {
  if (!isFunction(value)) throw apiError(otherwise);
  return value;
}

function readNamed(table: LuaValue): Registration {
  if (!(table instanceof LuaTable)) {
    throw apiError(
      'calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).',
    );
  }
  const named: Partial<Registration> = {};
  for (const [key, value] of table.entries()) {
    switch (cString(text(key, 'named argument key given to redis.register_function is not a string')).toLowerCase()) {
      case 'function_name':
        named.functionName = text(value, 'function_name argument given to redis.register_function must be a string');
        break;
      case 'description':
        named.description = text(value, 'description argument given to redis.register_function must be a string');
        break;
      case 'callback':
        named.callee = callback(value, 'callback argument given to redis.register_function must be a function');
        break;
      case 'flags':
        named.flags = readFlags(value);
        break;
      default:
        throw apiError('unknown argument given to redis.register_function');
    }
  }
  const { functionName, callee, flags = [], description } = named;
  if (functionName === undefined) throw apiError('redis.register_function must get a function name argument');
  if (!callee) throw apiError('redis.register_function must get a callback argument');
  return { functionName, callee, flags, description };
}

function readFlags(list: LuaValue): ScriptFlag[] {
  if (!(list instanceof LuaTable)) {
    throw apiError('flags argument to redis.register_function must be a table representing function flags');
  }
  const flags: ScriptFlag[] = [];
  for (let item = list.get(1); item !== undefined; item = list.get(flags.length + 1)) {
    const flag = cString(asString(item) ?? '').toLowerCase();
    if (!isScriptFlag(flag)) throw apiError('unknown flag given');
    flags.push(flag);
  }
  return flags;
}
