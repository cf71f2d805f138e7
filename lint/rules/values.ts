// What several rules ask about values.

import type { Variable } from '../../analysis/bindings';
import { identify } from '../../analysis/derivation';
import type { CommandUse, Uses } from '../../analysis/uses';
import { isUsually, type Operand, TABLE, type Value } from '../../analysis/value';
import { argumentKind } from '../../core/catalog/check-arguments';
import type { LuaReply } from '../../core/catalog/lua-reply';
import { type DocumentedInput, readHeader } from '../../core/script/header';
import type { RuleContext } from './rule';

/** How many of a value's names are looked at. */
const MAX_NAMES = 8;

/** The words of names, in lower case: `ttlMs` and `TTL_MS` both give `ttl` and `ms`. */
export function wordsOf(names: string): string[] {
  return (names.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

/** What Redis reads a word as, such as `integer`, `double` or `score-bound`. */
export function kindOfWord({ command, match }: CommandUse, at: number): string | undefined {
  const argument = match?.values[at];
  return command && argument && argumentKind(command, argument, match);
}

/** Each value that is converted to a number, calculated with, or given to a command as a number. */
export function numberUses({ operation, command }: Uses, wanted: (value: Value) => boolean = () => true): Operand[] {
  const found: Operand[] = operation.filter(
    (use) => wanted(use.value) && /^(arithmetic|tonumber|math\.|bit\.)/.test(use.operation),
  );
  for (const use of command) {
    for (let at = 0; at < use.words.length; at++) {
      const word = use.words[at];
      if (word.text === undefined && wanted(word.value) && /integer|double|time|score/.test(kindOfWord(use, at) ?? ''))
        found.push(word);
    }
  }
  return found;
}

/** Identifies the key, with the field or member if there is one, that a command reads or writes first. */
export function storedAt({ keys, roles, words }: CommandUse, member = roles?.members[0]): string | undefined {
  return member === undefined ? keys[0] : `${keys[0]} ${identify(words[member].value)}`;
}

function variablesById({ uses }: RuleContext): Map<number, Variable[]> {
  const byId = new Map<number, Variable[]>();
  for (const { variable, value } of uses.naming) {
    const variables = byId.get(value.id);
    if (!variables) byId.set(value.id, [variable]);
    else if (variables.length < MAX_NAMES && !variables.includes(variable)) variables.push(variable);
  }
  return byId;
}

/** The variables that hold this very value, in the order in which they get it. */
export function namesGivenTo({ shared }: RuleContext, { id }: Value): Variable[] {
  return shared(variablesById).get(id) ?? [];
}

export function headerOf({ script }: RuleContext): DocumentedInput[] {
  return readHeader(script);
}

/** The reply that this value is, if it is a table from a command whenever it is not nil or false. */
export function replyShape(value: Value): LuaReply | undefined {
  const { tables } = value;
  if (tables?.[0].source?.origin.kind !== 'reply' || !isUsually(value, TABLE)) return undefined;
  const { shape } = tables[0].source;
  for (let at = 1; at < tables.length; at++) {
    const { source } = tables[at];
    if (source?.origin.kind !== 'reply' || source.shape.kind !== shape.kind) return undefined;
  }
  return shape;
}

export function isStatus(value: Value): boolean {
  const shape = replyShape(value);
  return shape?.kind === 'wrapper' && shape.field === 'ok';
}

/** The command that a value comes from, for messages. */
export function commandOf({ origin, failure: { missing } }: Value, otherwise = 'The command'): string {
  return missing?.command ?? (origin?.kind === 'reply' ? origin.command : otherwise);
}
