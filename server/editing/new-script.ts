import { toBytes } from '../../core/bytes';
import { isOtherProgram, isRedisLua } from '../../core/project/detect';
import { lineStartAt } from '../../core/script/lines';
import { codeTokens } from '../../core/script/tokens';

/** Enough for a few declarations. Longer code that does not mention Redis is not a new script. */
const MAX_OPENING_TOKENS = 60;

/** Whether Lua text that is not a Redis script yet may be the start of one, with the cursor at `offset`. */
export function mayBecomeScript(text: string, offset: number): boolean {
  const before = text.slice(0, offset);
  const member = /\bredis\.(\w*)$/.exec(before.slice(-40))?.[1];
  if (member !== undefined) return isRedisLua(toBytes(`${before.slice(0, offset - member.length)}call`));
  const code = codeTokens(toBytes(text));
  if (code.length > MAX_OPENING_TOKENS || isOtherProgram(code)) return false;
  const withoutLine = text.slice(0, lineStartAt(text, offset)) + text.slice(offset).replace(/^.*/, '');
  const word = /(?<![\w.:])\w+$/.exec(before.slice(-40))?.[0];
  const startsOurs = word !== undefined && ['KEYS', 'ARGV'].some((name) => name.startsWith(word));
  return startsOurs || codeTokens(toBytes(withoutLine)).length === 0;
}
