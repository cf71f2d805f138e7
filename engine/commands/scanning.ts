import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import type { Connection } from '../connection';
import { ReplyError, SYNTAX_ERROR } from '../errors';
import { matchesGlob } from '../glob';
import type { Value, ValueClass } from '../keyspace/value';
import type { Handler } from './handler';
import { integerArgument, parseInteger } from './numbers';

export interface ScanPage {
  cursor: number;
  keys: readonly Bytes[];
}

/** A collection that can be scanned. In a compact encoding, it gives everything at once, with cursor 0. */
export interface Scannable extends Value {
  scan(cursor: number, count: number): ScanPage;
}

interface ScanOptions {
  count: number;
  pattern: Bytes;
  type?: string;
  noValues?: boolean;
}

/** Read as by C's strtoull, so a sign, leading zeros and leading spaces pass. */
export function cursorArgument(bytes: Bytes): number {
  const [, sign, digits] = /^[ \t-\r]*([+-]?)0*(\d{1,20})$/.exec(bytes) ?? [];
  if (digits === undefined || (parseInteger(bytes) ?? 0) < 0 || BigInt(digits) >= 2n ** 64n) {
    throw new ReplyError('ERR invalid cursor');
  }
  return Number(BigInt.asUintN(64, BigInt(sign + digits)));
}

/** The options of a scan over `subject`: 'keys', or a collection's type. */
export function scanOptions(argv: Bytes[], from: number, subject: string): ScanOptions {
  const options: ScanOptions = { count: 10, pattern: '*' };
  for (let at = from; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'novalues') {
      if (subject !== 'hash') throw new ReplyError('ERR NOVALUES option can only be used in HSCAN');
      options.noValues = true;
    } else if (++at === argv.length) throw SYNTAX_ERROR;
    else if (option === 'count') options.count = integerArgument(argv[at]);
    else if (option === 'match') options.pattern = argv[at];
    else if (option === 'type' && subject === 'keys') options.type = argv[at].toLowerCase();
    else throw SYNTAX_ERROR;
    if (options.count < 1) throw SYNTAX_ERROR;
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
  partner?: (value: V, name: Bytes) => Reply,
): Handler {
  return (argv, connection) => {
    const cursor = cursorArgument(argv[2]);
    const value = connection.db.read(argv[1], type);
    if (!value) return ['0', []];
    const { count, pattern, noValues } = scanOptions(argv, 3, value.type);
    const page = value.scan(cursor, count);
    const names = matching(page.keys, pattern, connection);
    if (!partner || noValues) return [String(page.cursor), names];
    const items: Reply[] = [];
    for (const name of names) items.push(name, partner(value, name));
    return [String(page.cursor), items];
  };
}
