// The statements and branches of a script, found without running it: for breakpoints, coverage and profiles.
import './vm/overrides';
import type { Bytes } from '../../core/bytes';
import { withBlankShebang } from '../../core/script/shebang';
import { compileChunk } from './compiler/compile';
import { reachableFrom } from './jit/flow';
import { type Branch, counterCount, counterOf, functionsOf, type Statement } from './vm/statements';

interface MappedStatement extends Statement {
  /** The index of the counter that says how often it ran. */
  counter: number;
  inFunction: boolean;
}

export interface CodeMap {
  /** Those that can be reached, in the order of the source. A `for` is here once. */
  statements: MappedStatement[];
  branches: Branch[];
  /** The length that `Hooks.counts` needs for this script. */
  counterCount: number;
}

/** Throws a `LuaError` if the script does not compile. */
export function mapCode(script: Bytes): CodeMap {
  const chunk = compileChunk(withBlankShebang(script), '@user_script', []);
  const map: CodeMap = { statements: [], branches: [], counterCount: counterCount(chunk) };
  for (const prototype of functionsOf(chunk)) {
    // That leaves out the return that follows a function's own last `return`.
    const reached = reachableFrom(prototype.code, 0);
    for (const statement of prototype.statements) {
      if (statement.kind === 'loop' || !reached.has(statement.pc)) continue;
      map.statements.push({
        ...statement,
        counter: counterOf(prototype, statement.pc),
        inFunction: prototype !== chunk,
      });
    }
    for (const branch of prototype.branches) map.branches.push(branch);
  }
  map.statements.sort((first, second) => first.start - second.start);
  return map;
}
