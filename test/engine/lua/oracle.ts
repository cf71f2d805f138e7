import fc from 'fast-check';
import { FUZZ_SCALE } from '../../support/runs';
import { useSameReplies } from '../../support/script-comparison';

/** Compiles and runs ARGV[1], and shows all that came of it: every digit of a number, and a table in its order. */
export const REPORT = `
local function show(value, depth)
  local kind = type(value)
  if kind == 'number' then return string.format('%.17g', value) end
  if kind == 'string' then return '"' .. value .. '"' end
  if kind == 'nil' or kind == 'boolean' then return tostring(value) end
  if kind ~= 'table' or depth > 3 then return kind end
  local items = {}
  for key, item in pairs(value) do items[#items + 1] = show(key, 9) .. '=' .. show(item, depth + 1) end
  for key in pairs(value) do
    -- The place of such a key depends on its address.
    if type(key) == 'table' or type(key) == 'function' then table.sort(items) return table.concat(items, ' ') end
  end
  return '#' .. #value .. '{' .. table.concat(items, ' ') .. '}'
end
local function all(...)
  local items = {}
  for i = 1, select('#', ...) do items[i] = show((select(i, ...)), 0) end
  return table.concat(items, ', ')
end
local chunk, problem = loadstring(ARGV[1], '@test')
if not chunk then return problem end
if ARGV[2] == 'compile' then return 'compiles' end
return (all(xpcall(chunk, function(...) return ... end)):gsub(': 0x%x%x%x%x%x%x+', ''))`;

/** Runs Lua on the engine and on real Redis, and expects the same of both. */
export function useOracle() {
  const { same } = useSameReplies();
  const compare = async (source: string, mode: 'run' | 'compile' = 'run') => {
    await same('EVAL', REPORT, '0', source, mode);
  };
  const fuzz = (sources: fc.Arbitrary<string>, runs: number, mode: 'run' | 'compile' = 'run') =>
    fc.assert(
      fc.asyncProperty(sources, (source) => compare(source, mode)),
      { numRuns: runs * FUZZ_SCALE },
    );
  return { compare, fuzz };
}
