import type { Bytes } from '../../core/bytes';
import type { Dialect } from '../../core/dialect/dialect';
import type { Reply } from '../../core/reply';
import type { Connection } from '../connection';
import { ReplyError, SYNTAX_ERROR, Unsupported } from '../errors';
import type { Value, ValueClass } from '../keyspace/value';
import type { Random } from '../random';
import type { Handler } from './handler';
import { INT64_MAX, int64Argument, rangedArgument } from './numbers';

/** Picks with repeats. A reply of more does not fit in an array, whatever the memory limit. */
const MOST_RANDOM_PICKS = 2 ** 25;
/** What one pick costs in a reply, on top of its own bytes. */
const BYTES_PER_PICK = 64;
const PICKS_PER_POLL = 4096;

/** How the commands that pick at random see a collection. Positions run from 0 to its size. */
interface Sampled<V> {
  nameAt(value: V, position: number): Bytes;
  /** The option that asks for a field's value or a member's score too, in lower case, and how to get that. */
  partner?: { option: string; of(value: V, name: Bytes, dialect: Dialect): Reply };
}

/** SRANDMEMBER, HRANDFIELD or ZRANDMEMBER. */
export function randomPicks<V extends Value>(type: ValueClass<V>, { nameAt, partner }: Sampled<V>): Handler {
  return (argv, connection) => {
    if (argv.length === 2) {
      const value = connection.db.read(argv[1], type);
      return value ? nameAt(value, connection.random(value.size)) : null;
    }
    if (!partner && argv.length > 3) throw SYNTAX_ERROR;
    const count = rangedArgument(argv[2], -INT64_MAX, INT64_MAX);
    if (argv.length > 3) checkPairs(argv, partner?.option);
    const value = connection.db.read(argv[1], type);
    if (!value) return [];
    const name = (position: number): Bytes => nameAt(value, position);
    const names =
      count < 0
        ? picksWithRepeats(value.size, -count, name, connection)
        : distinctPositions(value.size, count, connection.random).map(name);
    if (!partner || argv.length === 3) return names;
    const pairs = names.map((picked): Reply[] => [picked, partner.of(value, picked, connection.dialect)]);
    return connection.resp === 3 ? pairs : pairs.flat();
  };
}

function checkPairs(argv: Bytes[], option: string | undefined): void {
  if (argv.length > 4 || argv[3].toLowerCase() !== option) throw SYNTAX_ERROR;
  const count = int64Argument(argv[2]);
  if (count < -INT64_MAX / 2n || count > INT64_MAX / 2n) throw new ReplyError('ERR value is out of range');
}

/** `count` different positions below `size`, or all of them, in rising order. Robert Floyd's method. */
export function distinctPositions(size: number, count: number, random: Random): number[] {
  if (count >= size) return Array.from({ length: size }, (_, position) => position);
  const chosen = new Set<number>();
  for (let last = size - count; last < size; last++) {
    const position = random(last + 1);
    chosen.add(chosen.has(position) ? last : position);
  }
  return [...Uint32Array.from(chosen).sort()];
}

function picksWithRepeats(
  size: number,
  count: number,
  name: (position: number) => Bytes,
  { engine, random }: Connection,
): Bytes[] {
  if (count > MOST_RANDOM_PICKS) {
    throw new Unsupported(`ERR the embedded engine picks at most ${MOST_RANDOM_PICKS} random elements at once`);
  }
  engine.watchdog.reserve(count * BYTES_PER_PICK);
  return Array.from({ length: count }, (_, picked) => {
    if (picked % PICKS_PER_POLL === PICKS_PER_POLL - 1) engine.watchdog.poll();
    return name(random(size));
  });
}
