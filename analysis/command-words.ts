import { type Bytes, toBuffer } from '../core/bytes';
import { acceptsCount, COMMANDS, type Command } from '../core/catalog/catalog';
import { keyPositions } from '../core/catalog/key-positions';
import { type KeyRoles, keyRoles } from '../core/catalog/key-roles';
import { type LuaReply, luaReply } from '../core/catalog/lua-reply';
import { type ArgumentMatch, matchArguments, type Words } from '../core/catalog/match-arguments';
import { replyType } from '../core/catalog/reply-types';
import type { Protocol } from '../core/reply';
import { exactText } from './derivation';
import type { Word } from './uses';
import { isUsually, NUMBER, numberConstant, type Value } from './value';

export const ANY_REPLY: LuaReply = { kind: 'any' };

/** Whether the word cannot be an option's keyword, being a number, a key or a reply. */
function isOperand({ value }: Word): boolean {
  return (
    isUsually(value, NUMBER) ||
    value.origin?.kind === 'keys' ||
    value.origin?.kind === 'reply' ||
    value.number.numeric === true
  );
}

/** Whether it is written as `-n`, `-n - 1` or `'-' .. n`, which as an index counts from the end. */
function isNegated(value: Value, depth = 0): boolean {
  const { derivation } = value;
  if (!derivation || depth > 4) return (numberConstant(value) ?? 0) < 0;
  if (derivation.operator === 'negate') return true;
  const left = derivation.operands[0];
  if (derivation.operator === '..') return exactText(left) === '-';
  if (derivation.operator === '-') return numberConstant(left) === 0 || isNegated(left, depth + 1);
  return derivation.operator === '*' && derivation.operands.some((factor) => numberConstant(factor) === -1);
}

function commandOf([name, subcommand]: Word[], open: boolean): Command | undefined {
  const command = name?.text === undefined ? undefined : COMMANDS.get(name.text.toLowerCase());
  if (!command?.subcommands || (!subcommand && !open)) return command;
  return subcommand?.text === undefined ? undefined : command.subcommands.get(subcommand.text.toLowerCase());
}

/** What follows from the words of a call alone. */
interface Meaning {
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

function understand(words: Word[], open: boolean): Meaning {
  const command = commandOf(words, open);
  if (!command || !(open || acceptsCount(command, words.length))) return { command };
  const texts = words.map(({ text }) => text);
  const match = matchArguments(command, texts, { open, isOperand: (at) => isOperand(words[at]) });
  const type = replyType(
    command,
    words.map((word) => word.text ?? (isNegated(word.value) ? '-1' : undefined)),
    match,
  );
  const isSameInBoth = !type.optional && (type.kind === 'integer' || type.kind === 'status' || type.kind === 'bulk');
  const resp2 = luaReply(type, 2);
  const replies = { 2: resp2, 3: luaReply(type, 3), either: isSameInBoth ? resp2 : ANY_REPLY };
  return { command, match, replies, roles: keyRoles(command, match), keyPositions: findKeys(command, texts, open) };
}

/** A tree of the calls met so far, with a branch for each word: its text, or else whether it is an operand, or negated. */
interface WordTree {
  next?: Map<Bytes | boolean | -1, WordTree>;
  closed?: Meaning;
  open?: Meaning;
}

/** Scripts use the same few commands again and again, so their meanings are cached, up to this many words. */
const MAX_REMEMBERED = 10_000;
const newWordTree = (): WordTree => ({ next: undefined, closed: undefined, open: undefined });
let root = newWordTree();
let remembered = 0;

/** Works out, or remembers, what these words mean. `open`: any number of further words follow. */
export function understandWords(words: Word[], open: boolean): Meaning {
  if (remembered > MAX_REMEMBERED) {
    root = newWordTree();
    remembered = 0;
  }
  let tree = root;
  for (let at = 0; at < words.length; at++) {
    const word = words[at].text ?? (isNegated(words[at].value) ? -1 : isOperand(words[at]));
    tree.next ??= new Map();
    let next = tree.next.get(word);
    if (!next) {
      next = newWordTree();
      // A slice would keep its whole script in memory.
      tree.next.set(typeof word === 'string' ? toBuffer(word).toString('latin1') : word, next);
      remembered += typeof word === 'string' ? 1 + (word.length >> 8) : 1;
    }
    tree = next;
  }
  if (open) tree.open ??= understand(words, open);
  else tree.closed ??= understand(words, open);
  return (open ? tree.open : tree.closed) as Meaning;
}
