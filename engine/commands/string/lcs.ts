import type { Bytes } from '../../../core/bytes';
import { mapReply, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { StringValue } from '../../values/string';
import type { Watchdog } from '../../watchdog';
import type { Family } from '../handler';
import { integerArgument } from '../numbers';

/** Redis refuses by the size of its own table, which has four bytes a cell. */
const REDIS_BYTES_PER_CELL = 4;
const CELLS_PER_POLL = 1 << 16;

/** A stretch that both strings have, by where it starts in each. */
interface Run {
  inA: number;
  inB: number;
  length: number;
}

/** The runs of a longest common subsequence, last first. Of equal choices, it skips a byte of `b`, as Redis does. */
function commonRuns(a: Bytes, b: Bytes, watchdog: Watchdog): Run[] {
  const width = b.length + 1;
  watchdog.reserve(2 * (a.length + 1) * width);
  // A length beyond 16 bits would take a table of over 8 GB.
  const lengths = new Uint16Array((a.length + 1) * width);
  for (let i = 1; i <= a.length; i++) {
    const byte = a.charCodeAt(i - 1);
    for (let j = 1, cell = i * width + 1; j < width; j++, cell++) {
      if (cell % CELLS_PER_POLL < 2) watchdog.poll();
      lengths[cell] =
        byte === b.charCodeAt(j - 1)
          ? lengths[cell - width - 1] + 1
          : Math.max(lengths[cell - width], lengths[cell - 1]);
    }
  }
  const runs: Run[] = [];
  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    let length = 0;
    for (; i > 0 && j > 0 && a[i - 1] === b[j - 1]; i--, j--) length++;
    if (length > 0) runs.push({ inA: i, inB: j, length });
    else if (lengths[(i - 1) * width + j] > lengths[i * width + j - 1]) i--;
    else j--;
  }
  return runs;
}

function lcs(argv: Bytes[], { db, engine, settings }: Connection): Reply {
  const [a, b] = argv.slice(1, 3).map((key) => {
    const value = db.readAny(key) ?? new StringValue();
    if (value instanceof StringValue) return value.bytes;
    throw new ReplyError('ERR The specified keys must contain string values');
  });
  const flags = new Set<string>();
  let shortest = 0;
  for (let at = 3; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'idx' || option === 'len' || option === 'withmatchlen') flags.add(option);
    else if (option === 'minmatchlen' && ++at < argv.length) shortest = integerArgument(argv[at]);
    else throw SYNTAX_ERROR;
  }
  if (flags.has('len') && flags.has('idx')) {
    throw new ReplyError('ERR If you want both the length and indexes, please just use IDX.');
  }
  if (REDIS_BYTES_PER_CELL * (a.length + 1) * (b.length + 1) > settings['proto-max-bulk-len']) {
    throw new ReplyError('ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len');
  }
  const runs = commonRuns(a, b, engine.watchdog);
  const common = runs.reduce((later, { inA, length }) => a.slice(inA, inA + length) + later, '');
  if (!flags.has('idx')) return flags.has('len') ? common.length : common;
  const matches = runs
    .filter(({ length }) => length >= shortest)
    .map(({ inA, inB, length }): Reply => {
      const ranges = [inA, inB].map((start) => [start, start + length - 1]);
      return flags.has('withmatchlen') ? [...ranges, length] : ranges;
    });
  return mapReply(['matches', matches, 'len', common.length]);
}

export const LCS_COMMANDS: Family = { lcs };
