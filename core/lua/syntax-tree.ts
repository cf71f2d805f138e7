import type {
  BinaryExpression,
  CallExpression,
  Expression,
  LogicalExpression,
  Node,
  StringCallExpression,
  TableCallExpression,
} from 'luaparse';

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
  const { type } = node;
  return type === 'CallExpression' || type === 'StringCallExpression' || type === 'TableCallExpression';
}

export function callArguments(call: Call): Expression[] {
  if (call.type === 'CallExpression') return call.arguments;
  return [call.type === 'StringCallExpression' ? call.argument : call.arguments];
}

export function isComparison(operator: string): boolean {
  const first = operator[0];
  return first === '=' || first === '~' || first === '<' || first === '>';
}

/** The operations of `a + b - c` or `a and b or c`, first to last. Lua sets no limit on them, so we do not recurse. */
export function leftChain<Link extends BinaryExpression | LogicalExpression>(last: Link): Link[] {
  const links = [last];
  if (isComparison(last.operator)) return links;
  for (let link = last.left as Link; link.type === last.type && !isComparison(link.operator); link = link.left as Link)
    links.push(link);
  return links.length > 1 ? links.reverse() : links;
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
