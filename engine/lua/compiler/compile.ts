// The grammar of Lua 5.1 drives fengari's code generator. fengari's own parser differs from it in what it accepts,
// in its messages, in the lines that it gives to calls and operators, and in when it reads an upvalue.
import type { Bytes } from '../../../core/bytes';
import type { LuaTable } from '../table';
import { LuaClosure } from '../values';
import { running } from '../vm/running';
import { Slot } from '../vm/slot';
import { FunctionState } from './function-state';
import { Parser } from './parser';
import { parseStatements } from './statements';

/**
 * Throws a `LuaError` whose value is the message. The chunk sees `outerVariables` as if they were the locals of
 * an enclosing function, where the last of a name wins.
 */
export function compile(
  source: Bytes,
  chunkName: Bytes,
  environment: LuaTable,
  outerVariables: { name: Bytes; slot: Slot }[] = [],
): LuaClosure {
  const parser = new Parser(source, chunkName, running.thread?.state.nativeDepth ?? 0);
  if (outerVariables.length > 0) {
    parser.fs.assumeLocals(outerVariables.map(({ name }) => name));
    parser.fs = new FunctionState(parser, parser.fs, 0);
  }
  parser.fs.f.isVararg = true;
  parser.advance();
  parseStatements(parser);
  parser.checkRegisters();
  if (parser.type !== '<eof>') throw parser.error("'<eof>' expected");
  const closure = new LuaClosure();
  closure.p = parser.fs.finish();
  for (const { instack, idx } of closure.p.upvalues) {
    closure.upvals.push(instack ? outerVariables[idx].slot : new Slot(environment));
  }
  return closure;
}
