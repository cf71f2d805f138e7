import path from 'node:path';
import { toBytes } from '../../core/bytes';
import { loadScripts, scriptFromBytes } from '../../core/script/load';
import type { Script } from '../../core/script/script';
import type { ReadText } from '../../core/script/source';
import { isUserError } from '../../core/user-error';
import type { TriggersBy } from '../messages';
import {
  addTrigger,
  type Breakpoint,
  type BreakpointNumbers,
  type BreakpointStatus,
  type Conditions,
  statusOf,
} from './breakpoint';
import type { EditedFiles } from './edited-files';
import { canonicalFile, type Placement, type Position, place, sourceNamed, statementsIn } from './placement';

/** A file as the client shows it. Its lines are those of `text`, which may not be the text that runs. */
export interface ShownFile {
  file: string;
  text: string | undefined;
  /** True where the text came from the adapter, and not from a file. */
  isCopy?: boolean;
}

interface FileBreakpoints extends ShownFile {
  /** The file's canonical name. */
  name: string;
  entries: Breakpoint<Position>[];
  /** What the client was last told. */
  statuses: BreakpointStatus[];
  /** The scripts in the file by itself, or why it cannot be read. */
  ownScripts?: Script[] | string;
}

/** The scripts that a session has met. */
interface KnownScripts {
  scripts(): Script[];
  /** When attached: why a breakpoint in a file has no script yet. */
  whyWaiting?(file: string): string;
}

const EDITED = 'This line was edited after the script was read. Restart to stop here.';

export class LineBreakpoints {
  /** Missing until a session has started. Breakpoints are then checked against their own file alone. */
  known?: KnownScripts;
  private readonly files = new Map<string, FileBreakpoints>();

  constructor(
    private readonly numbers: BreakpointNumbers,
    private readonly edits: EditedFiles,
    private readonly read?: ReadText,
  ) {}

  set(shown: ShownFile, wanted: [Position, Conditions][]): BreakpointStatus[] {
    const name = canonicalFile(shown.file);
    const key = shown.isCopy ? `copy of ${name}` : name;
    const entries = this.numbers.replace(this.files.get(key)?.entries ?? [], wanted);
    const set: FileBreakpoints = { ...shown, name, entries, statuses: [] };
    set.statuses = entries.map((entry) => this.statusOf(set, entry));
    this.files.set(key, set);
    return set.statuses;
  }

  /** Places the breakpoints again, and gives those that have changed. */
  review(): BreakpointStatus[] {
    return [...this.files.values()].flatMap((set) => {
      const told = set.statuses;
      set.statuses = set.entries.map((entry) => this.statusOf(set, entry));
      return set.statuses.filter((status, at) => JSON.stringify(status) !== JSON.stringify(told[at]));
    });
  }

  /**
   * By the offsets of statements. `copies` are scripts with the same bytes. The first with a breakpoint is moved to the
   * front, so that stops show its file.
   */
  triggersIn(copies: Script[]): TriggersBy<number> {
    const triggers: TriggersBy<number> = new Map();
    for (const [at, script] of [...copies].entries()) {
      const isFirst = triggers.size === 0;
      for (const set of this.files.values()) {
        for (const { where, trigger, problem } of set.entries) {
          const placed = problem ? undefined : this.place(script, set, where);
          for (const offset of placed && 'offsets' in placed ? placed.offsets : [])
            addTrigger(triggers, offset, trigger);
        }
      }
      if (isFirst && triggers.size > 0) [copies[0], copies[at]] = [script, copies[0]];
    }
    return triggers;
  }

  /** Where statements start, on the lines from `first` to `last`. */
  positionsIn(shown: ShownFile, first: number, last: number): Position[] {
    const name = canonicalFile(shown.file);
    const own = this.scriptsOf(shown);
    const positions = new Map<string, Position>();
    for (const script of [...(this.known?.scripts() ?? []), ...(typeof own === 'string' ? [] : own)]) {
      const source = sourceNamed(script, name);
      const statements = source ? statementsIn(script, source) : [];
      if (!source || typeof statements === 'string') continue;
      for (const { line: lineAsRead, column } of statements) {
        const { line = 0, isSame } = this.edits.moveLine(lineAsRead, source.text, shown.text ?? source.text) ?? {};
        if (isSame && first <= line && line <= last) positions.set(`${line}:${column}`, { line, column });
      }
    }
    return [...positions.values()].sort((a, b) => a.line - b.line || (a.column ?? 0) - (b.column ?? 0));
  }

  /** The position that it gives is in the client's text, as the wanted one is. */
  private place(script: Script, { name, text }: FileBreakpoints, wanted: Position): Placement | undefined {
    const source = sourceNamed(script, name);
    if (!source) return undefined;
    const shown = text ?? source.text;
    const moved = this.edits.moveLine(wanted.line, shown, source.text);
    if (!moved) return { problem: EDITED };
    const placed = place(script, source, { line: moved.line, column: moved.isSame ? wanted.column : undefined });
    if (!placed || 'problem' in placed) return placed;
    return { ...placed, line: this.edits.moveLine(placed.line, source.text, shown)?.line ?? wanted.line };
  }

  private bestPlacement(scripts: Script[], set: FileBreakpoints, wanted: Position): Placement | undefined {
    let best: Placement | undefined;
    for (const script of scripts) {
      const placed = this.place(script, set, wanted);
      if (placed && 'line' in placed && placed.line === wanted.line) return placed;
      if (!best || 'problem' in best) best = placed ?? best;
    }
    return best;
  }

  private statusOf(set: FileBreakpoints, entry: Breakpoint<Position>): BreakpointStatus {
    const { where, trigger } = entry;
    const refused = (problem: string): BreakpointStatus => ({ ...statusOf({ problem, ...entry }), ...where });
    if (entry.problem) return refused(entry.problem);
    const { known } = this;
    let placed = known && this.bestPlacement(known.scripts(), set, where);
    const waiting = placed ? undefined : known?.whyWaiting?.(set.file);
    if (!placed && known && !waiting) return refused('This line is not in the script that is being debugged.');
    if (!placed) {
      set.ownScripts ??= this.scriptsOf(set);
      if (typeof set.ownScripts === 'string') return refused(set.ownScripts);
      placed = this.bestPlacement(set.ownScripts, set, where);
    }
    if (!placed) return refused((set.isCopy && waiting) || 'This line is not in a Redis script.');
    // A template compiles only once the application has filled it in.
    if ('problem' in placed) return refused(waiting ?? placed.problem);
    const { line, column } = placed;
    const why = line < where.line ? 'the statement starts there' : `line ${where.line} has no code`;
    const message = waiting ?? (line === where.line ? undefined : `Moved to line ${line}: ${why}.`);
    return { id: trigger.id, verified: !waiting, line, column, message };
  }

  private scriptsOf({ file, text, isCopy }: ShownFile): Script[] | string {
    if (isCopy) return [];
    try {
      return path.isAbsolute(file) || text === undefined
        ? loadScripts(file, this.read)
        : [scriptFromBytes(toBytes(text), file)];
    } catch (error) {
      if (isUserError(error)) return error.message;
      throw error;
    }
  }
}
