import type { Bytes } from '../../core/bytes';
import {
  asString,
  cString,
  index,
  LuaError,
  LuaTable,
  type LuaValue,
  protectedCall,
  type StackLevel,
  stackLevel,
  tostring,
  typeName,
  withStatus,
} from '../lua/runtime';
import { errorTable, singleField } from './to-lua';

/** Redis's handler is written in Lua, and fails on this line of its own when it cannot write to the error. */
const HANDLER_LINE: StackLevel = { source: '@err_handler_def', line: 10 };

/** An error of the `redis` API. It is a table, so its text has no line. */
export function apiError(message: Bytes): LuaError {
  return new LuaError(errorTable(`ERR ${message}`));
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

/** `__redis__err__handler`: makes the error a table, and notes in it where it was raised. */
export function placeError([error]: LuaValue[]): LuaTable {
  const raiser = stackLevel(1);
  let place = raiser?.source === '=[C]' ? stackLevel(2) : raiser;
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
export function describeFailure(error: LuaValue, name: Bytes): Bytes {
  if (!(error instanceof LuaTable)) {
    return `ERR Error running script ${name}, ${(asString(error) ?? 'execution failure').slice(0, 100)}`;
  }
  const [text = 'ERR unknown error', source, line] = error.array as (Bytes | undefined)[];
  return cString(text) + (source && line ? scriptEnding(name, { source, line: Number(line) }) : '');
}

export function scriptEnding(name: Bytes, place: StackLevel | undefined): Bytes {
  return ` script: ${name}${place ? `, on ${cString(place.source)}:${place.line}` : ''}.`;
}
