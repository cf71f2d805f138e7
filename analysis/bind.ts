import type { Chunk, Expression, FunctionDeclaration, Identifier, Node, Statement } from 'luaparse';
import type { Bytes } from '../core/bytes';
import { TOO_DEEP } from '../core/lua/parse';
import { MAX_LOCALS, MAX_UPVALUES } from '../core/lua/syntax-errors';
import { type Call, callArguments, leftChain } from '../core/lua/syntax-tree';
import type { Bindings, FunctionNode, Variable } from './bindings';
import { newCell, UNKNOWN } from './value';

/** Lua 5.1's own limits, past which Redis refuses to compile a script. */
const MAX_LEVELS = 200;
const MAX_REGISTERS = 250;
/** Lua reads `a.b.c...` and `f()()...` in a loop, but they make a deep tree, and our walks recurse on them. */
const MAX_TREE_DEPTH = 800;

const SPACE = 0x20;
const PARENTHESIS = 0x28;

/** The parentheses that open just before an offset, and not before `floor`. They leave no node. */
function parenthesesBefore(bytes: Bytes, offset: number, floor: number): number {
  let count = 0;
  for (let at = offset - 1; at >= floor; at--) {
    const byte = bytes.charCodeAt(at);
    if (byte === PARENTHESIS) count++;
    else if (byte > SPACE) break;
  }
  return count;
}

/**
 * Resolves each name to its variable. A `level` counts as Lua's parser does: one for each block, each pair of
 * parentheses, and each operand that it recurses into.
 */
