import type { Bytes } from '../../../core/bytes';
import { ITEMS_PER_BATCH, Op } from '../vm/bytecode';
import { ALL } from '../vm/calls';
import { lcode, lobject, lopcodes } from '../vm/fengari';
import { ARITHMETIC } from '../vm/operators';
import { type Expression, expression, isOpen, Kind, NO_JUMPS, numberExpression } from './function-state';
import type { Parser } from './parser';
import { functionBody } from './statements';

interface BinaryOperator {
  code: number;
  /** How tightly it binds on each side. */
  left: number;
  right: number;
  fold?(left: number, right: number): number;
}

function binary(name: string, left: number, right: number, fold?: BinaryOperator['fold']): BinaryOperator {
  return { code: lcode.BinOpr[`OPR_${name}`], left, right, fold };
}

const BINARY = new Map([
  ['or', binary('OR', 1, 1)],
  ['and', binary('AND', 2, 2)],
  ['==', binary('EQ', 3, 3)],
  ['~=', binary('NE', 3, 3)],
  ['<', binary('LT', 3, 3)],
  ['<=', binary('LE', 3, 3)],
  ['>', binary('GT', 3, 3)],
  ['>=', binary('GE', 3, 3)],
  ['..', binary('CONCAT', 5, 4)],
  ['+', binary('ADD', 6, 6, ARITHMETIC.__add)],
  ['-', binary('SUB', 6, 6, ARITHMETIC.__sub)],
  ['*', binary('MUL', 7, 7, ARITHMETIC.__mul)],
  ['/', binary('DIV', 7, 7, (left, right) => (right === 0 ? Number.NaN : left / right))],
  ['%', binary('MOD', 7, 7, ARITHMETIC.__mod)],
  ['^', binary('POW', 10, 9, ARITHMETIC.__pow)],
]);

const UNARY = new Map([
  ['not', lcode.UnOpr.OPR_NOT],
  ['-', lcode.UnOpr.OPR_MINUS],
  ['#', lcode.UnOpr.OPR_LEN],
]);
const UNARY_BINDING = 8;

const LITERALS = new Map([
  ['nil', Kind.VNIL],
  ['true', Kind.VTRUE],
  ['false', Kind.VFALSE],
]);

export function isNumeral({ k, t, f }: Expression): boolean {
  return k === Kind.VKFLT && t === NO_JUMPS && f === NO_JUMPS;
}

/**
 * Parses operators that bind tighter than `binding`. Numerals are folded here, because 5.1 also folds to zero,
 * and then keeps one constant for 0 and -0. An operation is on the line where its last operand ends.
 */
export function parseExpression(parser: Parser, binding = 0): Expression {
  const fs = parser.fs;
  parser.descend();
  const { start } = parser.scanner;
  const result = parseOperand(parser);
  for (
    let operator = BINARY.get(parser.type);
    operator && operator.left > binding;
    operator = BINARY.get(parser.type)
  ) {
    const { type } = parser;
    const end = parser.scanner.lastEnd;
    const { code } = operator;
    parser.advance();
    if (type !== 'and' && type !== 'or') lcode.luaK_infix(fs, code, result);
    else fs.positions.branch(result, type === 'and', { start, end }, () => lcode.luaK_infix(fs, code, result));
    const right = parseExpression(parser, operator.right);
    const folded = isNumeral(result) && isNumeral(right) ? operator.fold?.(result.u.nval, right.u.nval) : undefined;
    if (folded !== undefined && !Number.isNaN(folded)) result.u.nval = folded;
    else lcode.luaK_posfix(fs, operator.code, result, right, parser.lastline);
  }
  parser.ascend();
  return result;
}

function parseOperand(parser: Parser): Expression {
  const unary = UNARY.get(parser.type);
  if (unary === undefined) return parseValue(parser);
  const sign = parser.advance();
  const operand = parseExpression(parser, UNARY_BINDING);
  if (sign === '-' && isNumeral(operand)) operand.u.nval = -operand.u.nval;
  else lcode.luaK_prefix(parser.fs, unary, operand, parser.lastline);
  return operand;
}

function parseValue(parser: Parser): Expression {
  const fs = parser.fs;
  switch (parser.type) {
    case '<number>':
      return numberExpression(parser.advance() as number);
    case '<string>':
      return fs.stringConstant(parser.advance() as Bytes);
    case '...': {
      if (!fs.f.isVararg) throw parser.error("cannot use '...' outside a vararg function");
      fs.f.needsArgTable = false;
      const values = expression(Kind.VVARARG, lcode.luaK_codeABC(fs, Op.vararg, 0, 1, 0));
      parser.advance();
      return values;
    }
    case '{':
      return parseConstructor(parser);
    case 'function':
      parser.advance();
      return functionBody(parser, { line: parser.scanner.line });
  }
  const literal = LITERALS.get(parser.type);
  if (literal === undefined) return parseChain(parser);
  parser.advance();
  return expression(literal);
}

/** Leaves all but the last expression in registers. */
export function parseExpressionList(parser: Parser): { last: Expression; count: number } {
  let last = parseExpression(parser);
  let count = 1;
  for (; parser.accept(','); count++) {
    lcode.luaK_exp2nextreg(parser.fs, last);
    last = parseExpression(parser);
  }
  return { last, count };
}

