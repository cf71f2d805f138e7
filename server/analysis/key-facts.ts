import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { callArguments } from '../../core/lua/syntax-tree';
import { type Flow, textOf } from './flow';
import { fieldCell, shapedValue } from './tables';
import type { CommandUse, Word } from './uses';
import { type Fact, isProven, NO, newFact, type Origin, type Value, vary, YES } from './value';

// What earlier commands prove of a key, so that `if EXISTS == 1 then GET` is not taken for a GET that may miss.

const CREATES =
  /^(append|(de|in)cr(by(float)?)?|getset|[lr]push|p?setex|set(nx|range|bit)?|mset(nx)?|[sz]add|zincrby)$/;
const SETS_MEMBERS = /^(hm?set(nx)?|hincrby(float)?|zadd|zincrby|geoadd)$/;
const DELETES = /^(del|unlink|getdel)$/;
/** These give 0 for a key or member that is not there. */
const MEASURES = /^(exists|hexists|sismember|[hlx]len|strlen|[sz]card|z(lex)?count|expire|pexpire)$/;
/** In these, a key that exists tells nothing of the reply. */
const NEEDS_MORE_THAN_THE_KEY = /^(z(m?score|(rev)?rank|add)|lpos|geo.*|set|x.*|sort.*|mget)$/;

/** An HMGET of this many fields reads a record. */
const RECORD_SIZE = 4;

/** A name that two mentions of the same key or member most likely share. */
function identify(flow: Flow, { node, value: { origin }, text }: Word): string {
  if (text !== undefined) return `'${text}`;
  return origin && 'index' in origin && origin.index ? `${origin.kind} ${origin.index}` : textOf(flow, node);
}

function factAbout(flow: Flow, claim: string): Fact {
  const fact = flow.keyFacts.get(claim) ?? newFact();
  flow.keyFacts.set(claim, fact);
  return fact;
}

/** The literal words of the HSETs that write a field. Of fields written together, one vouches for the others. */
function writesOf(flow: Flow, field: Bytes | undefined): Set<Bytes>[] {
  if (!flow.hashWrites) {
    flow.hashWrites = new Map();
    for (const call of flow.calls) {
      const words = callArguments(call).flatMap((word) => (word.type === 'StringLiteral' ? [word.value] : []));
      if (!/^hm?set$/i.test(words[0] ?? '')) continue;
      const written = new Set(words);
      for (const word of written) flow.hashWrites.set(word, [...(flow.hashWrites.get(word) ?? []).slice(-7), written]);
    }
  }
  return flow.hashWrites.get(field as Bytes) ?? [];
}

/** Whether these fields are there or missing as one. */
function isRecord(flow: Flow, fields: Word[]): boolean {
  if (fields.length >= RECORD_SIZE) return true;
  return writesOf(flow, fields[0]?.text).some((written) => fields.every(({ text }) => written.has(text as Bytes)));
}

/** The value of a command's reply, in the light of earlier commands. Also notes what this one proves. */
export function replyWithKeyFacts(flow: Flow, use: CommandUse, { name }: Command, label: string): Value {
  const { node, words, reply, match, rest } = use;
  const keys = words.filter((_, at) => match?.values[at]?.type === 'key');
  const members = words.filter((_, at) => /^(field|member)$/.test(match?.values[at]?.name ?? ''));
  const key = keys[0] && identify(flow, keys[0]);
  use.key = key;
  const origin: Origin = { kind: 'reply', node, command: label, key };
  if (key === undefined) return shapedValue(flow, reply, origin);

  const existence = (word: Word): Fact => factAbout(flow, `exists ${identify(flow, word)}`);
  const membership = (word: Word): Fact => factAbout(flow, `member ${key} ${identify(flow, word)}`);
  const exists = existence(keys[0]);
  const wasListed = ({ value: { origin: from } }: Word, owner?: string): boolean =>
    from?.kind === 'reply' && from.part === true && from.key === owner;
  const keyIsThere = isProven(exists) || wasListed(keys[0]);
  const hasPartner = ({ text }: Word): boolean =>
    writesOf(flow, text).some((written) =>
      [...written].some((other) => flow.keyFacts.get(`member ${key} '${other}`)?.value === YES),
    );
  const isThere = (member?: Word): boolean =>
    (keyIsThere && !NEEDS_MORE_THAN_THE_KEY.test(name)) ||
    (member !== undefined && (isProven(membership(member)) || wasListed(member, key) || hasPartner(member)));
  const subject = members.length > 0 ? membership(members[0]) : exists;

  let value = shapedValue(flow, reply, origin, newFact(isThere(members[0])));
  const table = value.tables?.[0];
  const bounded = factAbout(flow, `bounded ${key}`);
  if (value.missing && !/pop|move|del/.test(name)) value = vary(value, { ifTrue: [subject] });
  if (MEASURES.test(name)) {
    const filled = name === 'exists' ? keys.map(existence) : [subject];
    value = vary(value, { measure: { empty: 0, filled, bounded: /len|card|count/.test(name) ? [bounded] : [] } });
  } else if (name === 'ttl' || name === 'pttl') {
    value = vary(value, { measure: { empty: -2, filled: [exists], bounded: [] } });
  } else if (name === 'type' && table) {
    const status = fieldCell(flow, table, 'ok', node);
    status.value = vary(status.value, { measure: { empty: 'none', filled: [exists], bounded: [] } });
  } else if (table?.source && reply.kind === 'list') {
    if (isProven(exists)) table.filled.value = YES;
    if (isProven(bounded)) table.bounded.value = YES;
    if (/^(hmget|mget|zmscore)$/.test(name)) {
      const asked = name === 'mget' ? keys : members;
      if (!rest) table.length = asked.length;
      table.source.present = (index) =>
        name === 'mget' ? index <= keys.length && isProven(existence(keys[index - 1])) : isThere(members[index - 1]);
      const together = name === 'hmget' && (keyIsThere || isRecord(flow, members));
      if (together) table.source.together = newFact(keyIsThere);
    }
  }

  if (CREATES.test(name) && !match?.options.has('XX')) flow.store.prove(keys.map(existence));
  if (SETS_MEMBERS.test(name) && !match?.options.has('XX')) flow.store.prove(members.map(membership));
  if (DELETES.test(name)) flow.store.apply(keys.map((word) => [existence(word), NO] as const));
  if (name === 'ltrim') flow.store.prove([bounded]);
  return value;
}
