import { COMMANDS } from '../../core/catalog/catalog';
import { formatWord } from '../../core/quoting';
import type { Database } from '../../engine/keyspace/database';
import type { StackFrame, Variable } from '../../engine/lua/inspect';
import { isFunction, LuaTable, type LuaValue } from '../../engine/lua/runtime';
import type { Completion } from '../messages';
import { isCommand } from './evaluator';
import { isName } from './preview';

/** The longest list that is offered. */
const MAX_COMPLETIONS = 1000;

interface Completions {
  items: Completion[];
  /** How much of the text they replace. */
  length: number;
}

function matching(candidates: Iterable<Completion>, typed: string): Completions {
  const items = new Map<string, Completion>();
  const start = typed.toLowerCase();
  for (const item of candidates) {
    if (items.size === MAX_COMPLETIONS) break;
    if (item.label.toLowerCase().startsWith(start) && !items.has(item.label)) items.set(item.label, item);
  }
  return { items: [...items.values()], length: typed.length };
}

function* commandNames(): Generator<Completion> {
  for (const name of COMMANDS.keys()) yield { label: name.toUpperCase(), kind: 'keyword' };
}

function* keyNames(db: Database): Generator<Completion> {
  for (const key of db.presentKeys) yield { label: formatWord(key), kind: 'value' };
}

/** With those of its `__index` tables, as an object's methods are there. */
function* fields(value: LuaValue): Generator<Completion> {
  const seen = new Set<LuaValue>();
  for (let table = value; table instanceof LuaTable && !seen.has(table); table = table.metatable?.get('__index')) {
    seen.add(table);
    for (const [key, item] of table.entries()) {
      if (isName(key) && !key.startsWith('__')) yield { label: key, kind: isFunction(item) ? 'function' : 'field' };
    }
  }
}

/** Where no script is paused. */
export function completeCommand(text: string): Completions {
  return matching(/^\s*\w*$/.test(text) ? commandNames() : [], text.trim());
}

/** What may follow `text` in a frame. It only reads tables, and so runs nothing. */
export function complete(text: string, frame: StackFrame, consoleVariables: Variable[], db: Database): Completions {
  const variables = [...frame.locals(), ...frame.upvalues(), ...consoleVariables];
  const [, quotedName] = /call\s*\(\s*['"](\w*)$/.exec(text) ?? [];
  if (quotedName !== undefined) return matching(commandNames(), quotedName);
  const [, command, word] = /^\s*(\w+)\s+(?:[^\s=]+\s+)*(\S*)$/.exec(text) ?? [];
  if (command && isCommand([command]) && !variables.some(({ name }) => name === command)) {
    return matching(keyNames(db), word);
  }
  const [, path, typed] = /((?:[A-Za-z_]\w*(?:\[\d+\])*[.:])*)(\w*)$/.exec(text.slice(-200)) as RegExpExecArray;
  const [root, ...steps] = path.match(/\w+/g) ?? [];
  if (root === undefined) {
    const names = variables.map(({ name }): Completion => ({ label: name, kind: 'variable' }));
    return matching([...names, ...fields(frame.globals), ...(typed === text.trim() ? commandNames() : [])], typed);
  }
  const variable = variables.find(({ name }) => name === root);
  let value = variable ? variable.slot.value : frame.globals.get(root);
  for (const step of steps)
    value = value instanceof LuaTable ? value.get(/^\d/.test(step) ? Number(step) : step) : undefined;
  return matching(fields(typeof value === 'string' ? frame.globals.get('string') : value), typed);
}