/** A name or a bracketed expression, and the fields, indexes and calls after it. */
export function parseChain(parser: Parser): Expression {
  const fs = parser.fs;
  let result = parseChainStart(parser);
  for (;;) {
    switch (parser.type) {
      case '.':
        parseField(parser, result);
        break;
      case '[':
        lcode.luaK_exp2anyreg(fs, result);
        lcode.luaK_indexed(fs, result, parseIndex(parser));
        break;
      case ':':
        parser.advance();
        lcode.luaK_self(fs, result, fs.stringConstant(parser.name()));
        result = parseCall(parser, result.u.info);
        break;
      case '(':
      case '{':
      case '<string>':
        lcode.luaK_exp2nextreg(fs, result);
        result = parseCall(parser, result.u.info);
        break;
      default:
        return result;
    }
  }
}

function parseChainStart(parser: Parser): Expression {
  if (parser.type === '<name>') return parser.fs.variable(parser.name());
  const line = parser.scanner.line;
  if (!parser.accept('(')) throw parser.error('unexpected symbol');
  const inner = parseExpression(parser);
  parser.close(')', '(', line);
  lcode.luaK_dischargevars(parser.fs, inner);
  return inner;
}

/** Turns `table` into its field after the dot or colon, and gives the field's name. */
export function parseField(parser: Parser, table: Expression): Bytes {
  lcode.luaK_exp2anyreg(parser.fs, table);
  parser.advance();
  const name = parser.name();
  lcode.luaK_indexed(parser.fs, table, parser.fs.stringConstant(name));
  return name;
}

function parseIndex(parser: Parser): Expression {
  parser.advance();
  const key = parseExpression(parser);
  lcode.luaK_exp2val(parser.fs, key);
  parser.expect(']');
  return key;
}

/** A call is on the line where its arguments start. */
function parseCall(parser: Parser, register: number): Expression {
  const fs = parser.fs;
  const line = parser.scanner.line;
  let last: Expression | undefined;
  if (parser.type === '{' || parser.type === '<string>') {
    last = parseValue(parser);
  } else {
    if (parser.type !== '(') throw parser.error('function arguments expected');
    if (line !== parser.lastline) throw parser.error('ambiguous syntax (function call x new statement)');
    parser.advance();
    if ((parser.type as string) !== ')') last = parseExpressionList(parser).last;
    if (last && isOpen(last)) lcode.luaK_setreturns(fs, last, ALL);
    parser.close(')', '(', line);
  }
  const open = last !== undefined && isOpen(last);
  if (last && !open) lcode.luaK_exp2nextreg(fs, last);
  const call = lcode.luaK_codeABC(fs, Op.call, register, open ? 0 : fs.freereg - register, 2);
  lcode.luaK_fixline(fs, line);
  fs.freereg = register + 1;
  return expression(Kind.VCALL, call);
}

function parseConstructor(parser: Parser): Expression {
  const fs = parser.fs;
  const line = parser.scanner.line;
  const creation = lcode.luaK_codeABC(fs, Op.newTable, 0, 0, 0);
  const table = expression(Kind.VRELOCABLE, creation);
  lcode.luaK_exp2nextreg(fs, table);
  const register = table.u.info;
  let [items, waiting, fields] = [0, 0, 0];
  let item: Expression | undefined;
  parser.advance();
  while (parser.type !== '}') {
    if (item) lcode.luaK_exp2nextreg(fs, item);
    item = undefined;
    if (waiting === ITEMS_PER_BATCH) {
      lcode.luaK_setlist(fs, register, items, waiting);
      waiting = 0;
    }
    if (parser.type === '[' || (parser.type === '<name>' && parser.scanner.peek().type === '=')) {
      parseKeyedItem(parser, register);
      fields++;
    } else {
      item = parseExpression(parser);
      items++;
      waiting++;
    }
    if (!parser.accept(',') && !parser.accept(';')) break;
  }
  parser.close('}', '{', line);
  if (item && isOpen(item)) {
    lcode.luaK_setreturns(fs, item, ALL);
    lcode.luaK_setlist(fs, register, items--, ALL);
  } else if (waiting > 0) {
    if (item) lcode.luaK_exp2nextreg(fs, item);
    lcode.luaK_setlist(fs, register, items, waiting);
  }
  lopcodes.SETARG_B(fs.f.code[creation], lobject.luaO_int2fb(items));
  lopcodes.SETARG_C(fs.f.code[creation], lobject.luaO_int2fb(fields));
  return table;
}

function parseKeyedItem(parser: Parser, table: number): void {
  const fs = parser.fs;
  const free = fs.freereg;
  const key = parser.type === '[' ? parseIndex(parser) : fs.stringConstant(parser.name());
  parser.expect('=');
  const keyOperand = lcode.luaK_exp2RK(fs, key);
  lcode.luaK_codeABC(fs, Op.setTable, table, keyOperand, lcode.luaK_exp2RK(fs, parseExpression(parser)));
  fs.freereg = free;
}
