// Finds the statements that change a string or a builder in place, in a way that we do not follow.
import { cached } from '../../cached';
import { callAround, callOf, operatorOf } from './expressions';
import type { SyntaxNode } from './tree';
import { readsOf, type Write } from './variables';

const CHANGES =
  /^(?:delete|remove|insert|replace|set_?(?:length|charat)|truncate|pop|erase|prepend|append|reverse|clear|reset|resize|assign|retain|concat$|push_back)|!$/i;
/** Functions of C and C++ that write into their first argument. */
const CHANGES_ARGUMENT = /replace|cat$|cpy$|printf$|trim|append|erase/i;
const ONLY_READS = /print|log|debug|info|trace|writeline|eval|script|assert/i;
const BUILDER = /\b(?:String|strings\.|bytes\.)(?:Builder|Buffer)\b|stringstream\b/;

/** Whether nothing takes the value of a call, or of the chain that it starts. */
export function isStatement(call: SyntaxNode | undefined): boolean {
  if (!call) return false;
  const outer = callAround(call);
  if (outer && callOf(outer)?.owner === call) return isStatement(outer);
  const { parent, file } = call;
  if (parent?.type === 'expression_statement' || parent === file.root) return true;
  return parent?.role === 'block' && !(file.language.returnsLast && parent.operands.at(-1) === call);
}

function changesAt(read: SyntaxNode, isBuilder: boolean): boolean {
  const { parent, file } = read;
  // C# shortens a builder by `text.Length--`.
  if (parent?.role === 'member' && /^\.Length *(?:--|-?=[^=])/.test(file.source.text.slice(read.end, read.end + 20)))
    return true;
  const isPointer = parent?.type === 'unary_expression' || (parent?.role === 'binary' && operatorOf(parent) === '+');
  const outer = callAround(isPointer ? parent : read);
  const call = outer && callOf(outer);
  if (!call) return false;
  if (call.owner === read) return CHANGES.test(call.name) && (isBuilder || isStatement(outer));
  if (parent?.role === 'member' || !isStatement(outer)) return false;
  if (/^&mut /.test(parent?.text.slice(0, 5) ?? '')) return true;
  if (file.language.grammar === 'cpp' && CHANGES_ARGUMENT.test(call.name))
    return call.args[0].value.contains(read) && call.name !== 'printf';
  return isBuilder && !ONLY_READS.test(call.name);
}

const mutations = new WeakMap<Write, SyntaxNode[]>();

/** The uses of a variable that change its text: `text.pop()`, or a builder that is given to a function. */
export function mutationsOf(first: Write): SyntaxNode[] {
  return cached(mutations, first, () => {
    const { name, node, scope } = first;
    const isBuilder = BUILDER.test(node.text.slice(0, 100)) && !/\.tostring\(\);?$/i.test(node.text.slice(-12));
    return readsOf(node.file, name, scope).filter((read) => changesAt(read, isBuilder));
  });
}
