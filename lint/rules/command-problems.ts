import type { CommandUse } from '../../analysis/uses';
import { cached } from '../../core/cached';
import { optionAvailability } from '../../core/catalog/availability';
import { type ArgumentProblem, findArgumentProblem } from '../../core/catalog/check-arguments';

/** The option that only Valkey has, if Redis's syntax stops fitting at one. */
export function valkeyOption({ command, words, match }: CommandUse): number | undefined {
  const at = match?.mismatch?.kind === 'unexpected' ? match.mismatch.at : undefined;
  const keyword = at === undefined ? undefined : words[at].text?.toUpperCase();
  return command && keyword && optionAvailability(command.name, keyword).valkey ? at : undefined;
}

/** Calls with the same words share one match. */
const problems = new WeakMap<object, { problem?: ArgumentProblem }>();

/** What every server refuses in a command's arguments. */
export function argumentProblem(use: CommandUse): ArgumentProblem | undefined {
  const { command, words, match } = use;
  if (!command || !match || command.forbiddenInScripts || valkeyOption(use) !== undefined) return undefined;
  return cached(problems, match, () => {
    const texts = words.map(({ text }) => text);
    return { problem: findArgumentProblem(command, texts, match) };
  }).problem;
}
