import { type Bytes, toBuffer } from '../core/bytes';
import { acceptsCount, COMMANDS, type Command } from '../core/catalog/catalog';
import { keyPositions } from '../core/catalog/key-positions';
import { type LuaReply, luaReply } from '../core/catalog/lua-reply';
import { type ArgumentMatch, matchArguments, type Words } from '../core/catalog/match-arguments';
import { replyType } from '../core/catalog/reply-types';
import type { Protocol } from '../core/reply';
import { type KeyRoles, keyRoles } from './key-roles';
import type { Word } from './uses';
import { isUsually, NUMBER } from './value';

export const ANY_REPLY: LuaReply = { kind: 'any' };

/** Nobody passes an option as a number or among the keys. */
function isOperand({ value }: Word): boolean {
  return (
    isUsually(value, NUMBER) ||
    value.origin?.kind === 'keys' ||
    value.origin?.kind === 'reply' ||
    value.numeric === true
  );
}

function commandOf([name, subcommand]: Word[], open: boolean): Command | undefined {
  const command = name?.text === undefined ? undefined : COMMANDS.get(name.text.toLowerCase());
  if (!command?.subcommands || (!subcommand && !open)) return command;
  return subcommand?.text === undefined ? undefined : command.subcommands.get(subcommand.text.toLowerCase());
}

/** What follows from the words of a call alone. */
interface Understanding {
  command?: Command;
  match?: ArgumentMatch;
  replies?: Record<Protocol | 'either', LuaReply>;
  roles?: KeyRoles;
  keyPositions?: number[];
}

function findKeys(command: Command, texts: Words, open: boolean): number[] {
  // The keys of STREAMS are the first half of what follows, which an open list leaves in doubt.
  if (open && command.group === 'stream' && !command.keySpecs[0]?.index) return [];
  return keyPositions(command, open ? [...texts, undefined] : texts);
}

function understand(words: Word[], open: boolean): Understanding {
  const command = commandOf(words, open);
  if (!command || !(open || acceptsCount(command, words.length))) return { command };
  const texts = words.map(({ text }) => text);
  const match = matchArguments(command, texts, { open, isOperand: (at) => isOperand(words[at]) });
  const type = replyType(command, texts, match);
  const isSameInBoth = !type.optional && (type.kind === 'integer' || type.kind === 'status' || type.kind === 'bulk');
  const resp2 = luaReply(type, 2);
  const replies = { 2: resp2, 3: luaReply(type, 3), either: isSameInBoth ? resp2 : ANY_REPLY };
  return { command, match, replies, roles: keyRoles(command, match), keyPositions: findKeys(command, texts, open) };
}

/** A tree of the calls met so far, with a branch for each word: its text, or else whether it is an operand. */
interface Spelling {
  next?: Map<Bytes | boolean, Spelling>;
  closed?: Understanding;
  open?: Understanding;
}

/** Scripts spell the same few commands over and over, so this many words of them are remembered. */
const MAX_REMEMBERED = 10_000;
const newSpelling = (): Spelling => ({ next: undefined, closed: undefined, open: undefined });
let spellings = newSpelling();
let remembered = 0;

/** Works out, or remembers, what these words mean. `open`: any number of further words follow. */
export function recall(words: Word[], open: boolean): Understanding {
  if (remembered > MAX_REMEMBERED) {
    spellings = newSpelling();
    remembered = 0;
  }
  let spelling = spellings;
  for (let at = 0; at < words.length; at++) {
    const word = words[at].text ?? isOperand(words[at]);
    spelling.next ??= new Map();
    let next = spelling.next.get(word);
    if (!next) {
      next = newSpelling();
      // A slice would keep its whole script in memory.
      spelling.next.set(typeof word === 'string' ? toBuffer(word).toString('latin1') : word, next);
      remembered += typeof word === 'string' ? 1 + (word.length >> 8) : 1;
    }
    spelling = next;
  }
  if (open) spelling.open ??= understand(words, open);
  else spelling.closed ??= understand(words, open);
  return (open ? spelling.open : spelling.closed) as Understanding;
}
