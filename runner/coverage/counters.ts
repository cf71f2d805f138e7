import type { Bytes } from '../../core/bytes';
import { type CodeMap, mapCode } from '../../engine/lua/code-map';
import { LuaError } from '../../engine/lua/errors';

/** How often each part of a script ran. It is plain data, so it can cross threads. */
export interface ScriptCounts {
  sha: string;
  source: Bytes;
  code: CodeMap;
  counts: Float64Array;
}

/** Counts what the scripts of an engine run. Give `counts` to the engine's observer. */
export class ScriptCounters {
  private readonly bySha = new Map<string, ScriptCounts>();
  /** These outlast `take`, as mapping a large script costs more than running it. */
  private readonly codeMaps = new Map<string, CodeMap>();

  readonly counts = (source: Bytes, sha: string): Float64Array | undefined => {
    const script = this.bySha.get(sha) ?? zeroCounts(source, sha, this.codeMaps.get(sha));
    if (!script) return undefined;
    this.bySha.set(sha, script);
    this.codeMaps.set(sha, script.code);
    return script.counts;
  };

  /** What was counted since the last time. Call it between scripts. */
  take(): ScriptCounts[] {
    const scripts = [...this.bySha.values()];
    this.bySha.clear();
    return scripts;
  }
}

/** Nothing for a script that does not compile. */
export function zeroCounts(source: Bytes, sha: string, known?: CodeMap): ScriptCounts | undefined {
  try {
    const code = known ?? mapCode(source);
    return { sha, source, code, counts: new Float64Array(code.counterCount) };
  } catch (error) {
    if (error instanceof LuaError) return undefined;
    throw error;
  }
}
