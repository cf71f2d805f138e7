import type { Expression, Node } from 'luaparse';
import { findCommand } from '../../core/catalog/catalog';
import { parseLua } from '../../core/lua/parse';
import type { Script } from '../../core/script/script';
import { parseShebang } from '../../core/script/shebang';

/** Globals that give no way to reach a command, unlike `_G` and `loadstring`. */
const INERT_GLOBALS = new Set(
  `KEYS ARGV _VERSION assert bit cjson cmsgpack collectgarbage coroutine error gcinfo getmetatable ipairs math next os
   pairs pcall rawequal rawget rawset select setmetatable string struct table tonumber tostring type unpack
   xpcall`.split(/\s+/),
);
const API_NAMES = new Set(['redis', 'server']);
const INERT_MEMBER =
  /^(error_reply|status_reply|sha1hex|log|setresp|replicate_commands|acl_check_cmd|register_function|[A-Z_]+)$/;

/**
 * False only where the script surely changes nothing: its shebang has the server enforce that, or each way to a
 * command is a plain call, direct or through a local, that spells out a read-only one.
 */
export function mayWrite({ bytes }: Script): boolean {
  const shebang = parseShebang(bytes);
  if (shebang?.flags.includes('no-writes')) return false;
  const nodes: Node[] = [];
  const parsed = parseLua(bytes.slice(shebang?.length), { scopes: true, onNode: (node) => nodes.push(node) });
  if ('problem' in parsed) return true;
  if (parsed.chunk.globals?.some(({ name }) => !INERT_GLOBALS.has(name) && !API_NAMES.has(name))) return true;

  // Names are compared whatever their scope, which can only err towards "may write".
  const aliases = new Set<string>();
  const harmless = new Set<Node>();
  for (const node of nodes) {
    if (node.type === 'MemberExpression') {
      harmless.add(node.identifier);
      if (isApi(node.base) && node.indexer === '.') harmless.add(node.base);
    } else if (node.type === 'TableKeyString') {
      harmless.add(node.key);
    } else if (node.type === 'CallExpression') {
      if (namesRead(node.arguments)) harmless.add(node.base);
    } else if (node.type === 'LocalStatement') {
      for (const [at, variable] of node.variables.entries()) {
        if (!node.init[at] || !reachesCommands(node.init[at])) continue;
        aliases.add(variable.name);
        harmless.add(variable).add(node.init[at]);
      }
    }
  }
  const isAlias = (node: Node): boolean => node.type === 'Identifier' && aliases.has(node.name);
  return nodes.some((node) => !harmless.has(node) && (isApi(node) || isAlias(node) || reachesCommands(node)));
}

function isApi(node: Node): boolean {
  return node.type === 'Identifier' && API_NAMES.has(node.name);
}

function reachesCommands(node: Node): boolean {
  return node.type === 'MemberExpression' && isApi(node.base) && !INERT_MEMBER.test(node.identifier.name);
}

function namesRead(args: Expression[]): boolean {
  const words = args
    .slice(0, 2)
    .map((arg) => (arg.type === 'StringLiteral' && !arg.raw.includes('\\') ? arg.value : ''));
  const command = words.length > 0 ? findCommand(words) : undefined;
  return !!command && (command.flags.includes('readonly') || /^(time|ping|echo)$/.test(command.name));
}
