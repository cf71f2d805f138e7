// The modules that Redis 8 ships. The servers that `generated/` is read from have none of them loaded.
import type { Bytes } from '../bytes';
import type { Argument } from './arguments';
import type { CommandFacts } from './catalog';

const word = (name: string, type: Argument['type'] = 'string'): Argument => ({ name, type });
const optional = (argument: Argument): Argument => ({ ...argument, optional: true });
const many = (argument: Argument): Argument => ({ ...argument, multiple: true });
const block = (name: string, ...parts: Argument[]): Argument => ({ name, type: 'block', arguments: parts });
const keyword = (token: string): Argument => ({ name: token.toLowerCase(), type: 'pure-token', token });
const option = (token: string): Argument => optional({ ...word(token.toLowerCase()), token });
const choice = (name: string, tokens: string, token?: string): Argument =>
  optional({ name, type: 'oneof', token, arguments: tokens.split(' ').map(keyword) });

const KEY = word('key', 'key');
const PATH = word('path');
const JSON_TEXT = word('json');
const [INDEX, START, STOP] = ['index', 'start', 'stop'].map((name) => word(name, 'integer'));
const INPUT_FORMAT = choice('format', 'STRING JSON BSON', 'FORMAT');
const WITH_ANY_PATH = [KEY, optional(PATH)];
const WITH_NUMBER = [KEY, PATH, word('number', 'double')];

/** `add` is a write that is refused when memory is full. */
type Access = 'read' | 'write' | 'add';

const JSON_TABLE: Record<string, [arity: number, access: Access, syntax: Argument[]]> = {
  arrappend: [-3, 'add', [KEY, PATH, many(JSON_TEXT)]],
  arrindex: [-4, 'read', [KEY, PATH, JSON_TEXT, optional(block('range', START, optional(STOP)))]],
  arrinsert: [-5, 'add', [KEY, PATH, INDEX, many(JSON_TEXT)]],
  arrlen: [-2, 'read', WITH_ANY_PATH],
  arrpop: [
    -2,
    'write',
    [KEY, choice('format', 'STRINGS EXPAND1 EXPAND', 'FORMAT'), optional(block('place', PATH, optional(INDEX)))],
  ],
  arrtrim: [5, 'write', [KEY, PATH, START, STOP]],
  clear: [-2, 'write', WITH_ANY_PATH],
  debug: [-2, 'read', [word('subcommand'), optional(block('value', ...WITH_ANY_PATH))]],
  del: [-2, 'write', WITH_ANY_PATH],
  forget: [-2, 'write', WITH_ANY_PATH],
  get: [
    -2,
    'read',
    [
      KEY,
      ...['INDENT', 'NEWLINE', 'SPACE'].map(option),
      choice('format', 'STRING EXPAND1 EXPAND', 'FORMAT'),
      optional(many(PATH)),
    ],
  ],
  merge: [-4, 'add', [KEY, PATH, JSON_TEXT, INPUT_FORMAT]],
  mget: [-3, 'read', [many(KEY), PATH]],
  mset: [-4, 'add', [many(block('triplet', KEY, PATH, JSON_TEXT))]],
  numincrby: [4, 'write', WITH_NUMBER],
  nummultby: [4, 'write', WITH_NUMBER],
  numpowby: [4, 'write', WITH_NUMBER],
  objkeys: [-2, 'read', WITH_ANY_PATH],
  objlen: [-2, 'read', WITH_ANY_PATH],
  resp: [-2, 'read', WITH_ANY_PATH],
  set: [
    -4,
    'add',
    [KEY, PATH, JSON_TEXT, choice('condition', 'NX XX'), choice('type', 'BF16 FP16 FP32 FP64', 'FPHA'), INPUT_FORMAT],
  ],
  strappend: [-3, 'add', [KEY, optional(PATH), JSON_TEXT]],
  strlen: [-2, 'read', WITH_ANY_PATH],
  toggle: [3, 'write', [KEY, PATH]],
  type: [-2, 'read', WITH_ANY_PATH],
};

const FLAGS = { read: ['readonly', 'module'], write: ['write', 'module'], add: ['write', 'denyoom', 'module'] };

/** As the module declares them: JSON.MGET names only its first key, and JSON.DEBUG none. */
function factsOf(name: string, arity: number, access: Access): CommandFacts {
  const [last, step] = name === 'mset' ? [-1, 3] : [0, 1];
  const hasKeys = name !== 'debug';
  return {
    arity,
    flags: FLAGS[access],
    group: 'json',
    keyRange: hasKeys ? [1, last || 1, step] : [0, 0, 0],
    keySpecs: hasKeys ? [{ flags: [access === 'read' ? 'RO' : 'RW'], index: 1, range: [last, step, 0] }] : [],
    categories: [access === 'read' ? '@read' : '@write', '@json'],
    tips: [],
  };
}

export const JSON_COMMANDS: Record<string, CommandFacts> = {};
export const JSON_ARGUMENTS: Record<string, Argument[]> = {};
for (const [name, [arity, access, syntax]] of Object.entries(JSON_TABLE)) {
  JSON_COMMANDS[`json.${name}`] = factsOf(name, arity, access);
  JSON_ARGUMENTS[`json.${name}`] = syntax;
}

/** A path that does not start with `$` finds one value, where the others find a list. */
export function isLegacyJsonPath(path: Bytes): boolean {
  return !/^\$(?:$|[.[])/.test(path);
}

/**
 * By convention, a module's commands are named `PREFIX.NAME`. The catalog has all those of the JSON module, and
 * CLOCK.ADVANCE is our listener's.
 */
export function isOtherModuleCommand(name: Bytes): boolean {
  return /^(?!json\.|clock\.advance$)\w+\.\w/i.test(name);
}
