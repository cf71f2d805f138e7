// The limits of Lua 5.1 for one function, which the engine's compiler and the linter both apply.
export const MAX_LOCALS = 200;
export const MAX_UPVALUES = 60;
