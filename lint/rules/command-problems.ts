import type { CommandUse } from '../../analysis/uses';
import { cached } from '../../core/cached';
import { optionAvailability } from '../../core/catalog/availability';
import { type ArgumentProblem, findArgumentProblem } from '../../core/catalog/check-arguments';
import type { Dialect } from '../../core/dialect/dialect';

/** The option that only Valkey has, if Redis's syntax stops fitting at one. */
export function valkeyOption({ command, words, match }: CommandUse): number | undefined {
  const at = match?.mismatch?.kind === 'unexpected' ? match.mismatch.at : undefined;
  const keyword = at === undefined ? undefined : words[at].text?.toUpperCase();
  return command && keyword && optionAvailability(command.name, keyword).valkey ? at : undefined;
}

/** Calls with the same words share one match. */
const problems = new WeakMap<object, { problem?: ArgumentProblem }>();

/** What the target refuses in a command's arguments, where that is no matter of versions. */
export function argumentProblem(use: CommandUse, target?: Dialect): ArgumentProblem | undefined {
  const { command, words, match } = use;
  if (!command || !match || command.forbiddenInScripts || valkeyOption(use) !== undefined) return undefined;
  if (target?.bitcountWithoutEnd && command.name === 'bitcount' && words.length === 3) return undefined;
  return cached(problems, match, () => {
    const texts = words.map(({ text }) => text);
    return { problem: findArgumentProblem(command, texts, match) };
  }).problem;
}
