import { acceptsCount, COMMANDS, type Command } from '../../core/catalog/catalog';
import { commandLabel } from '../../core/catalog/check-arguments';
import { type LuaReply, luaReply } from '../../core/catalog/lua-reply';
import { type ArgumentMatch, matchArguments } from '../../core/catalog/match-arguments';
import { replyType } from '../../core/catalog/reply-types';
import { formatDouble } from '../../core/double';
import { type Call, callArguments, contains } from '../../core/lua/syntax-tree';
import type { Protocol } from '../../core/reply';
import { type Flow, type Frame, operate } from './flow';
import { replyWithKeyFacts } from './key-facts';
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

function toWord({ node, value }: Operand): Word {
  const known = constantOf(value);
  if (typeof known !== 'number') return { node, value, text: known };
  return {
    node,
    value,
    text: Number.isInteger(known) && Math.abs(known) < 2 ** 63 ? `${BigInt(known)}` : formatDouble(known),
  };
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

function commandOf([name, subcommand]: Word[], rest?: Operand): Command | undefined {
  const command = name?.text === undefined ? undefined : COMMANDS.get(name.text.toLowerCase());
  if (!command?.subcommands || (!subcommand && !rest)) return command;
  return subcommand?.text === undefined ? undefined : command.subcommands.get(subcommand.text.toLowerCase());
}

interface Understanding {
  match: ArgumentMatch;
  replies: Record<Protocol | 'either', LuaReply>;
}

/** Scripts spell the same few commands over and over, so this many spellings are remembered. */
const MAX_REMEMBERED = 2000;
const understood = new Map<string, Understanding>();

function understand(command: Command, words: Word[], open: boolean): Understanding {
  let spelling = open ? '+' : '';
  for (const word of words)
    spelling += word.text === undefined ? (isOperand(word) ? '#' : '?') : `${word.text.length}:${word.text}`;
  const known = understood.get(spelling);
  if (known) return known;
  const texts = words.map(({ text }) => text);
  const match = matchArguments(command, texts, { open, isOperand: (at) => isOperand(words[at]) });
  const type = replyType(command, texts, match);
  const isSameInBoth = !type.optional && (type.kind === 'integer' || type.kind === 'status' || type.kind === 'bulk');
  const resp2 = luaReply(type, 2);
  const understanding = {
    match,
    replies: { 2: resp2, 3: luaReply(type, 3), either: isSameInBoth ? resp2 : ANY_REPLY },
  };
  if (understood.size >= MAX_REMEMBERED) understood.clear();
  if (spelling.length < 1000) understood.set(spelling, understanding);
  return understanding;
}

/** Where the command was spelt out: with a wrapper such as `run('GET', key)`, that is the wrapper's call. */
function siteOf(flow: Flow, node: Call, [name]: Operand[]): Call {
  const literal = name?.value.origin?.node;
  if (!literal || contains(node.range, literal.range)) return node;
  for (let frame: Frame | undefined = flow.frame; frame?.call; frame = frame.caller) {
    if (callArguments(frame.call).some(({ range }) => contains(range, literal.range))) return frame.call;
  }
  return node;
}

/** `redis.call` and `redis.pcall`. */
export function callRedis(flow: Flow, call: Call, args: Values, api: string): Value {
  const node = siteOf(flow, call, args.list);
  const placed = (operand: Operand): Operand => {
    if (contains(node.range, operand.node.range)) return operand;
    const written = operand.value.origin?.node as Operand['node'] | undefined;
    return { value: operand.value, node: written && contains(node.range, written.range) ? written : node };
  };
  // Of a function's results, only the first is sure to be there.
  const sure = args.ragged
    ? args.list.slice(0, args.list.findIndex(({ node }) => node === args.list.at(-1)?.node) + 1)
    : args.list;
  const words = sure.map((operand) => toWord(placed(operand)));
  const rest = args.rest ? placed(args.rest) : sure.length < args.list.length ? { node, value: UNKNOWN } : undefined;
  for (const word of words) if (word.value.attempt || word.value.tables) operate(flow, word, 'argument', false);

  const command = commandOf(words, rest);
  const version = numberConstant(flow.protocol.value);
  const protocol = version === 2 || version === 3 ? version : undefined;
  const restMayBeEmpty = args.mayBeEmpty === true;
  const use: CommandUse = {
    node,
    words,
    rest,
    restMayBeEmpty,
    command,
    reply: ANY_REPLY,
    protocol,
    readOnly: flow.readOnly && flow.reachable,
  };
  if (!flow.rehearsing) flow.uses.command.push(use);
  let value = UNKNOWN;
  if (command && (rest || acceptsCount(command, words.length))) {
    const { match, replies } = understand(command, words, rest !== undefined);
    use.match = match;
    use.reply = replies[protocol ?? 'either'];
    value = replyWithKeyFacts(flow, use, command, commandLabel(command));
  }
  return api === 'redis.pcall' ? vary(value, { attempt: { node, checked: false } }) : value;
}
