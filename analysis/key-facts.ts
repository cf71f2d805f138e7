import type { Expression, StringLiteral } from 'luaparse';
import type { Bytes } from '../core/bytes';
import { cached } from '../core/cached';
import { callArguments } from '../core/lua/syntax-tree';
import { type Flow, textOf } from './flow';
import type { KeyRoles } from './key-roles';
import { fieldCell, shapedValue } from './tables';
import type { CommandUse, Word } from './uses';
import { type Fact, isProven, NO, newFact, type Table, type Value, vary, YES } from './value';

// What earlier commands prove of a key, so that `if EXISTS == 1 then GET` is not taken for a GET that may miss.

/** An HMGET of this many fields reads a record. */
const RECORD_SIZE = 4;

/** A name that two mentions of the same key or member most likely share. */
function identify(flow: Flow, { node, value: { origin }, text }: Word): string {
  if (text !== undefined) return `'${text}`;
  return origin && 'index' in origin && origin.index ? `${origin.kind} ${origin.index}` : textOf(flow, node);
}

/** What is proven of one key. */
export interface KeyFacts {
  exists: Fact;
  bounded: Fact;
  members: Map<string, Fact>;
}

function factsAbout(flow: Flow, key: string): KeyFacts {
  return cached(flow.keyFacts, key, () => ({ exists: newFact(), bounded: newFact(), members: new Map() }));
}

function existence(flow: Flow, key: Word): Fact {
  return factsAbout(flow, identify(flow, key)).exists;
}

function membership(flow: Flow, { members }: KeyFacts, member: Word): Fact {
  return cached(members, identify(flow, member), newFact);
}

/** Whether the word came out of a reply that listed the contents of `owner`, or with none, listed keys. */
function wasListed({ value: { origin } }: Word, owner?: string): boolean {
  return origin?.kind === 'reply' && origin.part === true && origin.key === owner;
}

const isString = (node: Expression): node is StringLiteral => node.type === 'StringLiteral';

/** The literal words of the HSETs that write a field. Of fields written together, one vouches for the others. */
function writesOf(flow: Flow, field: Bytes | undefined): Set<Bytes>[] {
  if (field === undefined) return [];
  if (!flow.hashWrites) {
    flow.hashWrites = new Map();
    for (const call of flow.calls) {
      const nodes = callArguments(call);
      if (!/^hm?set$/i.test(nodes.find(isString)?.value ?? '')) continue;
      const written = new Set(nodes.filter(isString).map(({ value }) => value));
      for (const word of written) flow.hashWrites.set(word, [...(flow.hashWrites.get(word) ?? []).slice(-7), written]);
    }
  }
  return flow.hashWrites.get(field) ?? [];
}

/** Whether these fields are there or missing as one. */
function isRecord(flow: Flow, fields: Word[]): boolean {
  if (fields.length >= RECORD_SIZE) return true;
  return writesOf(flow, fields[0]?.text).some((written) => fields.every(({ text }) => written.has(text as Bytes)));
}

function hasMember(flow: Flow, key: string, member: Word): boolean {
  const facts = factsAbout(flow, key);
  if (isProven(membership(flow, facts, member)) || wasListed(member, key)) return true;
  const isPartner = (other: Bytes): boolean => facts.members.get(`'${other}`)?.value === YES;
  return writesOf(flow, member.text).some((written) => [...written].some(isPartner));
}

/** The value of a command's reply, in the light of earlier commands. Also notes what this one proves. */
export function replyWithKeyFacts(flow: Flow, use: CommandUse, roles: KeyRoles): Value {
  const { node, words, reply } = use;
  const key = roles.keys.length > 0 ? identify(flow, words[roles.keys[0]]) : undefined;
  use.key = key;
  const value = shapedValue(flow, reply, { kind: 'reply', node, command: roles.label, key, part: false });
  if (key === undefined) return value;
  const facts = factsAbout(flow, key);
  if (reply.kind === 'list') describeList(flow, use, roles, key, value.tables?.[0]);
  if (value.missing || roles.measures || roles.name.endsWith('ttl') || roles.name === 'type')
    describeReply(flow, use, roles, key, value);

  const { store } = flow;
  if (roles.creates) for (const at of roles.keys) store.proveOne(existence(flow, words[at]));
  if (roles.setsMembers) for (const at of roles.members) store.proveOne(membership(flow, facts, words[at]));
  if (roles.deletes) for (const at of roles.keys) store.set(existence(flow, words[at]), NO);
  if (roles.name === 'ltrim') store.proveOne(facts.bounded);
  return value;
}

function isKeyThere(flow: Flow, { words }: CommandUse, { keys }: KeyRoles, key: string): boolean {
  return isProven(factsAbout(flow, key).exists) || wasListed(words[keys[0]]);
}

/** Fills in, on a new value, whether it can be missing and what a test of it proves. */
function describeReply(flow: Flow, use: CommandUse, roles: KeyRoles, key: string, value: Value): void {
  const { name } = roles;
  const facts = factsAbout(flow, key);
  const member = roles.members.length > 0 ? use.words[roles.members[0]] : undefined;
  const subject = member ? membership(flow, facts, member) : facts.exists;
  if (value.missing) {
    const isVouchedFor = !roles.needsMoreThanTheKey && isKeyThere(flow, use, roles, key);
    if (isVouchedFor || (member && hasMember(flow, key, member))) value.missing.present.value = YES;
    if (!roles.takes) value.ifTrue = [subject];
  }
  if (roles.measures) {
    const filled = name === 'exists' ? roles.keys.map((at) => existence(flow, use.words[at])) : [subject];
    value.measure = { empty: 0, filled, bounded: roles.counts ? [facts.bounded] : [] };
  } else if (name === 'ttl' || name === 'pttl') {
    value.measure = { empty: -2, filled: [facts.exists], bounded: [] };
  } else if (name === 'type' && value.tables) {
    const status = fieldCell(flow, value.tables[0], 'ok', use.node);
    status.value = vary(status.value, { measure: { empty: 'none', filled: [facts.exists], bounded: [] } });
  }
}

function describeList(flow: Flow, use: CommandUse, roles: KeyRoles, key: string, table: Table | undefined): void {
  if (!table?.source) return;
  const { name } = roles;
  const { exists, bounded } = factsAbout(flow, key);
  if (isProven(exists)) table.filled.value = YES;
  if (isProven(bounded)) table.bounded.value = YES;
  if (name !== 'hmget' && name !== 'mget' && name !== 'zmscore') return;
  const asked = (name === 'mget' ? roles.keys : roles.members).map((at) => use.words[at]);
  if (!use.rest) table.length = asked.length;
  const keyIsThere = isKeyThere(flow, use, roles, key);
  const present = (index: number): boolean => {
    if (keyIsThere && !roles.needsMoreThanTheKey) return true;
    const word = asked[index - 1];
    return word !== undefined && (name === 'mget' ? isProven(existence(flow, word)) : hasMember(flow, key, word));
  };
  // V8 makes a function that is written straight into a field in its old heap, where it would keep all of `flow`.
  table.source.present = present;
  if (name === 'hmget' && (keyIsThere || isRecord(flow, asked))) table.source.together = newFact(keyIsThere);
}
