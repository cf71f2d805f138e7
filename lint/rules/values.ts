// What several rules ask about values.

import type { Variable } from '../../analysis/bindings';
import { identify } from '../../analysis/derivation';
import type { CommandUse, Uses } from '../../analysis/uses';
import type { Operand, Value } from '../../analysis/value';
import { cached } from '../../core/cached';
import { argumentKind } from '../../core/catalog/check-arguments';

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

const namings = new WeakMap<Uses, Map<number, Set<Variable>>>();

/** The variables that hold this very value, in the order in which they get it. */
export function namesGivenTo(uses: Uses, { id }: Value): Variable[] {
  const byId = cached(namings, uses, () => {
    const variables = new Map<number, Set<Variable>>();
    for (const { variable, value } of uses.naming) cached(variables, value.id, () => new Set()).add(variable);
    return variables;
  });
  return [...(byId.get(id) ?? [])];
}
