import type { Bytes } from '../../core/bytes';
import { locateLine } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { parseShebang } from '../../core/script/shebang';
import { codeLines } from '../../engine/lua/inspect';
import { LuaError } from '../../engine/lua/runtime';
import type { ScriptObserver } from '../../engine/scripting/observer';
import { addHits, type Coverage } from './result';

function linesOfCode({ bytes }: Script): number[] {
  try {
    return codeLines(bytes.slice(parseShebang(bytes)?.length));
  } catch (error) {
    // The case reports the syntax error.
    if (error instanceof LuaError) return [];
    throw error;
  }
}

/** Counts the lines that scripts run. */
export class LineCounter {
  private readonly counts = new Map<Script, { lines: number[]; hits: Float64Array }>();
  private readonly used = new Set<Script>();

  /** Follows these scripts, and none that a setup command brings. */
  observe(scripts: Script[]): ScriptObserver {
    for (const script of scripts) {
      this.used.add(script);
      if (this.counts.has(script)) continue;
      const lines = linesOfCode(script);
      this.counts.set(script, { lines, hits: new Float64Array((lines.at(-1) ?? 0) + 1) });
    }
    let hits: Float64Array | undefined;
    const enter = (source: Bytes): void => {
      const script = scripts.find(({ bytes }) => bytes === source);
      hits = script && this.counts.get(script)?.hits;
    };
    return {
      loading: enter,
      started: ({ source }) => enter(source),
      line: (line) => {
        if (hits) hits[line]++;
      },
    };
  }

  /** What was counted since the last time, by the files where it was written. */
  take(): Coverage {
    const coverage: Coverage = new Map();
    for (const [script, { lines, hits }] of this.counts) {
      if (!this.used.delete(script)) continue;
      for (const at of lines) {
        const { file, line } = locateLine(script, at);
        addHits(coverage, file, line, hits[at]);
      }
      hits.fill(0);
    }
    return coverage;
  }
}
