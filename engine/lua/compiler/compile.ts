// The grammar of Lua 5.1 drives fengari's code generator. fengari's own parser differs from it in what it accepts,
// in its messages, in the lines that it gives to calls and operators, and in when it reads an upvalue.
import type { Bytes } from '../../../core/bytes';
import type { LuaTable } from '../table';
import { LuaClosure } from '../values';
import type { Prototype } from '../vm/bytecode';
import { running } from '../vm/running';
import { Slot } from '../vm/slot';
import { FunctionState } from './function-state';
import { Parser } from './parser';
import { parseStatements } from './statements';

/** Throws a `LuaError` whose value is the message. */
export function compile(source: Bytes, chunkName: Bytes, environment: LuaTable): LuaClosure {
  return instantiate(compileChunk(source, chunkName, []), new Slot(environment), []);
}

/** The chunk sees `outerNames` as the locals of an enclosing function, where the last of a name wins. */
export function compileChunk(source: Bytes, chunkName: Bytes, outerNames: Bytes[]): Prototype {
  const parser = new Parser(source, chunkName, running.thread?.state.nativeDepth ?? 0);
  if (outerNames.length > 0) {
    parser.fs.assumeLocals(outerNames);
    parser.fs = new FunctionState(parser, parser.fs, 0);
  }
  parser.fs.f.isVararg = true;
  parser.advance();
  parseStatements(parser);
  parser.checkRegisters();
  if (parser.type !== '<eof>') throw parser.error("'<eof>' expected");
  return parser.fs.finish();
}

/** `outerSlots` go with the `outerNames` that the chunk was compiled with. */
export function instantiate(chunk: Prototype, environment: Slot, outerSlots: Slot[]): LuaClosure {
  const closure = new LuaClosure();
  closure.p = chunk;
  for (const { instack, idx } of chunk.upvalues) closure.upvals.push(instack ? outerSlots[idx] : environment);
  return closure;
}
