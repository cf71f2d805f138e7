import type { CallExpression, Expression, Node, StringCallExpression, TableCallExpression } from 'luaparse';

/** Offsets in a script's bytes: the first, and one past the last. */
export type Span = readonly [start: number, end: number];

declare module 'luaparse' {
  interface Base<TType extends string> {
    range: Span;
    /** On a call or `...` that ends a list: parentheses cut it to one value. */
    truncated?: boolean;
  }
}

export type Call = CallExpression | StringCallExpression | TableCallExpression;

export function isCall(node: Node): node is Call {
  return node.type === 'CallExpression' || node.type === 'StringCallExpression' || node.type === 'TableCallExpression';
}

export function callArguments(call: Call): Expression[] {
  if (call.type === 'CallExpression') return call.arguments;
  return [call.type === 'StringCallExpression' ? call.argument : call.arguments];
}

export function contains(outer: Span, inner: Span): boolean {
  return outer[0] <= inner[0] && inner[1] <= outer[1];
}

/** A node's children, in source order. */
export function childrenOf(node: Node): Node[] {
  switch (node.type) {
    case 'Chunk':
    case 'DoStatement':
    case 'ElseClause':
      return node.body;
    case 'IfStatement':
      return node.clauses;
    case 'IfClause':
    case 'ElseifClause':
    case 'WhileStatement':
      return [node.condition, ...node.body];
    case 'RepeatStatement':
      return [...node.body, node.condition];
    case 'ForNumericStatement':
      return [node.variable, node.start, node.end, ...(node.step ? [node.step] : []), ...node.body];
    case 'ForGenericStatement':
      return [...node.variables, ...node.iterators, ...node.body];
    case 'LocalStatement':
    case 'AssignmentStatement':
      return [...node.variables, ...node.init];
    case 'ReturnStatement':
      return node.arguments;
    case 'CallStatement':
      return [node.expression];
    case 'FunctionDeclaration':
      return [...(node.identifier ? [node.identifier] : []), ...node.parameters, ...node.body];
    case 'TableConstructorExpression':
      return node.fields;
    case 'TableKey':
    case 'TableKeyString':
      return [node.key, node.value];
    case 'TableValue':
      return [node.value];
    case 'UnaryExpression':
      return [node.argument];
    case 'BinaryExpression':
    case 'LogicalExpression':
      return [node.left, node.right];
    case 'MemberExpression':
      return [node.base, node.identifier];
    case 'IndexExpression':
      return [node.base, node.index];
    default:
      return isCall(node) ? [node.base, ...callArguments(node)] : [];
  }
}

/** A node and all that it holds, parents first. */
export function descendants(root: Node): Node[] {
  const nodes = [root];
  for (const node of nodes) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

/** The nodes around an offset, from the root inwards. A node includes the offset just past its end. */
export function pathAt(root: Node, offset: number): Node[] {
  const path: Node[] = [];
  for (let node: Node | undefined = root; node; ) {
    path.push(node);
    node = childrenOf(node).findLast(({ range }) => range[0] <= offset && offset <= range[1]);
  }
  return path;
}
