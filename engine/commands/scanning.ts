import type { Bytes } from '../../core/bytes';
import type { Dialect } from '../../core/dialect/dialect';
import type { Reply } from '../../core/reply';
import type { Connection } from '../connection';
import { ReplyError, SYNTAX_ERROR } from '../errors';
import { matchesGlob } from '../glob';
import type { Value, ValueClass } from '../keyspace/value';
import type { Handler } from './handler';
import { integerArgument, parseInteger } from './numbers';

interface ScanPage {
  cursor: number;
  keys: readonly Bytes[];
}

/** A collection that can be scanned. In a compact encoding, it gives everything at once, with cursor 0. */
interface Scannable extends Value {
  scan(cursor: number, count: number): ScanPage;
}

interface ScanOptions {
  count: number;
  pattern: Bytes;
  type?: string;
  noValues?: boolean;
}

const NAMES_ONLY = new Map([
  ['novalues', { command: 'hscan', type: 'hash' }],
  ['noscores', { command: 'zscan', type: 'zset' }],
]);

/** Read as by C's strtoull, so a sign, leading zeros and leading spaces pass. */
export function cursorArgument(bytes: Bytes, { strictCursors }: Dialect): number {
  if (bytes === '' && !strictCursors) return 0;
  const [, sign, digits] = /^[ \t-\r]*([+-]?)0*(\d{1,20})$/.exec(bytes) ?? [];
  if (
    digits === undefined ||
    (strictCursors ? (parseInteger(bytes) ?? 0) < 0 : /^\s/.test(bytes)) ||
    BigInt(digits) >= 2n ** 64n
  ) {
    throw new ReplyError('ERR invalid cursor');
  }
  return Number(BigInt.asUintN(64, BigInt(sign + digits)));
}

/** The options of a scan over `subject`: 'keys', or a collection's type. */
export function scanOptions(argv: Bytes[], from: number, subject: string, dialect: Dialect): ScanOptions {
  const options: ScanOptions = { count: 10, pattern: '*' };
  for (let at = from; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    const namesOnly = NAMES_ONLY.get(option);
    if (namesOnly && dialect.hasOption(namesOnly.command, option)) {
      if (subject !== namesOnly.type)
        throw new ReplyError(
          `ERR ${option.toUpperCase()} option can only be used in ${namesOnly.command.toUpperCase()}`,
        );
      options.noValues = true;
    } else if (++at === argv.length) throw SYNTAX_ERROR;
    else if (option === 'count') options.count = integerArgument(argv[at]);
    else if (option === 'match') options.pattern = argv[at];
    else if (option === 'type' && subject === 'keys') options.type = argv[at].toLowerCase();
    else throw SYNTAX_ERROR;
    if (options.count < 1) throw SYNTAX_ERROR;
    if (option === 'type' && dialect.strictScanTypes && !/^(string|list|z?set|hash|stream|rejson-rl)$/i.test(argv[at]))
      throw new ReplyError(`ERR unknown type name '${argv[at]}'`);
  }
  return options;
}

/** The names that match. A lone star also takes the empty name, which the matcher does not. */
export function matching(names: readonly Bytes[], pattern: Bytes, { engine }: Connection): Bytes[] {
  return pattern === '*' ? [...names] : names.filter((name) => matchesGlob(pattern, name, false, engine.watchdog));
}

/** HSCAN, SSCAN or ZSCAN. `partner` gives what follows each name: a field's value, or a member's score. */
export function collectionScan<V extends Scannable>(
  type: ValueClass<V>,
  partner?: (value: V, name: Bytes, dialect: Dialect) => Reply,
): Handler {
  return (argv, connection) => {
    const cursor = cursorArgument(argv[2], connection.dialect);
    const value = connection.db.read(argv[1], type);
    if (!value) return ['0', []];
    const { count, pattern, noValues } = scanOptions(argv, 3, value.type, connection.dialect);
    const page = value.scan(cursor, count);
    const names = matching(page.keys, pattern, connection);
    if (!partner || noValues) return [String(page.cursor), names];
    const items: Reply[] = [];
    for (const name of names) items.push(name, partner(value, name, connection.dialect));
    return [String(page.cursor), items];
  };
}
