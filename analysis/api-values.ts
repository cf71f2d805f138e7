import type { Expression } from 'luaparse';
import { API, type ApiEntry } from '../core/lua/api';
import { type Flow, isRecording } from './flow';
import { FALSE, FUNCTION, NIL, NUMBER, newFunction, ofKinds, STRING, TABLE, TRUE, UNKNOWN, type Value } from './value';
import { numberFacts } from './value-facts';

const TYPE_KINDS: Record<string, number | undefined> = {
  string: STRING,
  number: NUMBER,
  integer: NUMBER,
  boolean: TRUE | FALSE,
  table: TABLE,
  function: FUNCTION,
};
const WITH_FRACTION = /^math\.(a?(sin|cos|tan)h?|atan2|deg|rad|exp|log(10)?|sqrt|pi)$|^os\.clock$/;

/** A value of a type in the API's signatures. */
export function typedValue(type: string, api: string, node: Expression): Value {
  const isOptional = type.endsWith('?');
  const kind = TYPE_KINDS[isOptional ? type.slice(0, -1) : type];
  if (!kind) return UNKNOWN;
  const value = ofKinds(isOptional ? kind | NIL : kind, kind === STRING ? { kind: 'computed', node } : undefined);
  if (kind === NUMBER && WITH_FRACTION.test(api)) value.number = numberFacts({ fraction: true });
  return value;
}

/** What has been read so far, by library and then by name. A function or library is one value wherever it is read. */
const members = new Map<string, Map<string, { entry: ApiEntry; value?: Value }>>();

function findMember(library: string, name: string): { entry: ApiEntry; value?: Value } | undefined {
  const known = members.get(library)?.get(name);
  if (known) return known;
  const entry = API.get(library ? `${library}.${name}` : name);
  if (!entry) return undefined;
  // Some servers lack it, so a test of it can go either way.
  const kinds = (entry.kind === 'function' ? FUNCTION : TABLE) | (library && entry.since ? NIL : 0);
  const api = library === 'server' ? `redis.${name}` : entry.name;
  const member = { entry, value: entry.kind === 'value' && api !== '_G' ? undefined : newFunction({ api }, kinds) };
  members.set(library, (members.get(library) ?? new Map()).set(name, member));
  return member;
}

/** Reads a library's member or, where `library` is empty, a global. */
export function readApi(flow: Flow, node: Expression, library: string, name: string): Value {
  const member = findMember(library, name);
  if (isRecording(flow) && (member || library))
    flow.uses.api.push({ node, name: member?.entry.name ?? `${library}.${name}`, phase: flow.phase });
  if (!member) return UNKNOWN;
  return member.value ?? typedValue(member.entry.type, member.entry.name, node);
}
