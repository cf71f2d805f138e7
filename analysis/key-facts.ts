import type { Expression, StringLiteral } from 'luaparse';
import type { Bytes } from '../core/bytes';
import { cached } from '../core/cached';
import type { KeyRoles } from '../core/catalog/key-roles';
import { callArguments } from '../core/lua/syntax-tree';
import { identify, identifyText } from './derivation';
import type { Flow } from './flow';
import { fieldCell, shapedValue } from './tables';
import type { CommandUse, Word } from './uses';
import { type Fact, isProven, NO, newFact, type Table, type Value, withProofs, YES } from './value';
import { type Measure, measureOf, proofsOf } from './value-facts';

// What earlier commands prove of a key, so that `if EXISTS == 1 then GET` is not taken for a GET that may miss.

/** An HMGET of this many fields reads a record. */
const RECORD_SIZE = 4;

/** What is proven of a key, or of one of its members. */
interface Subject {
  exists: Fact;
  /** For each reply about it since its last write, the fact that the reply is not missing. Finding it later proves these too. */
  replies: Fact[];
}

export interface KeyFacts extends Subject {
  bounded: Fact;
  members?: Map<string, Subject>;
  /** The latest commands whose replies may show that the key is missing. */
  probes: CommandUse[];
}

/** How many earlier replies are kept for a key or member. */
const MAX_KEPT = 4;

function keep<Item>(items: Item[], item: Item): void {
  if (items.push(item) > MAX_KEPT) items.shift();
}

function factsAbout({ keyFacts }: Flow, key: string): KeyFacts {
  return cached(keyFacts, key, newKeyFacts);
}

function memberOf(facts: KeyFacts, { value }: Word): Subject {
  facts.members ??= new Map();
  return cached(facts.members, identify(value), newSubject);
}

const newSubject = (): Subject => ({ exists: newFact(), replies: [] });
const newKeyFacts = (): KeyFacts => ({
  exists: newFact(),
  replies: [],
  bounded: newFact(),
  members: undefined,
  probes: [],
});

/** Whether the word came out of a reply that listed the contents of `owner`, or with none, listed keys. */
function wasListed({ value: { origin } }: Word, owner?: string): boolean {
  return origin?.kind === 'reply' && origin.part && origin.use.keys[0] === owner;
}

const HASH_WRITE = /^hm?set$/i;
const isString = (node: Expression): node is StringLiteral => node.type === 'StringLiteral';

