import type { Chunk, Expression, FunctionDeclaration, Identifier, Node, Statement } from 'luaparse';
import { TOO_DEEP } from '../../core/lua/parse';
import type { SyntaxProblem } from '../../core/lua/syntax-errors';
import { callArguments, childrenOf, isCall, type Span } from '../../core/lua/syntax-tree';

/** Lua 5.1's own limits, past which Redis refuses to compile a script. */
const MAX_LEVELS = 200;
const MAX_LOCALS = 200;
const MAX_UPVALUES = 60;
const MAX_REGISTERS = 250;
/** Lua reads `a + b + ...` and `a.b.c...` in a loop, but they make a deep tree, and our walks recurse. */
const MAX_TREE_DEPTH = 600;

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
}

export interface GlobalReference {
  node: Identifier;
  owner: FunctionNode;
  /** The statement that assigns it, if this is a write. */
  assignment?: Statement;
}

export interface Bindings {
  variables: Variable[];
  /** For each declaration and use of a local. */
  variableOf: Map<Identifier, Variable>;
  globals: GlobalReference[];
  /** Each function's parameters, `self` included, and the outer variables that it uses. */
  functions: Map<FunctionNode, { parameters: Variable[]; upvalues: Set<Variable> }>;
  /** Every `name` in an assignment to `something.name`. */
  assignedFields: Set<string>;
  /** The first limit that the script passes. */
  problem?: SyntaxProblem;
}

