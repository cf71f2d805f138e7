// COMMAND and each container's HELP, from the catalog.

import { type Bytes, toBytes } from '../../../core/bytes';
import { type Argument, argumentsOf } from '../../../core/catalog/arguments';
import { acceptsCount, allCommands, COMMANDS, type Command, type KeySpec } from '../../../core/catalog/catalog';
import { keyPositions, specPositions } from '../../../core/catalog/key-positions';
import { summaryOf } from '../../../core/catalog/summaries';
import type { Dialect } from '../../../core/dialect/dialect';
import { mapReply, type Reply, setReply, statusReply } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { matchesGlob } from '../../glob';
import type { Family, Handler } from '../handler';

/** A map without the fields that are undefined. */
function record(fields: Record<string, Reply | undefined>): Reply {
  return mapReply(Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [name, value])));
}

const flagSet = (flags: string[]): Reply => setReply(flags.map(statusReply));

function keySpecInfo({ flags, index, keyword, range, counted }: KeySpec): Reply {
  const step = (type: string, spec: Record<string, Reply> = {}): Reply => record({ type, spec: record(spec) });
  let begin = step('unknown');
  if (index !== undefined) begin = step('index', { index });
  if (keyword) begin = step('keyword', { keyword: keyword[0], startfrom: keyword[1] });
  let find = step('unknown');
  if (range) find = step('range', { lastkey: range[0], keystep: range[1], limit: range[2] });
  if (counted) find = step('keynum', { keynumidx: counted[0], firstkey: counted[1], keystep: counted[2] });
  return record({ flags: flagSet(flags), begin_search: begin, find_keys: find });
}

function info(command: Command): Reply {
  const { name, arity, flags, keyRange, categories, tips, keySpecs, subcommands } = command;
  const rest = [
    setReply(tips),
    setReply(keySpecs.map(keySpecInfo)),
    subcommands ? [...subcommands.values()].map(info) : setReply([]),
  ];
  return [name, arity, flagSet(flags), ...keyRange, flagSet(categories), ...rest];
}

function argumentDocs(argument: Argument): Reply {
  const { name, type, token, since, optional, multiple, multipleToken } = argument;
  const flags = Object.entries({ optional, multiple, multiple_token: multipleToken }).flatMap(([flag, set]) =>
    set ? flag : [],
  );
  return record({
    name,
    type,
    display_text: argument.arguments ? undefined : name,
    token,
    since,
    flags: flags.length > 0 ? flagSet(flags) : undefined,
    arguments: argument.arguments?.map(argumentDocs),
  });
}

function docs(commands: Iterable<Command>): Reply {
  const describe = (command: Command): Reply =>
    record({
      summary: toBytes(summaryOf(command)),
      since: command.since,
      group: command.group,
      deprecated_since: command.deprecatedSince,
      arguments: argumentsOf(command).length > 0 ? argumentsOf(command).map(argumentDocs) : undefined,
      subcommands: command.subcommands && docs(command.subcommands.values()),
    });
  return mapReply([...commands].flatMap((command) => [command.name, describe(command)]));
}

/** The commands that `argv` names from its third word on, or all of them. */
function named(argv: Bytes[], { commands }: Dialect): (Command | undefined)[] {
  if (argv.length <= 2) return [...commands.values()];
  const byName = new Map(allCommands(commands).map((command) => [command.name, command]));
  return argv.slice(2).map((name) => byName.get(name.toLowerCase()));
}

function listFilter(argv: Bytes[]): (command: Command) => boolean {
  if (argv.length === 2) return () => true;
  const [option, kind, value] = argv.slice(2).map((word) => word.toLowerCase());
  if (argv.length !== 5 || option !== 'filterby') throw SYNTAX_ERROR;
  if (kind === 'pattern') return ({ name }) => matchesGlob(value, name, true);
  if (kind === 'aclcat') return ({ categories }) => categories.includes(`@${value}`);
  if (kind === 'module') return () => false;
  throw SYNTAX_ERROR;
}

function keysOf(words: Bytes[], dialect: Dialect): { key: Bytes; flags: string[] }[] {
  const command = dialect.findCommand(words);
  if (!command) throw new ReplyError('ERR Invalid command specified');
  if (command.keySpecs.every(({ flags }) => flags.includes('not_key'))) {
    throw new ReplyError('ERR The command has no key arguments');
  }
  if (!acceptsCount(command, words.length))
    throw new ReplyError('ERR Invalid number of arguments specified for command');
  // With KEYS, MIGRATE's own place for a key is left empty.
  const positions = keyPositions(command, words).filter(
    (at, _, all) => command.name !== 'migrate' || at !== 3 || all.length === 1,
  );
  const miscounted = command.keySpecs.some((spec) => spec.counted && specPositions(spec, words).length === 0);
  if ((positions.length === 0 || miscounted) && !command.flags.includes('no_mandatory_keys')) {
    throw new ReplyError('ERR Invalid arguments specified for command');
  }
  return positions.map((at) => {
    const spec = command.keySpecs.find((each) => specPositions(each, words).includes(at)) ?? command.keySpecs.at(-1);
    return { key: words[at], flags: accessFlags(spec?.flags ?? [], command, words) };
  });
}

/** SET, DELEX and BITFIELD read or write their key according to their options. */
function accessFlags(flags: string[], { name }: Command, words: Bytes[]): string[] {
  const has = (option: RegExp, from: number): boolean => words.slice(from).some((word) => option.test(word));
  if (name === 'set' && !has(/^get$/i, 3)) return ['OW', 'update'];
  if (name === 'delex' && words.length === 2) return ['RM', 'delete'];
  if (name === 'bitfield' && !has(/^(set|incrby)$/i, 2)) return ['RO', 'access'];
  return flags.filter((flag) => flag !== 'variable_flags' && flag !== 'incomplete');
}

function help({ name, subcommands }: Command): Handler {
  const heading = `${name.toUpperCase()} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`;
  return () => [heading, ...[...(subcommands?.keys() ?? [])].map((word) => word.toUpperCase())].map(statusReply);
}

const listInfo: Handler = (argv, { dialect }) =>
  named(argv, dialect).map((command) => (command ? info(command) : null));

export const INTROSPECTION_COMMANDS: Family = {
  ...Object.fromEntries(
    [...COMMANDS.values()].flatMap((each) => (each.subcommands ? [[`${each.name}|help`, help(each)]] : [])),
  ),
  command: listInfo,
  'command|info': listInfo,
  'command|count': (_, { dialect }) => dialect.commands.size,
  'command|docs': (argv, { dialect }) => docs(named(argv, dialect).filter((command) => command !== undefined)),
  'command|list': (argv, { dialect }) =>
    allCommands(dialect.commands)
      .filter(listFilter(argv))
      .map(({ name }) => name),
  'command|getkeys': (argv, { dialect }) => keysOf(argv.slice(2), dialect).map(({ key }) => key),
  'command|getkeysandflags': (argv, { dialect }) =>
    keysOf(argv.slice(2), dialect).map(({ key, flags }) => [key, flagSet(flags)]),
};
