import type { Bytes } from '../../core/bytes';
import type { Dialect } from '../../core/dialect/dialect';
import type { Engine } from '../engine';
import {
  asString,
  cString,
  index,
  LuaError,
  LuaTable,
  type LuaValue,
  type NativeFunction,
  protectedCall,
  type Results,
  type StackLevel,
  stackLevel,
  tostring,
  typeName,
  withStatus,
} from '../lua/runtime';
import { errorTable, singleField } from './to-lua';

/** Redis's handler is written in Lua, and fails on this line of its own when it cannot write to the error. */
const HANDLER_LINE: StackLevel = { source: '@err_handler_def', line: 10 };

/** Thrown inside an `apiFunction`. `text` is as Redis 8.8 words it. */
export class ApiError {
  constructor(readonly text: Bytes) {}
}

export function apiError(message: Bytes): ApiError {
  return new ApiError(`ERR ${message}`);
}

/** A function of the `redis` table, which raises an `ApiError` in the dialect's words and form. */
export function apiFunction({ dialect }: Engine, native: NativeFunction): NativeFunction {
  return (args: LuaValue[]): Results => {
    try {
      return native(args);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const text = dialect.reword(error.text);
      throw new LuaError(dialect.errorTables ? errorTable(text) : text.slice('ERR '.length));
    }
  };
}

/** The error for a call that the running native function refuses. Where errors are strings, it starts with the place. */
export function refusalText(text: Bytes, dialect: Dialect): Bytes {
  const worded = dialect.reword(text);
  const place = dialect.errorTables ? undefined : stackLevel(1);
  return place
    ? `${place.source}: ${place.line}: ${worded.startsWith('ERR ') ? worded.slice('ERR '.length) : `-${worded} `}`
    : worded;
}

/** Redis's `pcall` gives the text of an error table, as scripts expected before errors were tables. */
export function pcall(args: LuaValue[]): LuaValue[] {
  const outcome = protectedCall(args.length > 0 ? args.shift() : true, args);
  if (outcome.kind === 'returned') return withStatus(outcome.values);
  const { error } = outcome;
  if (!(error instanceof LuaTable)) return [false, error];
  const text = index(error, 'err');
  // Redis leaves a field that is no text on the stack, as a third result.
  return asString(text) === undefined ? [false, error, text] : [false, text];
}

/** For a message handler. An error of a native function counts as its caller's. */
export function raisedAt(): StackLevel | undefined {
  const raiser = stackLevel(1);
  return raiser?.source === '=[C]' ? stackLevel(2) : raiser;
}

/** `__redis__err__handler`: makes the error a table, and notes in it where it was raised. */
export function placeError([error]: LuaValue[]): LuaTable {
  let place = raisedAt();
  let table = error instanceof LuaTable ? error : singleField('err', `ERR ${describeValue(error)}`);
  if (table.readonly) {
    table = singleField('err', `ERR err_handler_def:${HANDLER_LINE.line}: Attempt to modify a readonly table`);
    place = HANDLER_LINE;
  }
  if (place) {
    table.set('source', place.source);
    table.set('line', place.line);
  }
  return table;
}

function describeValue(value: LuaValue): Bytes {
  return asString(tostring(value)) ?? typeName(value);
}

/** The message handler of a run. It reads the error's fields while Lua can still run their metamethods. */
export function handleError(args: LuaValue[]): LuaTable {
  const table = placeError(args);
  return LuaTable.of(['err', 'source', 'line'].map((name: Bytes): LuaValue => asString(index(table, name))));
}

/** The text of an error reply, from what `handleError` made. `name` is the script's SHA1, or the function's name. */
export function describeFailure(error: LuaValue, name: Bytes, dialect: Dialect): Bytes {
  if (!dialect.errorTables) return `ERR Error running script (call to f_${name}): ${cString(asString(error) ?? '')}`;
  if (!(error instanceof LuaTable)) {
    return `ERR Error running script ${name}, ${(asString(error) ?? 'execution failure').slice(0, 100)}`;
  }
  const [text = 'ERR unknown error', source, line] = error.array as (Bytes | undefined)[];
  return cString(text) + (source && line ? scriptEnding(name, { source, line: Number(line) }, dialect) : '');
}

export function scriptEnding(name: Bytes, place: StackLevel | undefined, dialect: Dialect): Bytes {
  if (!place) return ` script: ${name}.`;
  return ` script: ${dialect.errorNamesScript ? `${name}, ` : ''}on ${cString(place.source)}:${place.line}.`;
}
