import type { Bytes } from '../bytes';
import { blockStep, codeTokens, isVariable, type Token } from '../script/tokens';

const API_MEMBER =
  /^(?:p?call|error_reply|status_reply|sha1hex|log|setresp|set_repl|replicate_commands|register_function|acl_check_cmd|breakpoint|debug|(?:LOG|REPL)_[A-Z]+|(?:REDIS|VALKEY)_VERSION(?:_NUM)?|SERVER_NAME)$/;

/** Rules out nearly all other files at the cost of one search. */
export function mentionsRedis(text: string): boolean {
  return /\b(?:KEYS|ARGV)\b|\b(?:redis|server)\s*\./.test(text);
}

/** Whether Lua code starts with `#!lua`, or uses the global `KEYS` or `ARGV` or the API of `redis` or `server`. */
export function isRedisLua(bytes: Bytes): boolean {
  if (/^#!lua\b/i.test(bytes)) return true;
  if (!mentionsRedis(bytes)) return false;
  // Most scripts show it at their first index or field, which spares reading the rest.
  let previous = '';
  const opening = codeTokens(bytes, ({ text }) => {
    const isUse = previous === '.' || previous === '[';
    previous = text;
    return isUse && text !== 'KEYS' && text !== 'ARGV';
  });
  return usesRedisGlobals(opening) || usesRedisGlobals(codeTokens(bytes));
}

export function usesRedisGlobals(code: Token[]): boolean {
  /** The block depth at which each name became a local. */
  const locals = new Map<string, number>();
  let depth = 0;
  const declare = (from: number, level: number): number => {
    let at = from;
    for (; code[at]?.kind === 'name'; at += 2) {
      const { text } = code[at];
      // `local redis = redis` only makes the global quicker.
      const isAlias = code[at + 1]?.text === '=' && code[at + 2]?.text === text;
      if (/^(?:KEYS|ARGV|redis|server)$/.test(text) && !isAlias && !locals.has(text)) locals.set(text, level);
      if (code[at + 1]?.text !== ',') break;
    }
    return at;
  };
  for (let index = 0; index < code.length; index++) {
    const { text } = code[index];
    depth += blockStep(code[index]);
    if (text === 'end' || text === 'until') {
      for (const [name, level] of locals) if (level > depth) locals.delete(name);
    } else if (text === 'local' && code[index + 1]?.text !== 'function') {
      index = declare(index + 1, depth);
    } else if (text === 'for') {
      index = declare(index + 1, depth + 1);
    } else if (text === 'function') {
      while (index < code.length && code[index].text !== '(') index++;
      index = declare(index + 1, depth);
    } else if (isVariable(code, index) && !locals.has(text)) {
      const isAssigned = code[index + 1]?.text === '=';
      // A program that makes its own global of that name, or a field of a table, is not using ours.
      if (isAssigned && /^(?:KEYS|ARGV|redis|server)$/.test(text)) {
        if (!/^[{,]$/.test(code[index - 1]?.text)) locals.set(text, -1);
      } else if (text === 'KEYS' || text === 'ARGV') {
        return true;
      } else if ((text === 'redis' || text === 'server') && code[index + 1]?.text === '.') {
        // Many programs have a `server` with a `log` of its own. Ours takes a level first.
        const member = code[index + 2]?.text;
        const hasLevel = code[index + 4]?.kind !== 'string' && code[index + 5]?.text === ',';
        if (API_MEMBER.test(member) && (text === 'redis' || hasLevel || !/^(?:log|debug)$/.test(member))) return true;
      }
    }
  }
  return false;
}
