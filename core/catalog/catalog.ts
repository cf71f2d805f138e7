import type { Bytes } from '../bytes';
import table from './generated/commands.json';
import { JSON_COMMANDS } from './modules';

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
export const COMMANDS: ReadonlyMap<string, Command> = groupCommands([table, JSON_COMMANDS].flatMap(readCommands));

/** The commands and subcommands of a generated table. */
export function readCommands(generated: object): Command[] {
  return Object.entries(generated as Record<string, CommandFacts>).map(([name, facts]) => {
    const { arity, flags, group, since, deprecatedSince, keyRange, keySpecs, categories, tips } = facts;
    // All commands have one shape, which V8 makes and reads fastest.
    return {
      name,
      writes: flags.includes('write'),
      forbiddenInScripts: flags.includes('noscript'),
      arity,
      flags,
      group,
      since,
      deprecatedSince,
      keyRange,
      keySpecs,
      categories,
      tips,
      subcommands: undefined,
    };
  });
}

/** Puts each subcommand into its container, which must come before it. */
export function groupCommands(list: Command[]): Map<string, Command> {
  const commands = new Map<string, Command>();
  for (const command of list) {
    const [containerName, subcommand] = command.name.split('|');
    const container = commands.get(containerName);
    if (container) container.subcommands = (container.subcommands ?? new Map()).set(subcommand, command);
    else if (!subcommand) commands.set(command.name, command);
  }
  return commands;
}

/** Every command and subcommand. */
export function allCommands(commands: ReadonlyMap<string, Command> = COMMANDS): Command[] {
  return [...commands.values()].flatMap((command) => [command, ...(command.subcommands?.values() ?? [])]);
}

/** The command or subcommand that `argv` names. A container with no further word is itself the command. */
export function findCommand(
  argv: readonly Bytes[],
  commands: ReadonlyMap<string, Command> = COMMANDS,
): Command | undefined {
  const command = commands.get(argv[0].toLowerCase());
  return command?.subcommands && argv.length > 1 ? command.subcommands.get(argv[1].toLowerCase()) : command;
}

/** Whether `count` words, the name among them, fit the command's arity. */
export function acceptsCount({ arity }: Command, count: number): boolean {
  return arity < 0 ? count >= -arity : count === arity;
}

/** A command's name as people write it, such as `XGROUP CREATE`. */
export function commandLabel({ name }: Pick<Command, 'name'>): string {
  return name.toUpperCase().replace('|', ' ');
}

/** These are not flagged as writes, but they can be replicated, so Redis refuses them in a read-only script too. */
export const REPLICATED_READS: ReadonlySet<string> = new Set(['publish', 'spublish', 'pfcount']);
