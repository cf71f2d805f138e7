import { ast, type Node, tokenTypes } from 'luaparse';

declare module 'luaparse' {
  /** The functions that make nodes, which luaparse lets a program replace. */
  export const ast: Record<string, (...parts: never[]) => object>;
  export const tokenTypes: Record<string, number>;
}

const LITERAL_TYPES = Object.fromEntries(Object.entries(tokenTypes).map(([name, token]) => [token, name]));

/**
 * Has luaparse make its commonest nodes in less memory. V8 keeps a field that is added later in a store of its own,
 * and room for 17 items in a list that was pushed to, so the fields are there from the start and the lists are copied.
 */
export function useCompactNodes(): void {
  const range = undefined;
  Object.assign(ast, {
    identifier: (name: string) => ({ type: 'Identifier', name, range, binding: undefined }),
    literal: (token: number, value: unknown, raw: string) => ({
      type: LITERAL_TYPES[token],
      value,
      raw,
      range,
      known: undefined,
    }),
    unaryExpression: (operator: string, argument: Node) => ({ type: 'UnaryExpression', operator, argument, range }),
    returnStatement: (list: Node[]) => ({ type: 'ReturnStatement', arguments: list.slice(), range }),
    binaryExpression: (operator: string, left: Node, right: Node) => ({
      type: operator === 'and' || operator === 'or' ? 'LogicalExpression' : 'BinaryExpression',
      operator,
      left,
      right,
      range,
    }),
    callStatement: (expression: Node) => ({ type: 'CallStatement', expression, range }),
    memberExpression: (base: Node, indexer: string, identifier: Node) => ({
      type: 'MemberExpression',
      indexer,
      identifier,
      base,
      range,
    }),
    indexExpression: (base: Node, index: Node) => ({ type: 'IndexExpression', base, index, range }),
    callExpression: (base: Node, list: Node[]) => ({ type: 'CallExpression', base, arguments: list.slice(), range }),
    localStatement: (variables: Node[], init: Node[]) => ({
      type: 'LocalStatement',
      variables: variables.slice(),
      init: init.slice(),
      range,
    }),
    assignmentStatement: (variables: Node[], init: Node[]) => ({
      type: 'AssignmentStatement',
      variables: variables.slice(),
      init: init.slice(),
      range,
    }),
    ifStatement: (clauses: Node[]) => ({ type: 'IfStatement', clauses: clauses.slice(), range }),
    ifClause: (condition: Node, body: Node[]) => ({ type: 'IfClause', condition, body: body.slice(), range }),
  });
}
