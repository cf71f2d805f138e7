import type { Node } from 'luaparse';
import { COMMANDS } from '../../core/catalog/catalog';
import { API, apiMembers } from '../../core/lua/api';
import { probedNames } from './conditions';
import { nearest } from './nearest';
import { type Rule, type RuleContext, type RuleFix, replace } from './rule';

const NO_MODULES =
  'The libraries that Redis has, such as `cjson`, are globals already. Share code with `--- @include`.';
const NO_FILES = 'Pass data in ARGV, or keep it in a key.';
const NO_ENVIRONMENTS = 'Use locals.';
const CLOCK = "Use `redis.call('TIME')`, or pass the time in ARGV.";

/** The globals of other Luas, and what to do without each. */
export const MISSING_GLOBALS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    require: NO_MODULES,
    module: NO_MODULES,
    package: NO_MODULES,
    dofile: NO_MODULES,
    loadfile: NO_MODULES,
    io: NO_FILES,
    print: 'Use `redis.log(redis.LOG_NOTICE, ...)`, or return the value.',
    warn: 'Use `redis.log(redis.LOG_WARNING, ...)`.',
    debug: 'Use `redis.log`, or the debugger.',
    setfenv: NO_ENVIRONMENTS,
    getfenv: NO_ENVIRONMENTS,
    _ENV: NO_ENVIRONMENTS,
    newproxy: 'Use a table.',
    rawlen: 'Use `#`.',
    bit32: 'Use `bit`.',
    utf8: 'Strings are bytes: use `string.byte` and patterns.',
    jit: 'Redis runs plain Lua 5.1.',
    ffi: 'Use `struct`.',
  }),
);

const MEMBER_ADVICE = new Map(
  Object.entries({
    'os.time': CLOCK,
    'os.date': CLOCK,
    'table.unpack': 'In Lua 5.1 it is `unpack`.',
    'table.pack': "Write `{ n = select('#', ...), ... }`.",
    'table.move': 'Copy the items in a loop.',
    'math.tointeger': 'Every number is a double: use `math.floor`.',
    'math.type': 'Every number is a double.',
    'math.round': 'Write `math.floor(x + 0.5)`.',
    'math.maxinteger': 'Whole numbers are exact up to `2 ^ 53`.',
    'string.pack': 'Use `struct.pack`.',
    'string.unpack': 'Use `struct.unpack`.',
    'string.split': 'Use `string.gmatch`.',
  }),
);

export const unavailableApi: Rule = {
  id: 'unavailable-api',
  severity: 'error',
  summary: 'A function or library that the sandbox lacks.',
  check(context) {
    const { bindings, uses, report, target } = context;
    for (const { node, assignment } of bindings.globals) {
      const advice = MISSING_GLOBALS.get(node.name);
      if (advice && !assignment && !target?.oldGlobals.includes(node.name))
        report(node, `Redis has no \`${node.name}\`. ${advice}`);
    }
    const missing = uses.api.filter(({ name }) => !API.has(name));
    const probed = missing.length > 0 ? probedNames(context) : undefined;
    const written = new Set(uses.libraryWrite.map(({ node }) => context.text(node)));
    for (const { node, name } of missing)
      if (!probed?.has(name) && !written.has(name)) reportMember(context, node, name);
  },
};

function reportMember(context: RuleContext, node: Node, name: string): void {
  const [library, member] = name.split('.');
  const isCommand = /^(redis|server)$/.test(library) && COMMANDS.has(member.toLowerCase());
  const guess = nearest(
    member,
    apiMembers(library).map((entry) => entry.name.split('.')[1]),
  );
  const advice =
    MEMBER_ADVICE.get(name) ??
    (isCommand ? `Write \`redis.call('${member.toUpperCase()}', ...)\`.` : guess && `Did you mean \`${guess}\`?`);
  context.report(node, `Redis has no \`${name}\`. ${advice ?? ''}`.trim(), { fixes: [fixFor(context, node, name)] });
}

function fixFor({ bytes }: RuleContext, node: Node, name: string): RuleFix | undefined {
  const [start, end] = node.range;
  if (name === 'table.unpack') return replace(node, 'unpack', 'Use unpack', true);
  if (name !== 'os.time' || !bytes.startsWith('()', end)) return undefined;
  return replace({ range: [start, end + 2] }, "tonumber(redis.call('TIME')[1])", "Use the server's clock", true);
}
