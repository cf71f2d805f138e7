import type { Bytes } from '../bytes';
import { blockStep, bracketStep, stringContent, type Token } from './tokens';

interface Callback {
  /** The first token of the statement that defines it. */
  statement: Token;
  parameters: string[];
  body: Token[];
}

/** A call of `redis.register_function` with a literal name. */
export interface Registration {
  name: Bytes;
  offset: number;
  /** Missing where the callback is computed. */
  callback?: Callback;
}

/** Finds both `register_function(name, callback)` and the form with a table, in tokens with no comments. */
export function findRegistrations(code: Token[]): Registration[] {
  const registrations: Registration[] = [];
  const definitions = new Map<string, { statement: Token; keyword: number }>();
  for (let index = 0; index < code.length; index++) {
    const { text } = code[index];
    if (text === 'function') {
      const assigned = code[index - 1]?.text === '=';
      const first = assigned ? index - 2 : index;
      const statement = code[code[first - 1]?.text === 'local' ? first - 1 : first];
      definitions.set(code[assigned ? index - 2 : index + 1]?.text, { statement, keyword: index });
    }
    if (text !== 'register_function' || code[index - 1]?.text !== '.' || index < 2) continue;
    const statement = code[index - 2];
    const open = code[index + 1]?.text === '(' && code[index + 2]?.text === '{' ? index + 2 : index + 1;
    const end = closing(code, open, bracketStep);
    const fields = code[open]?.text === '{' ? tableFields(code, open, end) : undefined;
    const nameAt = fields ? (fields.get('function_name') ?? -1) : open + 1;
    const callbackAt = fields ? (fields.get('callback') ?? -1) : open + 3;
    const name = stringContent(code[nameAt]);
    if (name !== undefined && code[nameAt + 1]?.text !== '..') {
      const callee = code[callbackAt]?.text;
      const definition = callee === 'function' ? { statement, keyword: callbackAt } : definitions.get(callee);
      const callback = definition && readCallback(code, definition.statement, definition.keyword);
      registrations.push({ name, offset: statement.start, callback });
    }
    index = end;
  }
  return registrations;
}

/** The index of the token that closes what opens at `open`. */
function closing(code: Token[], open: number, step: (token: Token) => number): number {
  let at = open;
  for (let depth = 0; at < code.length; at++) {
    depth += step(code[at]);
    if (depth <= 0) break;
  }
  return at;
}

/** Where the value of each named field starts. */
function tableFields(code: Token[], open: number, end: number): Map<string, number> {
  const fields = new Map<string, number>();
  for (let at = open + 1, depth = 0; at < end; at++) {
    depth += bracketStep(code[at]) + blockStep(code[at]);
    if (depth === 0 && code[at].text === '=') {
      fields.set(code[at - 1].text === ']' ? (stringContent(code[at - 2]) ?? '') : code[at - 1].text, at + 1);
    }
  }
  return fields;
}

function readCallback(code: Token[], statement: Token, keyword: number): Callback {
  const tokens = code.slice(keyword, closing(code, keyword, blockStep));
  const open = tokens.findIndex(({ text }) => text === '(');
  const close = tokens.findIndex(({ text }) => text === ')');
  const parameters = tokens.slice(open, close).filter(({ kind }) => kind === 'name');
  return { statement, parameters: parameters.map(({ text }) => text), body: tokens.slice(close + 1) };
}
