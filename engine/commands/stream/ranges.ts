import { NIL_ARRAY, type Reply } from '../../../core/reply';
import { SYNTAX_ERROR } from '../../errors';
import { formatId } from '../../values/stream/id';
import type { Entry } from '../../values/stream/log';
import { StreamValue } from '../../values/stream/stream';
import type { Family, Handler } from '../handler';
import { integerArgument } from '../numbers';
import { endArgument, startArgument } from './ids';

export const entryReply = ({ id, fields }: Entry): Reply[] => [formatId(id), fields];

function range(reverse: boolean): Handler {
  return (argv, { db }) => {
    const start = startArgument(argv[reverse ? 3 : 2]);
    const end = endArgument(argv[reverse ? 2 : 3]);
    let count = Infinity;
    for (let at = 4; at < argv.length; at += 2) {
      if (argv[at].toLowerCase() !== 'count' || at + 1 === argv.length) throw SYNTAX_ERROR;
      count = integerArgument(argv[at + 1]);
    }
    const log = db.read(argv[1], StreamValue)?.log;
    if (!log) return [];
    if (count <= 0) return NIL_ARRAY;
    return (reverse ? log.reverseRange(start, end, count) : log.range(start, end, count)).map(entryReply);
  };
}

export const STREAM_RANGES: Family = {
  xlen: (argv, { db }) => db.read(argv[1], StreamValue)?.size ?? 0,
  xrange: range(false),
  xrevrange: range(true),
};
