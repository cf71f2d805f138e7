// The parts of fengari's internals that this layer calls or replaces. package.json pins the version.
declare namespace Fengari {
  type Thread = import('./vm/thread').LuaThread;
  type Frame = import('./vm/thread').Frame;
  type Slot = import('./vm/slot').Slot;
  type Table = import('./table').LuaTable;
  type Value = import('./values').LuaValue;
  type Instruction = import('./vm/bytecode').Instruction;
  type FunctionState = import('./compiler/function-state').FunctionState;

  /** An expression whose code is not finished. `t` and `f` are the lists of jumps taken when it is true or false. */
  interface Expression {
    k: number;
    u: { nval: number; info: number; ind: { t: number; idx: number; vt: number } };
    t: number;
    f: number;
    to(other: Expression): void;
  }

  /** What the VM takes for a metamethod. */
  interface Metamethod {
    ttisnil(): boolean;
    ttisfunction(): boolean;
  }

  interface Limits {
    lua_assert(): void;
    luai_nummod(thread: unknown, left: number, right: number): number;
  }

  interface Vm {
    luaV_execute(thread: Thread): void;
  }

  interface Calls {
    adjust_top(thread: Thread, top: number): void;
    luaD_checkstack(thread: Thread, count: number): void;
    luaD_precall(thread: Thread, at: number, wanted: number): boolean;
    luaD_poscall(thread: Thread, frame: Frame, first: number, count: number): boolean;
    luaD_call(thread: Thread, at: number, wanted: number): void;
  }

  interface Functions {
    luaF_findupval(thread: Thread, index: number): Slot;
    luaF_close(thread: Thread, level: number): void;
  }

  interface Objects {
    LClosure: unknown;
    setobjs2s(thread: Thread, to: number, from: number): void;
    setobj2s(thread: Thread, to: number, from: Slot): void;
    luaO_int2fb(size: number): number;
  }

  interface Tables {
    Table: new (thread: { l_G: { id_counter: number } }) => object;
    luaH_new(thread: Thread): Table;
    luaH_getn(table: Table): number;
    luaH_setint(table: Table, index: number, value: Slot): void;
  }

  interface Metamethods {
    TMS: Record<`TM_${'INDEX' | 'NEWINDEX' | 'LEN' | 'EQ' | 'LT'}`, number>;
    fasttm(thread: Thread, metatable: Table | undefined, event: number): Metamethod | null;
    luaT_gettmbyobj(thread: Thread, operand: Slot, event: number): Metamethod;
    luaT_callTM(thread: Thread, method: Metamethod, first: Slot, second: Slot, third: Slot): void;
    luaT_trybinTM(thread: Thread, left: Slot, right: Slot, result: Slot, event: number): void;
    luaT_callorderTM(thread: Thread, left: Slot, right: Slot, event: number): boolean;
  }

  interface Debug {
    luaG_traceexec(thread: Thread): void;
  }

  interface Lexer {
    luaX_syntaxerror(context: FunctionState['ls'], message: Uint8Array): never;
  }

  interface Parser {
    expkind: Record<
      `V${'VOID' | 'NIL' | 'TRUE' | 'FALSE' | 'K' | 'KFLT' | 'NONRELOC' | 'LOCAL' | 'UPVAL' | 'INDEXED' | 'RELOCABLE' | 'CALL' | 'VARARG'}`,
      number
    >;
  }

  interface CodeGenerator {
    BinOpr: Record<`OPR_${string}`, number>;
    UnOpr: Record<`OPR_${string}`, number>;
    luaK_checkstack(fs: FunctionState, count: number): void;
    luaK_codeABC(fs: FunctionState, opcode: number, a: number, b: number, c: number): number;
    luaK_codeABx(fs: FunctionState, opcode: number, a: number, bx: number): number;
    luaK_codeAsBx(fs: FunctionState, opcode: number, a: number, offset: number): number;
    luaK_concat(fs: FunctionState, jumps: number, more: number): number;
    luaK_dischargevars(fs: FunctionState, e: Expression): void;
    luaK_exp2RK(fs: FunctionState, e: Expression): number;
    luaK_exp2anyreg(fs: FunctionState, e: Expression): number;
    luaK_exp2nextreg(fs: FunctionState, e: Expression): void;
    luaK_exp2val(fs: FunctionState, e: Expression): void;
    luaK_fixline(fs: FunctionState, line: number): void;
    luaK_getlabel(fs: FunctionState): number;
    luaK_goiftrue(fs: FunctionState, e: Expression): void;
    luaK_indexed(fs: FunctionState, table: Expression, key: Expression): void;
    luaK_infix(fs: FunctionState, operator: number, left: Expression): void;
    luaK_jump(fs: FunctionState): number;
    luaK_nil(fs: FunctionState, from: number, count: number): void;
    luaK_patchclose(fs: FunctionState, jumps: number, level: number): void;
    luaK_patchlist(fs: FunctionState, jumps: number, target: number): void;
    luaK_patchtohere(fs: FunctionState, jumps: number): void;
    luaK_posfix(fs: FunctionState, operator: number, left: Expression, right: Expression, line: number): void;
    luaK_prefix(fs: FunctionState, operator: number, e: Expression, line: number): void;
    luaK_reserveregs(fs: FunctionState, count: number): void;
    luaK_ret(fs: FunctionState, first: number, count: number): void;
    luaK_self(fs: FunctionState, object: Expression, key: Expression): void;
    luaK_setlist(fs: FunctionState, table: number, total: number, pending: number): void;
    luaK_setoneret(fs: FunctionState, e: Expression): void;
    luaK_setreturns(fs: FunctionState, e: Expression, count: number): void;
    luaK_storevar(fs: FunctionState, target: Expression, value: Expression): void;
    luaK_stringK(fs: FunctionState, text: string): number;
  }

  interface Opcodes {
    SETARG_B(instruction: Instruction, value: number): void;
    SETARG_C(instruction: Instruction, value: number): void;
  }

  interface Strings {
    luaS_eqlngstr(left: string, right: string): boolean;
    luaS_hashlongstr(text: string): string;
  }
}
