import type { Protocol } from '../reply';
import type { Command } from './catalog';
import { type LuaReply, luaReply } from './lua-reply';
import type { Words } from './match-arguments';
import { replyType, replyVaries, simplestReplyType } from './reply-types';

const WRAPPED: Record<string, string> = {
  map: '{ [field] = value }',
  set: '{ [member] = true }',
  verbatim_string: '{ format = string, string = string }',
};

/** A reply's Lua type in short, such as `string | false` or `{ ok = string }`. */
export function replyNotation(reply: LuaReply): string {
  return reply.missing ? `${presentNotation(reply)} | ${reply.missing}` : presentNotation(reply);
}

function presentNotation(reply: LuaReply): string {
  switch (reply.kind) {
    case 'number':
      return reply.whole ? 'integer' : 'number';
    case 'wrapper':
      return `{ ${reply.field} = ${WRAPPED[reply.field] ?? replyNotation(reply.inner)} }`;
    case 'list':
      return `{ ${reply.items.map(replyNotation).join(', ')}, ... }`;
    case 'tuple':
      return `{ ${reply.items.map(replyNotation).join(', ')} }`;
    default:
      return reply.kind;
  }
}

function remarks(reply: LuaReply): string[] {
  const isList = reply.kind === 'list';
  return [
    reply.kind === 'wrapper' && reply.field === 'ok' && 'The text of the status is in `.ok`.',
    reply.kind === 'number' && !reply.missing && 'In a condition 0 counts as true, so compare it.',
    reply.kind === 'string' && reply.holds && 'It is a number as text: use `tonumber`.',
    isList && reply.items.length === 2 && 'The array is flat: each name is followed by its value.',
    isList && !reply.filled && 'With nothing to give it is an empty table, which counts as true.',
    reply.missing === 'false' && 'With nothing to give it is `false`, not `nil`.',
  ].filter((remark) => typeof remark === 'string');
}

/** Markdown on the Lua value that a command returns. Without `words`, or where they do not tell, its plainest form. */
export function describeReply(command: Command, words: Words | undefined, protocol: Protocol = 2): string {
  const exact = words && replyType(command, words);
  const isGeneral = !exact || exact.kind === 'any' || (exact.kind === 'array' && exact.item.kind === 'any');
  const reply = luaReply(isGeneral ? simplestReplyType(command) : exact, protocol);
  const caveat = isGeneral && replyVaries(command) ? ['Optional arguments can change this.'] : [];
  return [`Returns \`${replyNotation(reply)}\`.`, ...remarks(reply), ...caveat].join(' ');
}
