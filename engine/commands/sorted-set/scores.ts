import type { Bytes } from '../../../core/bytes';
import { doubleReply, parseDouble } from '../../../core/double';
import type { Protocol, Reply } from '../../../core/reply';
import { ReplyError } from '../../errors';
import type { Scored } from '../../values/sorted-set';

export function doubleArgument(bytes: Bytes, message = 'ERR value is not a valid float'): number {
  const value = parseDouble(bytes);
  if (value === undefined) throw new ReplyError(message);
  return value;
}

export const pairReply = ({ member, score }: Scored): Reply[] => [member, doubleReply(score)];

/** Members alone, or with their scores: side by side in RESP2, and in pairs in RESP3. */
export function entriesReply(entries: Scored[], withScores: boolean, resp: Protocol): Reply[] {
  if (!withScores) return entries.map(({ member }) => member);
  if (resp === 3) return entries.map(pairReply);
  const items: Reply[] = [];
  for (const { member, score } of entries) items.push(member, doubleReply(score));
  return items;
}
