// The string functions that take a pattern.
import { type Bytes, detach } from '../../../core/bytes';
import { argumentError, checkString, optionalInt, optionalInteger } from '../arguments';
import { libraryError } from '../errors';
import { asString } from '../numbers';
import { findText, StringBuilder } from '../strings';
import { LuaTable } from '../table';
import { isFunction, isTruthy, type LuaValue, type NativeFunction, nils, type Results, typeName } from '../values';
import { call } from '../vm/calls';
import { index } from '../vm/indexing';
import { running, spendOnBytes } from '../vm/running';
import { Matcher } from './matcher';

const SPECIALS = new Uint8Array(256);
for (const special of '$%(*+-.?[^') SPECIALS[special.charCodeAt(0)] = 1;

/** As in C, a zero byte ends the search. */
function hasSpecials(pattern: Bytes): boolean {
  spendOnBytes(pattern.length);
  for (let at = 0; at < pattern.length && pattern.charCodeAt(at) !== 0; at++)
    if (SPECIALS[pattern.charCodeAt(at)]) return true;
  return false;
}

/** A negative position counts from the end, and one before the start is 0. */
export function resolvePosition(position: number, text: Bytes): number {
  return position < 0 ? Math.max(position + text.length + 1, 0) : position;
}

function startOffset(args: LuaValue[], text: Bytes): number {
  return Math.min(Math.max(resolvePosition(optionalInteger(args, 2, 1), text) - 1, 0), text.length);
}

export function find(args: LuaValue[]): Results {
  const text = checkString(args, 0);
  const pattern = checkString(args, 1);
  const from = startOffset(args, text);
  if (isTruthy(args[3]) || !hasSpecials(pattern)) {
    const start = findText(text, pattern, from);
    return start < 0 ? undefined : [start + 1, start + pattern.length];
  }
  const matcher = new Matcher(text, pattern, true);
  if (!matcher.search(from)) return undefined;
  const results = nils(2 + matcher.captureCount);
  results[0] = matcher.start + 1;
  results[1] = matcher.end;
  for (let at = 2; at < results.length; at++) results[at] = matcher.capture(at - 2);
  return results;
}

export function match(args: LuaValue[]): Results {
  const matcher = new Matcher(checkString(args, 0), checkString(args, 1), true);
  return matcher.search(startOffset(args, matcher.text)) ? matcher.captures() : undefined;
}

/** After an empty match, the search goes on one character later. */
function nextOffset({ start, end }: Matcher): number {
  return end === start ? end + 1 : end;
}

export function gmatch(args: LuaValue[]): NativeFunction {
  const matcher = new Matcher(checkString(args, 0), checkString(args, 1), false);
  let from = 0;
  running.undoLog?.made(matcher);
  return (): Results => {
    running.undoLog?.beforeAdvance(matcher);
    if (!matcher.search(from)) return [];
    from = nextOffset(matcher);
    return matcher.captures();
  };
}

export function gsub(args: LuaValue[]): Results {
  const text = checkString(args, 0);
  const matcher = new Matcher(text, checkString(args, 1), true);
  const limit = optionalInt(args, 3, text.length + 1);
  const replacement = asString(args[2]) ?? args[2];
  if (!(typeof replacement === 'string' || replacement instanceof LuaTable || isFunction(replacement))) {
    throw argumentError(2, 'string/function/table expected');
  }
  const result = new StringBuilder();
  let count = 0;
  let copied = 0;
  for (let from = 0; count < limit && matcher.search(from); from = nextOffset(matcher)) {
    if (matcher.start > copied) result.add(text.slice(copied, matcher.start));
    if (typeof replacement === 'string') expand(replacement, matcher, result);
    else result.add(lookUp(replacement, matcher));
    copied = matcher.end;
    count++;
    if (matcher.isAnchored) break;
  }
  if (count === 0) return [text, 0];
  result.add(text.slice(copied));
  const replaced = result.build();
  // A short result may be no more than parts of the text.
  return [text.length > 2 * replaced.length ? detach(replaced) : replaced, count];
}

/** `%0` to `%9` are captures. `%` before anything else drops out, and at the very end gives a zero byte. */
function expand(template: Bytes, matcher: Matcher, result: StringBuilder): void {
  let at = 0;
  for (let mark = template.indexOf('%'); mark >= 0; mark = template.indexOf('%', at)) {
    const letter = template[mark + 1] ?? '\0';
    if (mark > at) result.add(template.slice(at, mark));
    if (letter === '0') result.add(matcher.matched);
    else result.add(letter > '0' && letter <= '9' ? `${matcher.capture(Number(letter) - 1)}` : letter);
    at = mark + 2;
  }
  if (at < template.length) result.add(template.slice(at));
  spendOnBytes(template.length + 64);
}

function lookUp(source: LuaValue, matcher: Matcher): Bytes {
  const value = source instanceof LuaTable ? index(source, matcher.capture(0)) : call(source, matcher.captures())[0];
  const text = isTruthy(value) ? asString(value) : matcher.matched;
  if (text === undefined) throw libraryError(`invalid replacement value (a ${typeName(value)})`);
  return text;
}
