import type { Bytes } from '../bytes';
import table from './generated/commands.json';

/** Where some of a command's keys are. With neither `index` nor `keyword`, only the command itself can tell. */
export interface KeySpec {
  flags: string[];
  index?: number;
  /** The keys follow this word, searched from this position; backwards if it is negative. */
  keyword?: [word: string, from: number];
  range?: [last: number, step: number, limit: number];
  counted?: [countAt: number, first: number, step: number];
}

export interface CommandFacts {
  /** The number of words with the name; negative for "at least". */
  arity: number;
  flags: string[];
  group: string;
  since?: string;
  deprecatedSince?: string;
  keyRange: [first: number, last: number, step: number];
  keySpecs: KeySpec[];
  categories: string[];
  tips: string[];
}

export interface Command extends CommandFacts {
  /** In lower case; `container|subcommand` for a subcommand. */
  name: string;
  /** By their own lower-case names. */
  subcommands?: Map<string, Command>;
  writes: boolean;
  forbiddenInScripts: boolean;
}

/** Redis 8.8's top-level commands, by lower-case name. */
export const COMMANDS: ReadonlyMap<string, Command> = readCommands();

function readCommands(): Map<string, Command> {
  const commands = new Map<string, Command>();
  for (const [name, facts] of Object.entries(table as unknown as Record<string, CommandFacts>)) {
    const { flags } = facts;
    // With the spread first, V8 would give each command a shape of its own, and read them all slowly.
    const command = { name, writes: flags.includes('write'), forbiddenInScripts: flags.includes('noscript'), ...facts };
    const [containerName, subcommand] = name.split('|');
    const container = commands.get(containerName);
    if (container) container.subcommands = (container.subcommands ?? new Map()).set(subcommand, command);
    else commands.set(name, command);
  }
  return commands;
}

/** Every command and subcommand. */
export function allCommands(): Command[] {
  return [...COMMANDS.values()].flatMap((command) => [command, ...(command.subcommands?.values() ?? [])]);
}

/** The command or subcommand that `argv` names. A container with no further word is itself the command. */
export function findCommand(argv: readonly Bytes[]): Command | undefined {
  const command = COMMANDS.get(argv[0].toLowerCase());
  return command?.subcommands && argv.length > 1 ? command.subcommands.get(argv[1].toLowerCase()) : command;
}

/** Whether `count` words, the name among them, fit the command's arity. */
export function acceptsCount({ arity }: Command, count: number): boolean {
  return arity < 0 ? count >= -arity : count === arity;
}