/** Resolves each name to its variable. */
export function bind(chunk: Chunk): Bindings {
  const bindings: Bindings = {
    variables: [],
    variableOf: new Map(),
    globals: [],
    functions: new Map([[chunk, { parameters: [], upvalues: new Set() }]]),
    assignedFields: new Set(),
  };
  const byName = new Map<string, Variable[]>();
  const inScope: Variable[] = [];
  const frames: { node: FunctionNode; locals: number }[] = [{ node: chunk, locals: 0 }];
  let frame = frames[0];
  let scopeEnd = Number.POSITIVE_INFINITY;
  let depth = 0;

  function refuse(node: Node, message: string): void {
    bindings.problem ??= { span: [node.range[0], node.range[0] + 1], message };
  }

  function declare(name: Identifier | string, kind: Variable['kind'], statement: Node, from: number): Variable {
    const declaration = typeof name === 'string' ? undefined : name;
    const variable: Variable = {
      name: typeof name === 'string' ? name : name.name,
      kind,
      declaration,
      statement,
      owner: frame.node,
      scope: [from, scopeEnd],
      reads: [],
      writes: [],
      shared: false,
    };
    bindings.variables.push(variable);
    if (declaration) bindings.variableOf.set(declaration, variable);
    inScope.push(variable);
    if (!byName.get(variable.name)?.push(variable)) byName.set(variable.name, [variable]);
    if (++frame.locals > MAX_LOCALS) {
      refuse(declaration ?? statement, `Lua allows ${MAX_LOCALS} locals in one function. Keep some in a table.`);
    }
    return variable;
  }

  function use(node: Identifier, assignment?: Statement): void {
    const variable = byName.get(node.name)?.at(-1);
    if (!variable) {
      bindings.globals.push({ node, owner: frame.node, assignment });
      return;
    }
    bindings.variableOf.set(node, variable);
    (assignment ? variable.writes : variable.reads).push(node);
    if (assignment && variable.owner !== frame.node) variable.shared = true;
    for (let at = frames.length - 1; frames[at].node !== variable.owner; at--) {
      const size = bindings.functions.get(frames[at].node)?.upvalues.add(variable).size ?? 0;
      if (size > MAX_UPVALUES)
        refuse(node, `Lua lets a function use ${MAX_UPVALUES} outer locals. Keep some in a table.`);
    }
  }

  function scoped(end: number, inside: () => void): void {
    const outer = { count: inScope.length, locals: frame.locals, scopeEnd };
    scopeEnd = end;
    inside();
    while (inScope.length > outer.count) byName.get((inScope.pop() as Variable).name)?.pop();
    frame.locals = outer.locals;
    scopeEnd = outer.scopeEnd;
  }

  function visitAll(nodes: Node[], level: number): void {
    for (const node of nodes) visit(node, level);
  }

  function assign(target: Expression, statement: Statement, level: number): void {
    if (target.type === 'MemberExpression') bindings.assignedFields.add(target.identifier.name);
    if (target.type === 'IndexExpression' && target.index.type === 'StringLiteral') {
      bindings.assignedFields.add(target.index.value);
    }
    if (target.type === 'Identifier') use(target, statement);
    else visit(target, level);
  }

  function visitFunction(node: FunctionDeclaration, level: number): void {
    const { identifier, range } = node;
    if (node.isLocal && identifier?.type === 'Identifier') declare(identifier, 'function', node, range[0]);
    else if (identifier) assign(identifier, node, level);
    const parameters: Variable[] = [];
    bindings.functions.set(node, { parameters, upvalues: new Set() });
    frame = { node, locals: 0 };
    frames.push(frame);
    scoped(range[1], () => {
      const isMethod = identifier?.type === 'MemberExpression' && identifier.indexer === ':';
      if (isMethod) parameters.push(declare('self', 'parameter', node, range[0]));
      for (const parameter of node.parameters) {
        if (parameter.type === 'Identifier') parameters.push(declare(parameter, 'parameter', node, parameter.range[0]));
        else declare('arg', 'parameter', node, parameter.range[1]);
      }
      visitAll(node.body, level + 1);
    });
    frames.pop();
    frame = frames[frames.length - 1];
  }

  function visitLoop(node: Statement & { body: Statement[] }, names: Identifier[], head: Node[], level: number): void {
    visitAll(head, level + 1);
    scoped(node.range[1], () => {
      // A `for` keeps three locals of its own.
      frame.locals += 3;
      for (const name of names) declare(name, 'loop', node, head[head.length - 1].range[1]);
      visitAll(node.body, level + 1);
    });
  }

  /** `level` counts as Lua's parser does: one for each block, and one for each operand that it recurses into. */
  function visit(node: Node, level: number): void {
    depth++;
    // A block counts even when it is empty.
    if (level + ('body' in node ? 1 : 0) > MAX_LEVELS) refuse(node, TOO_DEEP);
    else if (node.type === 'Identifier') use(node);
    else if (depth <= MAX_TREE_DEPTH) visitParts(node, level);
    else refuse(node, `This expression chains more than ${MAX_TREE_DEPTH} operations, too many to check. Split it.`);
    depth--;
  }

  function visitParts(node: Node, level: number): void {
    switch (node.type) {
      case 'LocalStatement':
        visitAll(node.init, level + 1);
        for (const name of node.variables) declare(name, 'local', node, node.range[1]);
        break;
      case 'AssignmentStatement':
        visitAll(node.init, level + 1);
        for (const target of node.variables) assign(target, node, level);
        break;
      case 'FunctionDeclaration':
        visitFunction(node, level);
        break;
      case 'ForNumericStatement':
        visitLoop(node, [node.variable], [node.start, node.end, ...(node.step ? [node.step] : [])], level);
        break;
      case 'ForGenericStatement':
        visitLoop(node, node.variables, node.iterators, level);
        break;
      case 'IfStatement':
        node.clauses.forEach((clause, at) => {
          scoped(node.clauses[at + 1]?.range[0] ?? node.range[1], () => visitAll(childrenOf(clause), level + 1));
        });
        break;
      case 'DoStatement':
      case 'WhileStatement':
      case 'RepeatStatement':
        scoped(node.range[1], () => visitAll(childrenOf(node), level + 1));
        break;
      case 'BinaryExpression':
      case 'LogicalExpression':
        visit(node.left, level);
        visit(node.right, level + 1);
        break;
      case 'MemberExpression':
        visit(node.base, level);
        break;
      case 'IndexExpression':
        visit(node.base, level);
        visit(node.index, level + 1);
        break;
      case 'TableKeyString':
        visit(node.value, level + 1);
        break;
      case 'CallStatement':
      case 'TableConstructorExpression':
        visitAll(childrenOf(node), level);
        break;
      default:
        if (!isCall(node)) {
          visitAll(childrenOf(node), level + 1);
          break;
        }
        if (frame.locals + callArguments(node).length + 1 >= MAX_REGISTERS) {
          refuse(node, 'This call has more arguments than Lua can compile. Put them in a table, and `unpack` it.');
        }
        visit(node.base, level);
        visitAll(callArguments(node), level + 1);
    }
  }

  visitAll(chunk.body, 1);
  return bindings;
}

/** The locals that can be named at an offset. */
export function variablesAt({ variables }: Bindings, offset: number): Variable[] {
  const visible = variables.filter(({ scope }) => scope[0] <= offset && offset <= scope[1]);
  return [...new Map(visible.map((variable) => [variable.name, variable])).values()];
}