export function bind(chunk: Chunk, bytes: Bytes): Bindings {
  const bindings: Bindings = { variables: [], globals: [], functions: new Map(), assignedFields: new Set() };
  const byName = new Map<string, Variable | undefined>();
  const inScope: { name: string; shadowed?: Variable }[] = [];
  let frame = { node: chunk as FunctionNode, locals: 0, upvalues: [] as Variable[] };
  const frames = [frame];
  let scopeEnd = Number.POSITIVE_INFINITY;
  let depth = 0;

  function refuse(node: Node, message: string): void {
    bindings.problem ??= { span: [node.range[0], node.range[0] + 1], message };
  }

  function declare(name: Identifier | string, kind: Variable['kind'], statement: Node, from: number): Variable {
    const declaration = typeof name === 'string' ? undefined : name;
    // V8 is slow to make an object that has lists written inside it.
    const reads: Identifier[] = [];
    const writes: Identifier[] = [];
    const scope: Variable['scope'] = [from, scopeEnd];
    const variable: Variable = {
      name: typeof name === 'string' ? name : name.name,
      kind,
      declaration,
      statement,
      owner: frame.node,
      scope,
      reads,
      writes,
      shared: false,
      cell: newCell(UNKNOWN),
    };
    bindings.variables.push(variable);
    if (declaration) declaration.binding = variable;
    inScope.push({ name: variable.name, shadowed: byName.get(variable.name) });
    byName.set(variable.name, variable);
    if (++frame.locals > MAX_LOCALS) {
      refuse(declaration ?? statement, `Lua allows ${MAX_LOCALS} locals in one function. Keep some in a table.`);
    }
    return variable;
  }

  function use(node: Identifier, assignment?: Statement): void {
    const variable = byName.get(node.name);
    node.binding = variable;
    if (!variable) {
      bindings.globals.push({ node, owner: frame.node, assignment });
      return;
    }
    (assignment ? variable.writes : variable.reads).push(node);
    if (assignment && variable.owner !== frame.node) variable.shared = true;
    for (let at = frames.length - 1; frames[at].node !== variable.owner && !bindings.problem; at--) {
      const { upvalues } = frames[at];
      if (!upvalues.includes(variable) && upvalues.push(variable) > MAX_UPVALUES)
        refuse(node, `Lua lets a function use ${MAX_UPVALUES} outer locals. Keep some in a table.`);
    }
  }

  /** `first` declares the locals that the block starts with. */
  function visitBlock(node: Node & { body: Statement[] }, end: number, level: number, first?: () => void): void {
    if (level > MAX_LEVELS) {
      refuse(node, TOO_DEEP);
      return;
    }
    const count = inScope.length;
    const { locals } = frame;
    const outerEnd = scopeEnd;
    scopeEnd = end;
    first?.();
    const { body } = node;
    for (let at = 0; at < body.length; at++) visitStatement(body[at], level);
    if (node.type === 'RepeatStatement') visitOperand(node.condition, level - 1);
    for (let at = inScope.length - 1; at >= count; at--) byName.set(inScope[at].name, inScope[at].shadowed);
    inScope.length = count;
    frame.locals = locals;
    scopeEnd = outerEnd;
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
    frame = { node, locals: 0, upvalues: [] };
    frames.push(frame);
    bindings.functions.set(node, { parameters, upvalues: frame.upvalues });
    visitBlock(node, range[1], level + 1, () => {
      const isMethod = identifier?.type === 'MemberExpression' && identifier.indexer === ':';
      if (isMethod) parameters.push(declare('self', 'parameter', node, range[0]));
      for (const parameter of node.parameters) {
        if (parameter.type === 'Identifier') parameters.push(declare(parameter, 'parameter', node, parameter.range[0]));
        else declare('arg', 'parameter', node, parameter.range[1]);
      }
    });
    frames.pop();
    frame = frames[frames.length - 1];
  }

  function visitLoop(
    node: Statement & { body: Statement[] },
    names: Identifier[],
    head: Expression[],
    level: number,
  ): void {
    visitOperands(head, level);
    visitBlock(node, node.range[1], level + 1, () => {
      // A `for` keeps three locals of its own.
      frame.locals += 3;
      for (const name of names) declare(name, 'loop', node, head[head.length - 1].range[1]);
    });
  }

  function visitStatement(node: Statement, level: number): void {
    switch (node.type) {
      case 'LocalStatement':
        visitOperands(node.init, level);
        for (let at = 0; at < node.variables.length; at++) declare(node.variables[at], 'local', node, node.range[1]);
        break;
      case 'CallStatement':
        visit(node.expression, level);
        break;
      case 'IfStatement':
        for (let at = 0; at < node.clauses.length; at++) {
          const clause = node.clauses[at];
          if (clause.type !== 'ElseClause') visitOperand(clause.condition, level);
          visitBlock(clause, node.clauses[at + 1]?.range[0] ?? node.range[1], level + 1);
        }
        break;
      case 'AssignmentStatement':
        visitOperands(node.init, level);
        for (const target of node.variables) assign(target, node, level);
        break;
      case 'ReturnStatement':
        visitOperands(node.arguments, level);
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
      case 'WhileStatement':
      case 'DoStatement':
      case 'RepeatStatement':
        if (node.type === 'WhileStatement') visitOperand(node.condition, level);
        visitBlock(node, node.range[1], level + 1);
    }
  }

  function visitOperand(node: Expression, level: number): void {
    visit(node, level + 1 + parenthesesBefore(bytes, node.range[0], 0));
  }

  function visitOperands(nodes: Expression[], level: number): void {
    for (let at = 0; at < nodes.length; at++) visitOperand(nodes[at], level);
  }

  /** The part that an expression starts with, which Lua reads at the same level. */
  function visitFirst(node: Expression, parent: Expression, level: number): void {
    visit(node, level + parenthesesBefore(bytes, node.range[0], parent.range[0]));
  }

  function visitCall(node: Call, level: number): void {
    const nodes = callArguments(node);
    if (frame.locals + nodes.length + 1 >= MAX_REGISTERS) {
      refuse(node, 'This call has more arguments than Lua can compile. Put them in a table, and `unpack` it.');
    }
    visitFirst(node.base, node, level);
    // The call's own parenthesis is no level, and `f{...}` and `f'...'` take none.
    for (let at = 0; at < nodes.length; at++) visitOperand(nodes[at], at === 0 ? level - 1 : level);
  }

  function visit(node: Expression, level: number): void {
    depth++;
    if (level > MAX_LEVELS) refuse(node, TOO_DEEP);
    else if (node.type === 'Identifier') use(node);
    else if (depth <= MAX_TREE_DEPTH) visitParts(node, level);
    else
      refuse(
        node,
        `This chains more than ${MAX_TREE_DEPTH} calls, fields or comparisons, too many to check. Split it.`,
      );
    depth--;
  }

  function visitParts(node: Expression, level: number): void {
    switch (node.type) {
      case 'StringLiteral':
      case 'NumericLiteral':
        break;
      case 'CallExpression':
      case 'StringCallExpression':
      case 'TableCallExpression':
        visitCall(node, level);
        break;
      case 'BinaryExpression':
      case 'LogicalExpression': {
        const links = leftChain(node);
        visitFirst(links[0].left, node, level);
        for (let at = 0; at < links.length; at++) {
          const link = links[at];
          const opened = link === node ? 0 : parenthesesBefore(bytes, link.range[0], node.range[0]);
          visitOperand(link.right, level + opened);
        }
        break;
      }
      case 'MemberExpression':
      case 'IndexExpression':
        visitFirst(node.base, node, level);
        if (node.type === 'IndexExpression') visitOperand(node.index, level);
        break;
      case 'UnaryExpression':
        visitOperand(node.argument, level);
        break;
      case 'FunctionDeclaration':
        visitFunction(node, level);
        break;
      case 'TableConstructorExpression':
        for (const field of node.fields) {
          if (field.type === 'TableKey') visitOperand(field.key, level);
          visitOperand(field.value, level);
        }
    }
  }

  visitBlock(chunk, scopeEnd, 1);
  return bindings;
}
