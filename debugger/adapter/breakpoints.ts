import { type Bytes, toBytes } from '../../core/bytes';
import { findCommand } from '../../core/catalog/catalog';
import { splitWords } from '../../core/quoting';
import type { ReadText } from '../../core/script/source';
import type { GlobalBreakpoints, TriggersBy } from '../messages';
import type { EditedFiles } from './edited-files';
import { LineBreakpoints } from './line-breakpoints';
import { addTrigger, type Conditions, Entries, type Entry, type Status, statusOf } from './triggers';

/** The breakpoints that the client has set. They outlast a restart. */
export class Breakpoints {
  readonly lines: LineBreakpoints;
  filters: string[] = [];
  private readonly entries = new Entries();
  private commands: Entry<string>[] = [];
  private keys: Entry<Bytes>[] = [];

  constructor(edits: EditedFiles, read?: ReadText) {
    this.lines = new LineBreakpoints(this.entries, edits, read);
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
}

export function keyOfWord(word: string): Bytes {
  const words = splitWords(toBytes(word));
  return words?.length === 1 ? words[0] : toBytes(word);
}
