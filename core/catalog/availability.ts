import type { Flavor } from '../dialect/releases';
import { type Release, seriesNumber } from '../dialect/releases';
import { argumentsOf, keywordVersions } from './arguments';
import { type Command, findCommand, readCommands } from './catalog';
import valkeyTable from './generated/valkey.json';
import valkeyFacts from './generated/valkey-commands.json';
import { JSON_COMMANDS } from './modules';

/** The first version of something in each kind of server. A kind that lacks it is left out. */
export type Availability = Partial<Record<Flavor, string>>;

export type CommandVersions = [since: string, keywords: Record<string, string>];

function valkeyVersions(name: string): CommandVersions | undefined {
  const table = valkeyTable as unknown as Record<string, CommandVersions>;
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** The commands and subcommands that only Valkey has. */
export function valkeyCommands(): Command[] {
  return readCommands(valkeyFacts);
}

/** Any release may have loaded the JSON module. */
const WITH_MODULE: Availability = { redis: '1.0', valkey: '1.0' };

/** Options that came later than their command, where COMMAND DOCS does not say so. */
const UNDATED_OPTIONS: Record<string, Availability> = {
  'zrank WITHSCORE': { redis: '7.2', valkey: '7.2' },
  'zrevrank WITHSCORE': { redis: '7.2', valkey: '7.2' },
  'hscan NOVALUES': { redis: '7.4', valkey: '8.0' },
  'zscan NOSCORES': { valkey: '8.0' },
  'xgroup|create ENTRIESREAD': { redis: '7.0', valkey: '7.0' },
  'xgroup|setid ENTRIESREAD': { redis: '7.0', valkey: '7.0' },
  'xinfo|stream FULL': { redis: '6.0', valkey: '6.0' },
  'georadiusbymember ANY': { redis: '6.2', valkey: '6.2' },
  'georadiusbymember_ro ANY': { redis: '6.2', valkey: '6.2' },
  'xreadgroup CLAIM': { redis: '8.4' },
  'xadd IDMP': { redis: '8.6' },
  'xadd IDMPAUTO': { redis: '8.6' },
  'hsetex NX': { valkey: '9.1' },
  'hsetex XX': { valkey: '9.1' },
  ...Object.fromEntries(
    [
      ...['DIFF', 'DIFF1', 'ANDOR', 'ONE'].map((operation) => `bitop ${operation}`),
      ...['KEEPREF', 'DELREF', 'ACKED'].flatMap((mode) => [`xadd ${mode}`, `xtrim ${mode}`]),
    ].map((option) => [option, { redis: '8.2' }]),
  ),
};

/** Patch releases are not told apart: a target of 7.2 has what came in 7.2.5. */
export function isAvailable(availability: Availability, { flavor, version }: Release): boolean {
  const since = availability[flavor];
  return since !== undefined && seriesNumber(since) <= seriesNumber(version);
}

/** For a lower-case name, as `container|subcommand` for a subcommand. */
export function commandAvailability(name: string): Availability {
  if (Object.hasOwn(JSON_COMMANDS, name)) return WITH_MODULE;
  const command = findCommand(name.split('|'));
  return { redis: command?.name === name ? (command.since ?? '1.0') : undefined, valkey: valkeyVersions(name)?.[0] };
}

/** For an upper-case keyword of a command. */
export function optionAvailability(name: string, keyword: string): Availability {
  if (Object.hasOwn(JSON_COMMANDS, name)) return WITH_MODULE;
  const command = findCommand(name.split('|'));
  const since = commandAvailability(name);
  const dated = (version: string | undefined, first?: string): string | undefined => (version === '' ? first : version);
  return (
    UNDATED_OPTIONS[`${name} ${keyword}`] ?? {
      redis: dated(command && keywordVersions(argumentsOf(command))[keyword], since.redis),
      valkey: dated(valkeyVersions(name)?.[1][keyword], since.valkey),
    }
  );
}
