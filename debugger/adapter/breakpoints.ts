import { type Bytes, toBytes } from '../../core/bytes';
import { findCommand } from '../../core/catalog/catalog';
import { splitWords } from '../../core/quoting';
import type { ReadText } from '../../core/script/source';
import type { GlobalBreakpoints, TriggersBy } from '../messages';
import {
  addTrigger,
  type Breakpoint,
  BreakpointNumbers,
  type BreakpointStatus,
  type Conditions,
  statusOf,
} from './breakpoint';
import type { EditedFiles } from './edited-files';
import { LineBreakpoints } from './line-breakpoints';

/** The breakpoints that the client has set. They outlast a restart. */
export class Breakpoints {
  readonly lines: LineBreakpoints;
  filters: string[] = [];
  private readonly numbers = new BreakpointNumbers();
  private commands: Breakpoint<string>[] = [];
  private keys: Breakpoint<Bytes>[] = [];

  constructor(edits: EditedFiles, read?: ReadText) {
    this.lines = new LineBreakpoints(this.numbers, edits, read);
  }

  /** A name such as `hset` or `XINFO STREAM`. */
  setCommands(wanted: [name: string, Conditions][]): BreakpointStatus[] {
    const nameOf = (text: string): string => text.trim().toLowerCase().replace(/\s+/, '|');
    this.commands = this.numbers.replace(
      this.commands,
      wanted.map(([name, conditions]) => [nameOf(name), conditions]),
    );
    for (const entry of this.commands) {
      if (findCommand(entry.where.split('|'))?.name !== entry.where) entry.problem = 'There is no such Redis command.';
    }
    return this.commands.map(statusOf);
  }

  /** Each key is written as in redis-cli. */
  setKeys(wanted: [word: string, Conditions][]): BreakpointStatus[] {
    this.keys = this.numbers.replace(
      this.keys,
      wanted.map(([word, conditions]) => [keyOfWord(word), conditions]),
    );
    return this.keys.map(statusOf);
  }

  forAllScripts(): GlobalBreakpoints {
    const byPlace = <Where>(entries: Breakpoint<Where>[]): TriggersBy<Where> => {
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
