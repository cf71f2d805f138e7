import type { Command } from './catalog';
import table from './generated/arguments.json';
import { JSON_ARGUMENTS } from './modules';

/** One node of a command's syntax, as COMMAND DOCS describes it. */
export interface Argument {
  name: string;
  type: 'string' | 'integer' | 'double' | 'key' | 'pattern' | 'unix-time' | 'pure-token' | 'oneof' | 'block';
  /** The keyword that comes before the value. */
  token?: string;
  since?: string;
  optional?: true;
  multiple?: true;
  /** The keyword is repeated with each value. */
  multipleToken?: true;
  arguments?: Argument[];
}

/** The arguments after the command's name, or after its subcommand. */
export function argumentsOf(command: Command): Argument[] {
  return (table as Record<string, Argument[]>)[command.name] ?? JSON_ARGUMENTS[command.name] ?? [];
}

/** Every keyword in a syntax, with the version that added it, or '' if it is as old as the command. */
export function keywordVersions(syntax: Argument[], inherited = ''): Record<string, string> {
  const versions: Record<string, string> = {};
  for (const { token, since = inherited, arguments: parts = [] } of syntax) {
    if (token) versions[token] = since;
    Object.assign(versions, keywordVersions(parts, since));
  }
  return versions;
}
