import type { Chunk, FunctionDeclaration, Identifier, Node, Statement } from 'luaparse';
import type { SyntaxProblem } from '../core/lua/syntax-errors';
import type { Span } from '../core/lua/syntax-tree';
import type { Cell } from './value';

declare module 'luaparse' {
  interface Identifier {
    /** On each declaration and use of a local. */
    binding?: Variable;
  }
}

export type FunctionNode = FunctionDeclaration | Chunk;

export interface Variable {
  name: string;
  kind: 'local' | 'function' | 'parameter' | 'loop';
  /** None for the implicit `self` and `arg`. */
  declaration?: Identifier;
  /** The statement or function that declares it. */
  statement: Node;
  owner: FunctionNode;
  /** Where the name means this variable, unless another shadows it. */
  scope: Span;
  reads: Identifier[];
  /** Assignments after the declaration. */
  writes: Identifier[];
  /** An inner function assigns it. */
  shared: boolean;
  /** What it holds as the flow is followed. */
  cell: Cell;
}

export interface GlobalReference {
  node: Identifier;
  owner: FunctionNode;
  /** The statement that assigns it, if this is a write. */
  assignment?: Statement;
}

export interface FunctionScope {
  /** With `self`, in a method. */
  parameters: Variable[];
  /** The outer variables that it uses. */
  upvalues: Variable[];
}

export interface Bindings {
  variables: Variable[];
  globals: GlobalReference[];
  functions: Map<FunctionNode, FunctionScope>;
  /** Every `name` in an assignment to `something.name`. */
  assignedFields: Set<string>;
  /** The first limit that the script passes. */
  problem?: SyntaxProblem;
}

/** The locals that can be named at an offset. */
export function variablesAt({ variables }: Bindings, offset: number): Variable[] {
  const visible = variables.filter(({ scope }) => scope[0] <= offset && offset <= scope[1]);
  return [...new Map(visible.map((variable) => [variable.name, variable])).values()];
}