/** The literal words of the HSETs that write a field. Where fields are written together, finding one means that the others exist. */
function writesOf(flow: Flow, field: Bytes | undefined): Set<Bytes>[] {
  if (field === undefined) return [];
  if (!flow.hashWrites) {
    flow.hashWrites = new Map();
    for (const call of flow.calls) {
      const nodes = callArguments(call);
      if (!HASH_WRITE.test(nodes.find(isString)?.value ?? '')) continue;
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
  if (isProven(memberOf(facts, member).exists) || wasListed(member, key)) return true;
  const isPartner = (other: Bytes): boolean => facts.members?.get(identifyText(other))?.exists.value === YES;
  return writesOf(flow, member.text).some((written) => [...written].some(isPartner));
}

/** The value of a command's reply, given what earlier commands have shown. Also notes what this one proves. */
export function replyWithKeyFacts(flow: Flow, use: CommandUse, roles: KeyRoles): Value {
  const { node, words, reply } = use;
  const value = shapedValue(flow, reply, { kind: 'reply', node, command: roles.label, use, part: false });
  if (roles.keys.length === 0) return value;
  use.keys = roles.keys.map((at) => identify(words[at].value));
  const facts = factsAbout(flow, use.keys[0]);
  use.keyExists = isProven(facts.exists);
  use.foundMissingBy = facts.probes.findLast(foundNothing);
  if (roles.findsKey) keep(facts.probes, use);
  if (reply.kind === 'list') describeList(flow, use, roles, value.tables?.[0]);
  else describeReply(flow, use, roles, value);

  if (roles.creates || roles.deletes) for (const key of use.keys) noteWrite(flow, factsAbout(flow, key), roles.creates);
  if (roles.setsMembers || roles.removesMembers)
    for (const at of roles.members) noteWrite(flow, memberOf(facts, words[at]), roles.setsMembers);
  if (roles.label === 'LTRIM') flow.store.proveOne(facts.bounded);
  return value;
}

function foundNothing({ nothing }: CommandUse): boolean {
  return isProven(nothing);
}

function noteWrite({ store }: Flow, subject: Subject, exists: boolean): void {
  if (subject.replies.length > 0) subject.replies = [];
  if (exists) store.proveOne(subject.exists);
  else if (isProven(subject.exists)) store.set(subject.exists, NO);
}

function isKeyThere({ words, keyExists }: CommandUse, { keys }: KeyRoles): boolean {
  return keyExists || wasListed(words[keys[0]]);
}

/** Fills in, on a new value, whether it can be missing and what a test of it proves. */
function describeReply(flow: Flow, use: CommandUse, roles: KeyRoles, value: Value): void {
  const { label, measures } = roles;
  const { missing } = value.failure;
  if (!missing && !measures && !roles.countsChanges && !roles.findsKey) return;
  const { keys, nothing } = use;
  const facts = factsAbout(flow, keys[0]);
  const member = roles.members.length > 0 ? use.words[roles.members[0]] : undefined;
  const subject = member ? memberOf(facts, member) : facts;
  const isAboutOne = !use.rest && keys.length === 1 && roles.members.length <= 1;
  const isThere = (): Fact[] => [...subject.replies, subject.exists];
  let measure: Measure | undefined;
  if (missing) {
    const isKeyEnough = !roles.needsMoreThanTheKey && isKeyThere(use, roles);
    if (isKeyEnough || (member && hasMember(flow, keys[0], member))) missing.present.value = YES;
    value.proofs = proofsOf(roles.takes ? undefined : [subject.exists], [nothing]);
    if (member || roles.findsKey) keep(subject.replies, missing.present);
  } else if (measures) {
    const filled = keys.length > 1 ? keys.map((key) => factsAbout(flow, key).exists) : isThere();
    const most = measures === 'presence' && isAboutOne ? 1 : undefined;
    measure = measureOf(0, filled, measures === 'size' ? [facts.bounded] : [], nothing, most);
  } else if (roles.countsChanges) {
    // What could be removed was there when it was read.
    const filled = isAboutOne && (roles.deletes || roles.removesMembers) ? subject.replies : [];
    measure = measureOf(0, filled, [], nothing, isAboutOne || label.endsWith('NX') ? 1 : undefined);
  } else if (label === 'TTL' || label === 'PTTL') {
    measure = measureOf(-2, isThere(), [], nothing);
  } else if (label === 'TYPE' && value.tables) {
    const status = fieldCell(flow, value.tables[0], 'ok', use.node);
    status.value = withProofs(status.value, { measure: measureOf('none', isThere(), [], nothing) });
  }
  if (measure) value.proofs = proofsOf(undefined, undefined, measure);
}

function describeList(flow: Flow, use: CommandUse, roles: KeyRoles, table: Table | undefined): void {
  if (!table?.source) return;
  const name = use.command?.name;
  const [key] = use.keys;
  const { exists, bounded } = factsAbout(flow, key);
  if (isProven(exists)) table.filled.value = YES;
  if (isProven(bounded)) table.bounded.value = YES;
  if (name !== 'hmget' && name !== 'mget' && name !== 'zmscore') return;
  const asked = (name === 'mget' ? roles.keys : roles.members).map((at) => use.words[at]);
  if (!use.rest) table.length = asked.length;
  const keyIsThere = isKeyThere(use, roles);
  const present = (index: number): boolean => {
    if (keyIsThere && !roles.needsMoreThanTheKey) return true;
    const word = asked[index - 1];
    return (
      word !== undefined &&
      (name === 'mget' ? isProven(factsAbout(flow, identify(word.value)).exists) : hasMember(flow, key, word))
    );
  };
  // Not assigned directly: V8 would allocate the function in its old heap, and so keep all of `flow` alive.
  table.source.present = present;
  if (name === 'hmget' && (keyIsThere || isRecord(flow, asked)))
    table.source.together = newFact(keyIsThere || asked.some((_, at) => present(at + 1)));
}
