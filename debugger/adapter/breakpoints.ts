import { type Bytes, toBytes } from '../../core/bytes';
import { findCommand } from '../../core/catalog/catalog';
import { splitWords } from '../../core/quoting';
import type { Script } from '../../core/script/script';
import type { ReadText } from '../../core/script/source';
import { isUserError } from '../../core/user-error';
import type { GlobalBreakpoints, TriggersBy } from '../messages';
import { canonicalFile, scriptsIn } from './file-scripts';
import { place } from './placement';
import type { Match } from './script-matcher';
import { addTrigger, type Conditions, Entries, type Entry } from './triggers';

/** What the client is told of a breakpoint. */
export interface Status {
  id: number;
  verified: boolean;
  line?: number;
  message?: string;
}

interface FileBreakpoints {
  /** As the client spells it. */
  file: string;
  /** For a source that is no file. */
  virtual?: Script;
  entries: Entry<number>[];
  /** What the client was last told. */
  statuses: Status[];
}

/** The breakpoints that the client has set. They outlast a restart. */
export class Breakpoints {
  /** The scripts of a launch. Before they are known, and when attached, each file is judged by itself. */
  launched?: Script[];
  filters: string[] = [];
  /** By canonical name. */
  private readonly files = new Map<string, FileBreakpoints>();
  private readonly entries = new Entries();
  private commands: Entry<string>[] = [];
  private keys: Entry<Bytes>[] = [];

  constructor(private readonly read?: ReadText) {}

  setLines(file: string, wanted: [line: number, Conditions][], virtual?: Script): Status[] {
    const name = canonicalFile(file);
    const entries = this.entries.replace(this.files.get(name)?.entries ?? [], wanted);
    const set: FileBreakpoints = { file, virtual, entries, statuses: [] };
    set.statuses = this.statusesOf(name, set);
    this.files.set(name, set);
    return set.statuses;
  }

  /** Places the line breakpoints again, and gives those that have changed. */
  review(): Status[] {
    return [...this.files].flatMap(([name, set]) => {
      const told = set.statuses;
      set.statuses = this.statusesOf(name, set);
      return set.statuses.filter((status, at) => JSON.stringify(status) !== JSON.stringify(told[at]));
    });
  }

  /** A name such as `hset` or `XINFO STREAM`. */
  setCommands(wanted: [name: string, Conditions][]): Status[] {
    const nameOf = (text: string): string => text.trim().toLowerCase().replace(/\s+/, '|');
    this.commands = this.entries.replace(
      this.commands,
      wanted.map(([name, conditions]) => [nameOf(name), conditions]),
    );
    for (const entry of this.commands) {
      if (findCommand(entry.where.split('|'))?.name !== entry.where) entry.problem = 'There is no such Redis command.';
    }
    return this.commands.map(statusOf);
  }

  /** Each key is written as in redis-cli. */
  setKeys(wanted: [word: string, Conditions][]): Status[] {
    this.keys = this.entries.replace(
      this.keys,
      wanted.map(([word, conditions]) => [keyOfWord(word), conditions]),
    );
    return this.keys.map(statusOf);
  }

  forAllScripts(): GlobalBreakpoints {
    const byPlace = <Where>(entries: Entry<Where>[]): TriggersBy<Where> => {
      const triggers: TriggersBy<Where> = new Map();
      for (const { where, trigger, problem } of entries) if (!problem) addTrigger(triggers, where, trigger);
      return triggers;
    };
    const [uncaught, caught] = ['uncaught', 'caught'].map((name) => this.filters.includes(name));
    return { commands: byPlace(this.commands), keys: byPlace(this.keys), uncaught, caught };
  }

  /** By line of the bytes that run. Of files that hold the same script, one with breakpoints is moved to the front. */
  triggersIn(matches: Match[]): TriggersBy<number> {
    const triggers: TriggersBy<number> = new Map();
    for (const [at, match] of [...matches].entries()) {
      const isFirst = triggers.size === 0;
      for (const [name, { entries }] of this.files) {
        for (const { where, trigger, problem } of entries) {
          const placed = problem ? undefined : place(match.script, name, where);
          if (placed && 'line' in placed) addTrigger(triggers, placed.scriptLine + match.shift, trigger);
        }
      }
      if (isFirst && triggers.size > 0) [matches[0], matches[at]] = [match, matches[0]];
    }
    return triggers;
  }

  private statusesOf(name: string, { file, virtual, entries }: FileBreakpoints): Status[] {
    let scripts: Script[] = [];
    let outside = `This line is not in ${this.launched ? 'the script that is being debugged' : 'a Redis script'}.`;
    try {
      if (entries.length > 0) scripts = virtual ? [virtual] : (this.launched ?? scriptsIn(file, this.read));
    } catch (error) {
      if (!isUserError(error)) throw error;
      outside = error.message;
    }
    return entries.map((entry): Status => {
      const { where: line, trigger, problem } = entry;
      const placements = scripts.flatMap((script) => place(script, name, line) ?? []);
      const placed = placements.find((at) => 'line' in at) ?? placements[0] ?? { problem: outside };
      if (problem || 'problem' in placed) return { ...statusOf({ ...placed, ...entry }), line };
      const message = placed.line === line ? undefined : `Moved to line ${placed.line}: line ${line} has no code.`;
      return { id: trigger.id, verified: true, line: placed.line, message };
    });
  }
}

function statusOf({ trigger, problem }: Entry<unknown>): Status {
  return { id: trigger.id, verified: !problem, message: problem };
}

export function keyOfWord(word: string): Bytes {
  const words = splitWords(toBytes(word));
  return words?.length === 1 ? words[0] : toBytes(word);
}
