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

  readonly counts = (source: Bytes, sha: string): Float64Array | undefined => {
    const script = this.bySha.get(sha) ?? zeroCounts(source, sha);
    if (script) this.bySha.set(sha, script);
    return script?.counts;
  };

  /** What was counted since the last time. Call it between scripts. */
  take(): ScriptCounts[] {
    const scripts = [...this.bySha.values()];
    this.bySha.clear();
    return scripts;
  }
}

/** Nothing for a script that does not compile. */
export function zeroCounts(source: Bytes, sha: string): ScriptCounts | undefined {
  try {
    const code = mapCode(source);
    return { sha, source, code, counts: new Float64Array(code.counterCount) };
  } catch (error) {
    if (error instanceof LuaError) return undefined;
    throw error;
  }
}
