// Tells whether a script passes through code that rewrites it on its way to Redis, such as a minifier.
import { bodyOf, callAround, callOf, parametersOf, referenceOf, unwrap } from './syntax/expressions';
import type { Resolver } from './syntax/imports';
import type { SyntaxNode } from './syntax/tree';
import { readsOf } from './syntax/variables';

const REWRITES =
  /minif|compress|compact|squish|strip|trim|[a-z]{2}dent|oneline|clean(?!up)|normali[sz]e|preprocess|replace|^(?:g?sub|split\w*|lines\w*|each_line|fields|explode|sdscat\w*)$/i;

/** Whether a value is cut by an index, or is given to a function whose name says that it rewrites text. */
function isRewrittenByName(value: SyntaxNode): boolean {
  const { parent } = value;
  if (parent?.operands[0] === value && /^\[[^\]]*(?::|\.\.)/.test(parent.text.slice(value.end - parent.start)))
    return true;
  const outer = callAround(value);
  const call = outer && callOf(outer);
  // Qt fills in a string by `text.arg(value)`.
  if (call?.name === 'arg') return call.owner === value && value.file.language.grammar === 'cpp';
  // Scala and Ruby call a method with no brackets.
  const member = parent?.role === 'member' && parent.operands[0] === value ? referenceOf(parent) : undefined;
  const name = member?.name ?? call?.name ?? '';
  // A function such as `trimQueue(script, keys)` runs the script.
  const isRunner = !member && /trim|clean|compact|replace/i.test(name) && call?.args.length !== 1;
  return REWRITES.test(name) && (!isRunner || /^(?:trim|(?:preg_|str_|regex_)?replace(?:_?all\w*)?)$/i.test(name));
}

/** Whether the function of the project that gets a value rewrites that parameter. */
function isRewrittenInFunction(value: SyntaxNode, resolver: Resolver): boolean {
  const outer = callAround(value);
  const call = outer && callOf(outer);
  const index = call?.args.findIndex((item) => item.value.contains(value)) ?? -1;
  const written = call && index >= 0 ? resolver.nearFunction(call, value.file)?.values[0] : undefined;
  const func = written && unwrap(written);
  if (func?.role !== 'function') return false;
  const name = call?.args[index].key ?? parametersOf(func)[index];
  return name !== undefined && readsOf(func.file, name, bodyOf(func)).some(isRewrittenByName);
}

export function isRewritten(value: SyntaxNode, resolver: Resolver): boolean {
  return isRewrittenByName(value) || isRewrittenInFunction(value, resolver);
}
