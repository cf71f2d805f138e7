import { type Bytes, toBuffer } from '../../core/bytes';
import { acceptsCount, COMMANDS, type Command } from '../../core/catalog/catalog';
import { type LuaReply, luaReply } from '../../core/catalog/lua-reply';
import { type ArgumentMatch, matchArguments } from '../../core/catalog/match-arguments';
import { replyType } from '../../core/catalog/reply-types';
import { formatDouble } from '../../core/double';
import { type Call, callArguments, contains } from '../../core/lua/syntax-tree';
import type { Protocol } from '../../core/reply';
import { type Flow, type Frame, operate } from './flow';
import { replyWithKeyFacts } from './key-facts';
import { type KeyRoles, keyRoles } from './key-roles';
import type { CommandUse, Word } from './uses';
import {
  constantOf,
  isUsually,
  NUMBER,
  numberConstant,
  type Operand,
  UNKNOWN,
  type Value,
  type Values,
  vary,
} from './value';

const ANY_REPLY: LuaReply = { kind: 'any' };

/** An argument, placed within the call where the command was spelt out. */
function toWord({ node, value }: Operand, site: Call): Word {
  const known = constantOf(value);
  const text = typeof known === 'number' ? spell(known) : known;
  if (contains(site.range, node.range)) return { node, value, text };
  const written = value.origin?.node as Operand['node'] | undefined;
  return { node: written && contains(site.range, written.range) ? written : site, value, text };
}

function spell(number: number): string {
  if (Number.isSafeInteger(number)) return `${number}`;
  return Number.isInteger(number) && Math.abs(number) < 2 ** 63 ? `${BigInt(number)}` : formatDouble(number);
}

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
  return { command, match, replies, roles: keyRoles(command, match) };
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

function recall(words: Word[], open: boolean): Understanding {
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

/** Where the command was spelt out: with a wrapper such as `run('GET', key)`, that is the wrapper's call. */
function siteOf(flow: Flow, node: Call, words: Operand[]): Call {
  const literal = words[0]?.value.origin?.node;
  if (!literal || contains(node.range, literal.range)) return node;
  for (let frame: Frame | undefined = flow.frame; frame?.call; frame = frame.caller) {
    if (callArguments(frame.call).some(({ range }) => contains(range, literal.range))) return frame.call;
  }
  return node;
}

/** `redis.call` and `redis.pcall`. */
export function callRedis(flow: Flow, call: Call, args: Values, api: string): Value {
  const node = siteOf(flow, call, args.list);
  // Of a function's results, only the first is sure to be there.
  const sure = args.ragged
    ? args.list.slice(0, args.list.findIndex(({ node }) => node === args.list.at(-1)?.node) + 1)
    : args.list;
  const words: Word[] = [];
  for (let at = 0; at < sure.length; at++) {
    const word = toWord(sure[at], node);
    words.push(word);
    if (word.value.attempt || word.value.tables) operate(flow, word, 'argument', false);
  }
  let rest: Operand | undefined = sure.length < args.list.length ? { node, value: UNKNOWN } : undefined;
  if (args.rest) rest = { node: toWord(args.rest, node).node, value: args.rest.value };

  const { command, match, replies, roles } = recall(words, rest !== undefined);
  const version = numberConstant(flow.protocol.value);
  const protocol = version === 2 || version === 3 ? version : undefined;
  const restMayBeEmpty = args.mayBeEmpty === true;
  const use: CommandUse = {
    node,
    words,
    rest,
    restMayBeEmpty,
    command,
    match,
    key: undefined,
    reply: replies?.[protocol ?? 'either'] ?? ANY_REPLY,
    protocol,
    readOnly: flow.readOnly && flow.reachable,
  };
  if (!flow.rehearsing) flow.uses.command.push(use);
  const value = roles ? replyWithKeyFacts(flow, use, roles) : UNKNOWN;
  return api === 'redis.pcall' ? vary(value, { attempt: { node, checked: false } }) : value;
}
