// Each backward jump closes the loop's scope, whether or not it has captures: that is where the VM polls.
import type { Bytes } from '../../../core/bytes';
import { Op } from '../vm/bytecode';
import { lcode } from '../vm/fengari';
import type { Statement } from '../vm/statements';
import { fitValues } from './assignments';
import { isNumeral, parseExpression, parseExpressionList } from './expressions';
import { NO_JUMPS, numberExpression } from './function-state';
import type { Parser } from './parser';
import { parseBlock, parseCondition, parseStatements } from './statements';

export function parseWhile(parser: Parser, line: number, head: Statement): void {
  const fs = parser.fs;
  const start = lcode.luaK_getlabel(fs);
  const exits = parseCondition(parser, head, 'loop');
  fs.enterBlock('loop');
  parser.expect('do');
  parseBlock(parser);
  lcode.luaK_patchlist(fs, fs.closingJump(fs.nactvar), start);
  parser.close('end', 'while', line);
  fs.leaveBlock();
  lcode.luaK_patchtohere(fs, exits);
}

export function parseRepeat(parser: Parser, line: number, head: Statement): void {
  const fs = parser.fs;
  fs.positions.end(head);
  const start = lcode.luaK_getlabel(fs);
  const level = fs.nactvar;
  fs.enterBlock('loop');
  parseStatements(parser);
  parser.close('until', 'repeat', line);
  const repeats = parseCondition(parser, fs.positions.begin(parser.scanner.lastStart), 'loop');
  lcode.luaK_patchclose(fs, repeats, level);
  lcode.luaK_patchlist(fs, repeats, start);
  fs.leaveBlock();
}

export function parseFor(parser: Parser, line: number, head: Statement): void {
  parser.fs.enterBlock('loop');
  const name = parser.name();
  if (parser.type === '=') parseNumericFor(parser, name, line, head);
  else if (parser.type === ',' || parser.type === 'in') parseGenericFor(parser, name, head);
  else throw parser.error("'=' or 'in' expected");
  parser.close('end', 'for', line);
  parser.fs.leaveBlock();
}

function parseNumericFor(parser: Parser, name: Bytes, line: number, head: Statement): void {
  const fs = parser.fs;
  const base = fs.freereg;
  for (const local of ['(for index)', '(for limit)', '(for step)', name]) fs.declare(local);
  let allNumerals = true;
  for (const separator of ['=', ',', undefined]) {
    if (separator) parser.expect(separator);
    const value = separator || parser.accept(',') ? parseExpression(parser) : numberExpression(1);
    allNumerals &&= isNumeral(value);
    lcode.luaK_exp2nextreg(fs, value);
  }
  fs.activate(3);
  fs.positions.end(head);
  parser.expect('do');
  if (!allNumerals) lcode.luaK_codeABC(fs, Op.checkLoop, base, base, base);
  const entry = lcode.luaK_codeAsBx(fs, Op.forPrepare, base, NO_JUMPS);
  parseLoopBody(parser, entry, 1, head);
  closeLoop(parser, Op.forLoop, base, entry, line);
}

function parseGenericFor(parser: Parser, name: Bytes, head: Statement): void {
  const fs = parser.fs;
  const base = fs.freereg;
  for (const local of ['(for generator)', '(for state)', '(for control)', name]) fs.declare(local);
  let variables = 1;
  for (; parser.accept(','); variables++) fs.declare(parser.name());
  parser.expect('in');
  const line = parser.scanner.line;
  const { last, count } = parseExpressionList(parser);
  fitValues(fs, 3, count, last);
  // The iterator is called on a copy of those three values.
  lcode.luaK_checkstack(fs, 3);
  fs.activate(3);
  fs.positions.end(head);
  parser.expect('do');
  const entry = lcode.luaK_jump(fs);
  parseLoopBody(parser, entry, variables, head);
  lcode.luaK_codeABC(fs, Op.iterate, base, 0, variables);
  lcode.luaK_fixline(fs, line);
  closeLoop(parser, Op.iterateLoop, base + 2, entry, line);
}

/** `entry` jumps over the body, to the test at its end. */
function parseLoopBody(parser: Parser, entry: number, variables: number, head: Statement): void {
  const fs = parser.fs;
  fs.enterBlock('plain');
  fs.activate(variables);
  lcode.luaK_reserveregs(fs, variables);
  parseStatements(parser);
  fs.leaveBlock();
  lcode.luaK_patchtohere(fs, entry);
  fs.positions.begin(head.start, 'loop', head.end);
}

function closeLoop({ fs }: Parser, opcode: number, register: number, entry: number, line: number): void {
  lcode.luaK_patchlist(fs, lcode.luaK_codeAsBx(fs, opcode, register, NO_JUMPS), entry + 1);
  lcode.luaK_fixline(fs, line);
}
