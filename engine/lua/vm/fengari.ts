// Loads fengari's code generator and VM, and none of its libraries. This uses `require` because the first
// overrides must be in place before the other modules load: they copy these functions as they do.
import { mapKey } from '../../../core/bytes-map';
import { modulo } from './arithmetic';
import { spendOnBytes } from './running';

const limits: Fengari.Limits = require('fengari/src/llimits.js');
const strings: Fengari.Strings = require('fengari/src/lstring.js');

// The assertions are about fengari's own value and frame types.
limits.lua_assert = (): void => {};
limits.luai_nummod = (_thread: unknown, left: number, right: number): number => modulo(left, right);
strings.luaS_hashlongstr = mapKey;
strings.luaS_eqlngstr = (left: string, right: string): boolean => {
  if (left.length === right.length) spendOnBytes(left.length);
  return left === right;
};

// Its modules import each other in circles, which resolve only from some starting points.
export const ldo: Fengari.Calls = require('fengari/src/ldo.js');
export const lcode: Fengari.CodeGenerator = require('fengari/src/lcode.js');
export const ldebug: Fengari.Debug = require('fengari/src/ldebug.js');
export const lfunc: Fengari.Functions = require('fengari/src/lfunc.js');
export const llex: Fengari.Lexer = require('fengari/src/llex.js');
export const lobject: Fengari.Objects = require('fengari/src/lobject.js');
export const lopcodes: Fengari.Opcodes = require('fengari/src/lopcodes.js');
export const lparser: Fengari.Parser = require('fengari/src/lparser.js');
export const ltable: Fengari.Tables = require('fengari/src/ltable.js');
export const ltm: Fengari.Metamethods = require('fengari/src/ltm.js');
export const lvm: Fengari.Vm = require('fengari/src/lvm.js');
