import type { Identifier, Node } from 'luaparse';
import { descendants } from '../../core/lua/syntax-tree';
import { analyzedScript, type Cursor, identifierOf, rangeIn, tokenAt } from '../editing/analyzed-script';
import type { Occurrence } from './references';

/**
 * Where a global, or a field of a table that is reached by name, is set and used. These are never renamed: a table
 * may be passed on, encoded or returned, and then its field names mean something elsewhere.
 */
export function otherOccurrencesAt(cursor: Cursor): Occurrence[] {
  const token = tokenAt(cursor);
  const analyzed = token?.kind === 'name' ? analyzedScript(cursor.script) : undefined;
  const wanted = token && analyzed && identifierOf(analyzed, cursor.script, token);
  if (!analyzed || !wanted) return [];
  const { chunk, bindings } = analyzed.analysis;

  /** The same text for each expression that names the same thing, such as `12.limits.max`. */
  const pathOf = (node: Node | undefined): string | undefined => {
    if (node?.type === 'Identifier') return String(node.binding?.declaration?.range[0] ?? node.name);
    const base = node?.type === 'MemberExpression' ? pathOf(node.base) : undefined;
    return base && node?.type === 'MemberExpression' ? `${base}.${node.identifier.name}` : undefined;
  };
  const paths = new Map<Identifier, string | undefined>(bindings.globals.map(({ node }) => [node, node.name]));
  const assigned = new Set<Node>();
  const noteFields = (owner: string | undefined, table: Node | undefined): void => {
    for (const field of owner && table?.type === 'TableConstructorExpression' ? table.fields : []) {
      if (field.type !== 'TableKeyString') continue;
      paths.set(field.key, `${owner}.${field.key.name}`);
      assigned.add(field.key);
      noteFields(paths.get(field.key), field.value);
    }
  };
  const noteTarget = (target: Node, value?: Node): void => {
    assigned.add(target.type === 'MemberExpression' ? target.identifier : target);
    noteFields(pathOf(target), value);
  };
  for (const node of descendants(chunk)) {
    if (node.type === 'MemberExpression' && node.identifier.name === wanted.name)
      paths.set(node.identifier, pathOf(node));
    if (node.type === 'FunctionDeclaration' && node.identifier) noteTarget(node.identifier);
    if (node.type === 'LocalStatement' || node.type === 'AssignmentStatement') {
      for (const [at, target] of node.variables.entries()) noteTarget(target, node.init[at]);
    }
  }
  const path = paths.get(wanted);
  return [...paths]
    .filter(([, other]) => path !== undefined && other === path)
    .sort(([a], [b]) => a.range[0] - b.range[0])
    .map(([node]) => ({ analyzed, range: rangeIn(analyzed, node), isDeclaration: assigned.has(node) }));
}
