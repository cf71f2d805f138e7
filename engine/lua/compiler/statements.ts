import type { Bytes } from '../../../core/bytes';
import { Op } from '../vm/bytecode';
import { ALL } from '../vm/calls';
import { lcode } from '../vm/fengari';
import type { Statement } from '../vm/statements';
import { parseCallOrAssignment, parseLocals } from './assignments';
import { parseExpression, parseExpressionList, parseField } from './expressions';
import { type Expression, expression, FunctionState, isOpen, Kind, NO_JUMPS } from './function-state';
import { parseFor, parseRepeat, parseWhile } from './loops';
import type { Parser } from './parser';

const BLOCK_ENDS = new Set(['else', 'elseif', 'end', 'until', '<eof>']);

/** The statements that start with a keyword, which has been consumed. One with a block ends `head` before that. */
const STATEMENTS = new Map<string, (parser: Parser, line: number, head: Statement) => void>([
  ['if', parseIf],
  ['while', (parser, line, head) => parseWhile(parser, line, head)],
  ['repeat', (parser, line, head) => parseRepeat(parser, line, head)],
  ['for', (parser, line, head) => parseFor(parser, line, head)],
  ['do', parseDo],
  ['function', parseFunction],
  [
    'local',
    (parser, _line, head) => (parser.accept('function') ? parseLocalFunction(parser, head) : parseLocals(parser)),
  ],
  ['return', parseReturn],
  ['break', (parser) => parser.fs.breakLoop()],
]);

/** In 5.1, `break` ends its block as `return` does, and a semicolon is not a statement. */
export function parseStatements(parser: Parser): void {
  const { positions } = parser.fs;
  parser.descend();
  for (let type = ''; type !== 'return' && type !== 'break' && !BLOCK_ENDS.has(parser.type); ) {
    type = parser.type;
    const { line, start } = parser.scanner;
    const statement = positions.begin(start);
    const parse = STATEMENTS.get(type);
    if (parse) {
      parser.advance();
      parse(parser, line, statement);
    } else {
      parseCallOrAssignment(parser);
    }
    if (statement.end === start) positions.end(statement);
    parser.accept(';');
    parser.fs.freereg = parser.fs.nactvar;
  }
  parser.ascend();
}

export function parseBlock(parser: Parser): void {
  parser.fs.enterBlock('plain');
  parseStatements(parser);
  parser.fs.leaveBlock();
}

/** Gives the jumps that are taken when it is false. It ends the statement's head. */
export function parseCondition(parser: Parser, head: Statement, of: 'if' | 'loop'): number {
  const { fs, scanner } = parser;
  const { start } = scanner;
  const condition = parseExpression(parser);
  const emitTest = (): void => lcode.luaK_goiftrue(fs, condition);
  if (of === 'if') fs.positions.branch(condition, true, { start, end: scanner.lastEnd }, emitTest);
  else emitTest();
  fs.positions.end(head);
  return condition.f;
}

function parseDo(parser: Parser, line: number, head: Statement): void {
  parser.fs.positions.end(head);
  parseBlock(parser);
  parser.close('end', 'do', line);
}

function parseIf(parser: Parser, line: number, first: Statement): void {
  const fs = parser.fs;
  let exits = NO_JUMPS;
  for (let head = first; ; head = fs.positions.begin(parser.scanner.lastStart)) {
    const skips = parseCondition(parser, head, 'if');
    parser.expect('then');
    parseBlock(parser);
    if (parser.type === 'else' || parser.type === 'elseif') exits = lcode.luaK_concat(fs, lcode.luaK_jump(fs), exits);
    lcode.luaK_patchtohere(fs, skips);
    if (!parser.accept('elseif')) break;
  }
  if (parser.accept('else')) parseBlock(parser);
  lcode.luaK_patchtohere(fs, exits);
  parser.close('end', 'if', line);
}

function parseReturn(parser: Parser): void {
  const fs = parser.fs;
  if (BLOCK_ENDS.has(parser.type) || parser.type === ';') {
    lcode.luaK_ret(fs, 0, 0);
    return;
  }
  const { last, count } = parseExpressionList(parser);
  if (isOpen(last)) {
    lcode.luaK_setreturns(fs, last, ALL);
    if (last.k === Kind.VCALL && count === 1) fs.f.code[last.u.info].opcode = Op.tailCall;
    lcode.luaK_ret(fs, fs.nactvar, ALL);
  } else if (count === 1) {
    lcode.luaK_ret(fs, lcode.luaK_exp2anyreg(fs, last), 1);
  } else {
    lcode.luaK_exp2nextreg(fs, last);
    lcode.luaK_ret(fs, fs.nactvar, count);
  }
}

function parseFunction(parser: Parser, line: number, head: Statement): void {
  const fs = parser.fs;
  let name = parser.name();
  const target = fs.variable(name);
  while (parser.type === '.') name += `.${parseField(parser, target)}`;
  const isMethod = parser.type === ':';
  if (isMethod) name += `:${parseField(parser, target)}`;
  head.end = parser.scanner.lastEnd;
  lcode.luaK_storevar(fs, target, functionBody(parser, { line, name, isMethod }));
  lcode.luaK_fixline(fs, line);
}

function parseLocalFunction(parser: Parser, head: Statement): void {
  const fs = parser.fs;
  const name = parser.name();
  head.end = parser.scanner.lastEnd;
  const register = fs.freereg;
  fs.declare(name);
  lcode.luaK_reserveregs(fs, 1);
  fs.activate(1);
  lcode.luaK_storevar(fs, expression(Kind.VLOCAL, register), functionBody(parser, { line: parser.scanner.line, name }));
  fs.markAssigned(register);
}

interface FunctionHeader {
  line: number;
  name?: Bytes;
  isMethod?: boolean;
}

export function functionBody(parser: Parser, { line, name, isMethod }: FunctionHeader): Expression {
  const outer = parser.fs;
  const fs = new FunctionState(parser, outer, line);
  fs.f.name = name;
  fs.f.start = parser.scanner.start;
  parser.fs = fs;
  parser.expect('(');
  parseParameters(parser, isMethod === true);
  parser.expect(')');
  parseStatements(parser);
  parser.close('end', 'function', line);
  parser.fs = outer;
  const closure = lcode.luaK_codeABx(outer, Op.closure, 0, outer.f.p.push(fs.finish()) - 1);
  // Making a closure cannot fail, so only a debugger sees this line. Lua would give that of the `end`.
  lcode.luaK_fixline(outer, line);
  return expression(Kind.VRELOCABLE, closure);
}

function parseParameters(parser: Parser, isMethod: boolean): void {
  const fs = parser.fs;
  const prototype = fs.f;
  if (isMethod) fs.declare('self');
  if (parser.type !== ')') {
    do {
      prototype.isVararg = parser.accept('...');
      if (!prototype.isVararg && parser.type !== '<name>') throw parser.error("<name> or '...' expected");
      fs.declare(prototype.isVararg ? 'arg' : parser.name());
    } while (!prototype.isVararg && parser.accept(','));
  }
  const count = prototype.locals.length;
  fs.activate(count);
  lcode.luaK_reserveregs(fs, count);
  prototype.numparams = prototype.isVararg ? count - 1 : count;
  prototype.needsArgTable = prototype.isVararg;
  if (prototype.isVararg) lcode.luaK_codeABC(fs, Op.fillArg, prototype.numparams, 0, 0);
}
