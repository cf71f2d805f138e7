import { expect } from 'vitest';
import { connectEngine } from './engine';
import { useRedis } from './suite-redis';

/** Lua that defines `show(...)`: values as text, with all their digits, and tables with their order and length. */
export const SHOW = `local function show(...)
  local parts = {}
  for i = 1, select('#', ...) do
    local value = select(i, ...)
    if type(value) == 'table' then
      local items, byAddress = {'#' .. #value}, false
      for key, item in pairs(value) do
        items[#items + 1] = show(key, item)
        byAddress = byAddress or type(key) == 'table'
      end
      if byAddress then table.sort(items) end
      parts[i] = '{' .. table.concat(items, ';') .. '}'
    elseif type(value) == 'number' then parts[i] = string.format('%.17g', value)
    elseif type(value) == 'string' then parts[i] = '"' .. value .. '"'
    else parts[i] = type(value) == 'function' and 'function' or tostring(value) end
  end
  return table.concat(parts, ',')
end `;

/** Starts a real Redis and an engine for the calling suite. Both get every command, and must answer alike. */
export function useSameReplies() {
  const ours = connectEngine();
  const client = useRedis();

  async function same(...argv: string[]) {
    const expected = await client.send(...argv);
    expect(ours.send(...argv), argv.join(' ').replace(SHOW, '').slice(0, 1000)).toBe(expected);
    return expected;
  }

  /** Runs Lua that may use `show`. Code that does not compile would compare nothing. */
  async function sameScript(code: string, ...args: string[]) {
    expect(await same('EVAL', SHOW + code, '0', ...args)).not.toContain('Error compiling');
  }

  async function useProtocol(protocol: 2 | 3) {
    await client.send('HELLO', `${protocol}`);
    ours.connection.resp = protocol;
  }

  return { same, sameScript, useProtocol, ours, real: (...argv: string[]) => client.send(...argv) };
}

/** The lines of a block of text, for `test.each`. */
export const lines = (text: string) => text.trim().split(/\s*\n\s*/);
