import type { Bytes } from '../../core/bytes';
import { ReplyError, SYNTAX_ERROR } from '../errors';
import { ceiling, multiply, parseLongDouble, THOUSAND } from './long-double';
import { INT64_MAX, int64Argument, rangedArgument } from './numbers';

/** The timeout of BLPOP and the like, given in seconds, as milliseconds. 0 waits for ever. */
export function secondsTimeout(bytes: Bytes, now: number): number {
  const seconds = parseLongDouble(bytes);
  if (seconds === undefined) throw new ReplyError('ERR timeout is not a float or out of range');
  if (typeof seconds === 'number') return checkedTimeout(seconds > 0 ? INT64_MAX : -1n, now);
  return checkedTimeout(ceiling(multiply(seconds, THOUSAND)), now);
}

/** The timeout of XREAD's BLOCK. */
export function millisecondsTimeout(bytes: Bytes, now: number): number {
  return checkedTimeout(BigInt(int64Argument(bytes, 'ERR timeout is not an integer or out of range')), now);
}

function checkedTimeout(milliseconds: bigint, now: number): number {
  if (milliseconds < 0n) throw new ReplyError('ERR timeout is negative');
  if (milliseconds + BigInt(now) > INT64_MAX) throw new ReplyError('ERR timeout is out of range');
  return Number(milliseconds);
}

export interface MultiPop<End> {
  keys: Bytes[];
  end: End;
  count: number;
}

/** `numkeys key... END [COUNT count]` from `argv[from]` on, as LMPOP and ZMPOP take it. `ends` are in lower case. */
export function multiPopArguments<End extends string>(
  argv: Bytes[],
  from: number,
  ends: readonly End[],
): MultiPop<End> {
  const endAt = from + 1 + rangedArgument(argv[from], 1, INT64_MAX, 'ERR numkeys should be greater than 0');
  const end = ends.find((name) => name === argv[endAt]?.toLowerCase());
  if (!end) throw SYNTAX_ERROR;
  let count: number | undefined;
  for (let at = endAt + 1; at < argv.length; at += 2) {
    if (count !== undefined || argv[at].toLowerCase() !== 'count' || at + 1 === argv.length) throw SYNTAX_ERROR;
    count = rangedArgument(argv[at + 1], 1, INT64_MAX, 'ERR count should be greater than 0');
  }
  return { keys: argv.slice(from + 1, endAt), end, count: count ?? 1 };
}
