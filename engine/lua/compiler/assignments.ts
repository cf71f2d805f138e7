import { Op } from '../vm/bytecode';
import { MAX_NATIVE_DEPTH } from '../vm/calls';
import { lcode, lopcodes } from '../vm/fengari';
import { parseChain, parseExpressionList } from './expressions';
import { type Expression, expression, type FunctionState, isOpen, Kind } from './function-state';
import type { Parser } from './parser';

export function parseCallOrAssignment(parser: Parser): void {
  const fs = parser.fs;
  const first = parseChain(parser);
  if (first.k === Kind.VCALL) {
    lopcodes.SETARG_C(fs.f.code[first.u.info], 1);
    return;
  }
  const targets = parseTargets(parser, first);
  parser.expect('=');
  const { last, count } = parseExpressionList(parser);
  if (count === targets.length) {
    lcode.luaK_setoneret(fs, last);
    lcode.luaK_storevar(fs, targets.pop() as Expression, last);
  } else {
    fitValues(fs, targets.length, count, last);
  }
  for (const target of targets.reverse()) lcode.luaK_storevar(fs, target, expression(Kind.VNONRELOC, fs.freereg - 1));
}

function parseTargets(parser: Parser, first: Expression): Expression[] {
  const targets: Expression[] = [];
  for (let target = first; ; ) {
    if (target.k < Kind.VLOCAL || target.k > Kind.VINDEXED) throw parser.error('syntax error');
    targets.push(target);
    if (!parser.accept(',')) return targets;
    target = parseChain(parser);
    if (target.k === Kind.VLOCAL) keepOldValue(parser.fs, targets, target.u.info);
    parser.fs.checkLimit(targets.length, MAX_NATIVE_DEPTH - parser.depth, 'variables in assignment');
  }
}

/** In `t[i], i = ...` the local is stored first, so the targets before it get a copy of it. */
function keepOldValue(fs: FunctionState, targets: Expression[], register: number): void {
  const copy = fs.freereg;
  let isNeeded = false;
  for (const { k, u } of targets) {
    if (k !== Kind.VINDEXED) continue;
    const isTable = u.ind.vt === Kind.VLOCAL && u.ind.t === register;
    const isKey = u.ind.idx === register;
    if (isTable) u.ind.t = copy;
    if (isKey) u.ind.idx = copy;
    isNeeded ||= isTable || isKey;
  }
  if (!isNeeded) return;
  lcode.luaK_codeABC(fs, Op.move, copy, register, 0);
  lcode.luaK_reserveregs(fs, 1);
}

/** Makes a list of `count` expressions fill exactly `wanted` registers. */
export function fitValues(fs: FunctionState, wanted: number, count: number, last: Expression | undefined): void {
  const missing = wanted - count;
  if (last && isOpen(last)) {
    lcode.luaK_setreturns(fs, last, Math.max(missing + 1, 0));
  } else {
    if (last) lcode.luaK_exp2nextreg(fs, last);
    if (missing > 0) lcode.luaK_nil(fs, fs.freereg, missing);
  }
  if (missing > 0) lcode.luaK_reserveregs(fs, missing);
  else fs.freereg += missing;
}

export function parseLocals(parser: Parser): void {
  const fs = parser.fs;
  let wanted = 0;
  do {
    fs.declare(parser.name());
    wanted++;
  } while (parser.accept(','));
  const values = parser.accept('=') ? parseExpressionList(parser) : undefined;
  fitValues(fs, wanted, values?.count ?? 0, values?.last);
  fs.activate(wanted);
}
