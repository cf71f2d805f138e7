import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { doubleReply, parseDouble } from '../../../core/double';
import type { Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError } from '../../errors';
import { formatFloat } from '../../lua/numbers';
import type { Scored } from '../../values/sorted-set';

export function doubleArgument(bytes: Bytes, message = 'ERR value is not a valid float'): number {
  const value = parseDouble(bytes);
  if (value === undefined) throw new ReplyError(message);
  return value;
}

export function scoreReply(score: number | undefined, { longDoubles }: Dialect): Reply {
  if (score === undefined) return null;
  return longDoubles && !Number.isSafeInteger(score)
    ? { kind: 'double', text: formatFloat(score, 'g', 17) }
    : doubleReply(score);
}

export const pairReply = ({ member, score }: Scored, dialect: Dialect): Reply[] => [member, scoreReply(score, dialect)];

/** Members alone, or with their scores: side by side in RESP2, and in pairs in RESP3. */
export function entriesReply(
  entries: Scored[],
  withScores: boolean,
  { resp, dialect }: Pick<Connection, 'resp' | 'dialect'>,
): Reply[] {
  if (!withScores) return entries.map(({ member }) => member);
  if (resp === 3) return entries.map((entry) => pairReply(entry, dialect));
  const items: Reply[] = [];
  for (const { member, score } of entries) items.push(member, scoreReply(score, dialect));
  return items;
}
