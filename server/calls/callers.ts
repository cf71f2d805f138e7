// Finds the calls of a script in the whole workspace.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ScriptCall } from '../../core/hosts/calls/call';
import type { CallIndex } from '../../core/hosts/calls/call-index';
import { findHostUses } from '../../core/hosts/calls/find-calls';
import type { Script } from '../../core/script/script';
import { unlessUserError } from '../../core/user-error';

/** A search gives other requests their turn this often. */
const SLICE_MS = 10;

function isSameScript(a: Script, b: Script): boolean {
  return a.file === b.file && a.host?.start === b.host?.start;
}

export class Callers {
  /** The files that were searched, and those of them that have calls. */
  private readonly searched = new Set<string>();
  private readonly found = new Map<string, ScriptCall[]>();

  constructor(private readonly index: CallIndex) {}

  /** Only the file itself, and those that call its scripts, are searched again. */
  refresh(file: string): void {
    this.searched.delete(file);
    for (const [other, calls] of this.found) {
      if (other !== file && !calls.some(({ reads }) => reads.includes(file))) continue;
      this.searched.delete(other);
      this.found.delete(other);
    }
  }

  /** For an exact answer: an edit may also have linked the calls of a file that had none. */
  forget(): void {
    this.searched.clear();
    this.found.clear();
    this.index.forgetListings();
  }

  /** Searches the files that may call the scripts of a file. Then `callsOf` knows them. */
  async search(scriptFile: string): Promise<void> {
    let pauseAt = performance.now() + SLICE_MS;
    for (const file of new Set([scriptFile, ...this.index.hostFiles(scriptFile)])) {
      if (this.searched.has(file)) continue;
      this.searched.add(file);
      const calls = this.callsIn(file);
      if (calls.length > 0) this.found.set(file, calls);
      if (performance.now() < pauseAt) continue;
      await nextTurn();
      pauseAt = performance.now() + SLICE_MS;
    }
  }

  callsOf(script: Script): ScriptCall[] {
    const files = [...this.found.keys()].sort();
    return files.flatMap((file) => this.found.get(file)?.filter((call) => isSameScript(call.script, script)) ?? []);
  }

  private callsIn(file: string): ScriptCall[] {
    const source = this.index.source(file);
    return (source && unlessUserError(() => findHostUses(source, [], this.index).calls)) ?? [];
  }
}
