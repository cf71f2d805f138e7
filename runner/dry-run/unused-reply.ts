// A bundle of its own, as it holds the Lua parser.
import type { Node } from 'luaparse';
import type { Bytes } from '../../core/bytes';
import { parseLua } from '../../core/lua/parse';
import { LUA_LINE_END, lineStarts } from '../../core/script/lines';
import { parseShebang } from '../../core/script/shebang';

/** True only where each call on that line that could pass `words` arguments is a statement, and so drops its result. */
export function dropsReply(source: Bytes, line: number, words: number): boolean {
  const code = source.slice(parseShebang(source)?.length);
  const statements = new Set<Node>();
  const parsed = parseLua(code, { onNode: (node) => node.type === 'CallStatement' && statements.add(node.expression) });
  if ('problem' in parsed) return false;
  const starts = [...lineStarts(code, LUA_LINE_END), code.length];
  const candidates = parsed.calls.filter((call) => {
    if (call.type !== 'CallExpression' || call.range[0] >= starts[line] || call.range[1] <= starts[line - 1])
      return false;
    return call.arguments.length >= words || /Call|Vararg/.test(call.arguments.at(-1)?.type ?? '');
  });
  return candidates.length > 0 && candidates.every((call) => statements.has(call));
}
