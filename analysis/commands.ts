import { formatDouble } from '../core/double';
import { type Call, callArguments, contains } from '../core/lua/syntax-tree';
import { ANY_REPLY, understandWords } from './command-words';
import { type Flow, type Frame, noteOperation } from './flow';
import { replyWithKeyFacts } from './key-facts';
import type { CommandUse, Word } from './uses';
import {
  constantOf,
  newFact,
  numberConstant,
  type Operand,
  UNKNOWN,
  type Value,
  type Values,
  withFailure,
} from './value';
import { failureOf } from './value-facts';

const NO_KEYS: string[] = [];

/** An argument as a word. Its node is always inside `site`, so that findings are shown there. */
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
  const sure = args.mayBeShorter
    ? args.list.slice(0, args.list.findIndex(({ node }) => node === args.list.at(-1)?.node) + 1)
    : args.list;
  const words = sure.map((operand) => toWord(operand, node));
  for (let at = 0; at < words.length; at++) {
    if (words[at].value.failure.pcallResult || words[at].value.tables)
      noteOperation(flow, words[at], 'argument', false);
  }
  let rest: Operand | undefined = sure.length < args.list.length ? { node, value: UNKNOWN } : undefined;
  if (args.rest) rest = { node: toWord(args.rest, node).node, value: args.rest.value };

  const { command, match, replies, roles, keyPositions } = understandWords(words, rest !== undefined);
  const version = numberConstant(flow.protocol.value);
  const protocol = version === 2 || version === 3 ? version : undefined;
  const restMayBeEmpty = args.mayBeEmpty === true;
  const use: CommandUse = {
    node,
    call,
    words,
    rest,
    restMayBeEmpty,
    command,
    match,
    keyPositions,
    roles,
    keys: NO_KEYS,
    value: UNKNOWN,
    nothing: newFact(),
    foundMissingBy: undefined,
    keyExists: false,
    isReachable: flow.reachable,
    epoch: flow.store.epoch,
    block: flow.block,
    order: flow.uses.command.length,
    reply: replies?.[protocol ?? 'either'] ?? ANY_REPLY,
    protocol,
    readOnly: flow.readOnly && flow.reachable,
  };
  if (!flow.isFirstPass) flow.uses.command.push(use);
  if (roles?.isScan) flow.scans++;
  const value = roles ? replyWithKeyFacts(flow, use, roles) : UNKNOWN;
  use.value =
    api === 'redis.pcall' ? withFailure(value, failureOf(value.failure.missing, { node, checked: false })) : value;
  return use.value;
}
