import type { Bytes } from '../bytes';
import { blockStep, codeTokens, isVariable, stringContent, type Token } from '../script/tokens';

const API_MEMBER =
  /^(?:p?call|error_reply|status_reply|sha1hex|log|setresp|set_repl|replicate_commands|register_function|acl_check_cmd|breakpoint|debug|(?:LOG|REPL)_[A-Z]+|(?:REDIS|VALKEY)_VERSION(?:_NUM)?|SERVER_NAME)$/;

/** Rules out nearly all other files at the cost of one search. */
export function mentionsRedis(text: string): boolean {
  return /\b(?:KEYS|ARGV|redis)\b|\bserver\s*[.[]/.test(text);
}

/**
 * Whether Lua code starts with `#!lua`, uses the API of `redis` or `server`, or uses the global `KEYS` or `ARGV` as a
 * script does. Games have a `KEYS` too, which another of their files may define.
 */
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
  const definesKeys = /(?:^|\b_G\.)[ \t]*KEYS[ \t]*=(?!=)/m.test(bytes);
  const isSure = (use: Use): boolean => use === 'api' || (use === 'numbered' && !definesKeys);
  if (findUse(opening, isSure)) return true;
  const code = codeTokens(bytes);
  const mayBeList = !definesKeys && !isOtherProgram(code);
  return findUse(code, (use) => isSure(use) || (use === 'list' && mayBeList));
}

/** How code uses one of Redis's globals: `redis.call`, `KEYS[1]`, `#KEYS`, or `KEYS[name]`. */
type Use = 'api' | 'numbered' | 'list' | 'map';

/** A script can load no module, and can define no global function. */
export function isOtherProgram(code: Token[]): boolean {
  return code.some(({ text }, at) =>
    text === 'function'
      ? code[at + 1]?.kind === 'name' && code[at - 1]?.text !== 'local'
      : /^(?:require|dofile|love)$/.test(text) && isVariable(code, at),
  );
}

function useOfInputs(code: Token[], index: number): Use {
  const isIndexed = code[index + 1]?.text === '[';
  if (isIndexed && code[index + 2]?.kind === 'number') return 'numbered';
  return code[index].text === 'KEYS' && (isIndexed || code[index - 2]?.text === 'pairs') ? 'map' : 'list';
}

const OUR_GLOBAL = /^(?:KEYS|ARGV|redis|server)$/;

/** Whether a member of Redis's API is taken from the name at `index`. */
function takesApiMember(code: Token[], index: number): boolean {
  const [{ text }, access, key, , first, after] = code.slice(index, index + 6);
  const member = access?.text === '.' ? key?.text : access?.text === '[' ? stringContent(key) : undefined;
  // Many programs have a `server` with a `log` of its own. Ours takes a level first.
  const isOwnLog = text === 'server' && /^(?:log|debug)$/.test(member ?? '');
  return API_MEMBER.test(member ?? '') && (!isOwnLog || (first?.kind !== 'string' && after?.text === ','));
}

export function usesRedisGlobals(code: Token[]): boolean {
  return findUse(code, () => true);
}

/** Whether the code has a use that `counts`. */
function findUse(code: Token[], counts: (use: Use) => boolean): boolean {
  /** The block depth at which each name became a local. */
  const locals = new Map<string, number>();
  const apiNames = new Set(['redis', 'server']);
  let depth = 0;
  const declare = (from: number, level: number): number => {
    let last = from;
    while (code[last + 1]?.text === ',') last += 2;
    for (let at = from; at <= last && code[at]?.kind === 'name'; at += 2) {
      const { text } = code[at];
      const valueAt = code[last + 1]?.text === '=' ? last + 2 + at - from : -1;
      const value = code[valueAt]?.text;
      // `local redis = redis` only makes the global quicker.
      if (OUR_GLOBAL.test(text) && value !== text && !locals.has(text)) locals.set(text, level);
      if (value === 'redis' && !locals.has(value) && !/^[.:[(]$/.test(code[valueAt + 1]?.text)) apiNames.add(text);
    }
    return last;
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
      const next = code[index + 1]?.text;
      // A program that makes its own global of that name, or a field of a table, is not using ours.
      if (next === '=' && OUR_GLOBAL.test(text)) {
        if (!/^[{,]$/.test(code[index - 1]?.text)) locals.set(text, -1);
      } else if (text === 'KEYS' || text === 'ARGV') {
        // Ours are lists, where a game has `KEYS.LEFT`.
        if (next !== '.' && next !== '(' && counts(useOfInputs(code, index))) return true;
      } else if (apiNames.has(text) && takesApiMember(code, index) && counts('api')) {
        return true;
      }
    }
  }
  return false;
}
