import type { Bytes } from '../bytes';
import { cached } from '../cached';
import { commandAvailability, isAvailable, optionAvailability, valkeyCommands } from '../catalog/availability';
import { allCommands, COMMANDS, type Command, findCommand, groupCommands } from '../catalog/catalog';
import { DEFAULT_TARGET, type Release, releaseOf, versionNumber } from './releases';
import { type Row, TABLE } from './table';

type Traits = { readonly [Name in keyof typeof TABLE]: (typeof TABLE)[Name]['oldest'] };

/** How one release of one server behaves: its column of the table, and its view of the catalog. */
export interface Dialect extends Release, Traits {
  /** The version of Redis that it claims to be. */
  redisVersion: string;
  /** The top-level commands that it has, with its own arities and its own `forbiddenInScripts`. */
  commands: ReadonlyMap<string, Command>;
  findCommand(argv: readonly Bytes[]): Command | undefined;
  /** For a catalog name, and a keyword in any letter case. */
  hasOption(command: string, keyword: Bytes): boolean;
  /** An error text of Redis 8.8, as this release words it. */
  reword(error: Bytes): Bytes;
}

const FORKED_FROM = '7.2.4';
const dialects = new Map<string, Dialect>();

/** For a target such as `redis-7.2` or `valkey-9.0.3`. One past the ends of the table gets the nearest column. */
export function dialectOf(target: string = DEFAULT_TARGET): Dialect {
  return cached(dialects, target, () => {
    const release = releaseOf(target);
    const column = Object.entries<Row<unknown>>(TABLE).map(([name, row]) => [name, valueFor(row, release)]);
    const traits = Object.fromEntries(column) as Traits;
    const commands = target === DEFAULT_TARGET ? COMMANDS : commandsOf(release, traits);
    const options = new Map<string, boolean>();
    return {
      ...release,
      ...traits,
      redisVersion: release.flavor === 'redis' ? release.version : FORKED_FROM,
      commands,
      findCommand: (argv) => findCommand(argv, commands),
      reword: (error) => traits.rewordings.reduce((text, [ours, theirs]) => text.replace(ours, theirs), error),
      hasOption(command, keyword) {
        const word = keyword.toUpperCase();
        return cached(options, `${command} ${word}`, () => isAvailable(optionAvailability(command, word), release));
      },
    };
  });
}

/** A row lists the releases of Redis in order, and then those of Valkey. */
function valueFor<T>({ oldest, ...changes }: Row<T>, { flavor, version }: Release): T {
  const own = versionNumber(version);
  const reached: Record<string, number> =
    flavor === 'redis' ? { redis: own } : { redis: versionNumber(FORKED_FROM), valkey: own };
  const latest = Object.entries<T>(changes).findLast(([name]) => {
    const [product, first] = name.split('-');
    return versionNumber(first) <= reached[product];
  });
  return latest ? latest[1] : oldest;
}

function commandsOf(release: Release, { arities, alsoForbiddenInScripts }: Traits): Map<string, Command> {
  const known = release.flavor === 'valkey' ? [...allCommands(), ...valkeyCommands()] : allCommands();
  // A module's commands have a dot in their names. Any release may have loaded it.
  const present = known.filter(({ name }) => name.includes('.') || isAvailable(commandAvailability(name), release));
  return groupCommands(
    present.map(({ subcommands: _, ...command }) => ({
      ...command,
      arity: arities[command.name] ?? command.arity,
      forbiddenInScripts: command.forbiddenInScripts || alsoForbiddenInScripts.includes(command.name.split('|')[0]),
    })),
  );
}
