import { blockStep, codeTokens, isVariable } from '../../core/script/tokens';

interface Mention {
  /** A variable's name, or an input such as `KEYS[1]`. */
  name: string;
  offset: number;
}

/**
 * The variables that Lua text mentions, from the start of a function to where it has stopped. Functions that end
 * within the text are left out, as a name may mean another variable there.
 */
export function mentionsIn(text: string): Mention[] {
  // In a chain of strings joined by `+`, the double quotes are the host language's, and the Lua is between them.
  const isChain = /"\s*\+\s*$|^\s*\+\s*"/m.test(text);
  const tokens = codeTokens(isChain ? text.replaceAll('"', ' ') : text);
  const mentions: Mention[] = [];
  /** For each open block, how many mentions came before it, if it is a function. */
  const blocks: (number | undefined)[] = [];
  for (const [at, token] of tokens.entries()) {
    const step = blockStep(token);
    if (step > 0) blocks.push(token.text === 'function' ? mentions.length : undefined);
    else if (step < 0) mentions.length = blocks.pop() ?? mentions.length;
    else if (isVariable(tokens, at)) {
      const input = /^(KEYS|ARGV)\[\d+\]/.exec(
        tokens
          .slice(at, at + 4)
          .map((part) => part.text)
          .join(''),
      );
      mentions.push({ name: input?.[0] ?? token.text, offset: token.start });
    }
  }
  return mentions;
}
