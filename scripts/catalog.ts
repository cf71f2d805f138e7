// Regenerates core/catalog/generated from a real server's COMMAND INFO and COMMAND DOCS. Only facts are kept.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { type Argument, keywordVersions } from '../core/catalog/arguments';
import type { CommandVersions } from '../core/catalog/availability';
import type { CommandFacts, KeySpec } from '../core/catalog/catalog';
import { programPath } from '../test/support/programs';
import { startRedis } from '../test/support/redis-server';

interface ServerKeySpec {
  flags: string[];
  begin_search: { type: string; spec: { index: number; keyword: string; startfrom: number } };
  find_keys: { type: string; spec: Record<'lastkey' | 'keystep' | 'limit' | 'keynumidx' | 'firstkey', number> };
}

interface ServerArgument extends Pick<Argument, 'name' | 'type' | 'token' | 'since'> {
  display_text?: string;
  flags?: string[];
  arguments?: ServerArgument[];
}

interface ServerDocs {
  group: string;
  since?: string;
  deprecated_since?: string;
  arguments?: ServerArgument[];
  subcommands?: Record<string, ServerDocs>;
}

type ServerInfo = [string, number, string[], number, number, number, string[], string[], ServerKeySpec[], ServerInfo[]];

function keySpec({ flags, begin_search: begin, find_keys: find }: ServerKeySpec): KeySpec {
  const spec: KeySpec = { flags };
  if (begin.type === 'index') spec.index = begin.spec.index;
  if (begin.type === 'keyword') spec.keyword = [begin.spec.keyword, begin.spec.startfrom];
  if (find.type === 'range') spec.range = [find.spec.lastkey, find.spec.keystep, find.spec.limit];
  if (find.type === 'keynum') spec.counted = [find.spec.keynumidx, find.spec.firstkey, find.spec.keystep];
  return spec;
}

function argument(source: ServerArgument): Argument {
  const flag = (name: string): true | undefined => source.flags?.includes(name) || undefined;
  return {
    name: source.display_text ?? source.name,
    type: source.type,
    token: source.token,
    since: source.since,
    optional: flag('optional'),
    multiple: flag('multiple'),
    multipleToken: flag('multiple_token'),
    arguments: source.arguments?.map(argument),
  };
}

interface Catalog {
  facts: Record<string, CommandFacts>;
  syntax: Record<string, Argument[]>;
}

function record(catalog: Catalog, info: ServerInfo, docs: ServerDocs): void {
  const [fullName, arity, flags, first, last, step, categories, tips, keySpecs, subcommands] = info;
  const name = fullName.toLowerCase();
  catalog.facts[name] = {
    arity,
    flags,
    group: docs.group,
    since: docs.since,
    deprecatedSince: docs.deprecated_since,
    keyRange: [first, last, step],
    keySpecs: keySpecs.map(keySpec),
    categories,
    tips,
  };
  catalog.syntax[name] = docs.arguments?.map(argument) ?? [];
  for (const subcommand of subcommands) record(catalog, subcommand, docs.subcommands?.[subcommand[0]] as ServerDocs);
}

/** One command a line, sorted, so that a new Redis version makes a readable diff. */
function write(file: string, table: Record<string, unknown>): void {
  const lines = Object.keys(table)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${JSON.stringify(table[name])}`);
  writeFileSync(`core/catalog/generated/${file}`, `{\n${lines.join(',\n')}\n}\n`);
}

async function readCatalog(program: 'redis' | 'valkey'): Promise<Catalog> {
  const server = await startRedis({ program });
  const ask = (...command: string[]): unknown =>
    JSON.parse(execFileSync(programPath('redis-cli'), ['-p', `${server.port}`, '--json', ...command]).toString());
  const docs = ask('COMMAND', 'DOCS') as Record<string, ServerDocs>;
  const catalog: Catalog = { facts: {}, syntax: {} };
  for (const info of ask('COMMAND', 'INFO') as ServerInfo[]) record(catalog, info, docs[info[0]]);
  await server.stop();
  return catalog;
}

/** When each command and keyword arrived. */
function versions({ facts, syntax }: Catalog): Record<string, CommandVersions> {
  return Object.fromEntries(
    Object.entries(facts).map(([name, { since = '1.0.0' }]) => [name, [since, keywordVersions(syntax[name])]]),
  );
}

async function main(): Promise<void> {
  const { facts, syntax } = await readCatalog('redis');
  const valkey = await readCatalog('valkey');
  write('commands.json', facts);
  write('arguments.json', { ...valkey.syntax, ...syntax });
  write('valkey.json', versions(valkey));
  write('valkey-commands.json', Object.fromEntries(Object.entries(valkey.facts).filter(([name]) => !facts[name])));
}

main();
