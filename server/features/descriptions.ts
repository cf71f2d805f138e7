import type { MarkupContent } from 'vscode-languageserver';
import { type Argument, argumentsOf } from '../../core/catalog/arguments';
import type { Command } from '../../core/catalog/catalog';
import { commandLabel } from '../../core/catalog/catalog';
import { describeReply } from '../../core/catalog/describe-reply';
import { summaryOf } from '../../core/catalog/summaries';
import type { ApiEntry } from '../../core/lua/api';

/** Users' text goes only into these blocks, whose fence is longer than any run of backticks in it. */
export function codeBlock(code: string, language = 'lua'): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function markdown(...paragraphs: (string | undefined | false)[]): MarkupContent {
  return { kind: 'markdown', value: paragraphs.filter(Boolean).join('\n\n') };
}

/** As Redis's own documentation writes syntax: `[EX seconds | PX milliseconds]`, `key [key ...]`. */
export function argumentSyntax(argument: Argument): string {
  const { type, name, token, optional, multiple, multipleToken } = argument;
  const parts = argument.arguments?.map(argumentSyntax) ?? [];
  const choice = parts.join(' | ');
  const bare = optional && !token && !multiple;
  const value =
    type === 'pure-token' ? '' : type === 'oneof' ? (bare ? choice : `<${choice}>`) : parts.join(' ') || name;
  const once = [token, value].filter(Boolean).join(' ');
  const syntax = multiple ? `${once} [${multipleToken || !value ? once : value} ...]` : once;
  return optional ? `[${syntax}]` : syntax;
}

export function commandSyntax(command: Command): string {
  const rest = command.subcommands ? ['subcommand ...'] : argumentsOf(command).map(argumentSyntax);
  return [commandLabel(command), ...rest].join(' ');
}

/** `words` are those of one call, where they are known: options change the reply. */
export function commandNotes(command: Command, words?: (string | undefined)[], protocol: 2 | 3 = 2): string {
  const { forbiddenInScripts, subcommands, since, deprecatedSince, writes } = command;
  const facts = [
    since && `Since Redis ${since}`,
    deprecatedSince && `deprecated since ${deprecatedSince}`,
    writes && 'writes',
  ];
  return markdown(
    summaryOf(command),
    forbiddenInScripts ? '**Scripts may not call it.**' : !subcommands && describeReply(command, words, protocol),
    facts.filter(Boolean).join(' · '),
  ).value;
}

export function describeCommand(command: Command, words?: (string | undefined)[], protocol?: 2 | 3): MarkupContent {
  return markdown(codeBlock(commandSyntax(command), 'text'), commandNotes(command, words, protocol));
}

export function describeApi({ signature, summary, since, only }: ApiEntry): MarkupContent {
  return markdown(codeBlock(signature), summary, since && `Since ${only === 'valkey' ? 'Valkey' : 'Redis'} ${since}`);
}
