import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mapCode } from '../../../engine/lua/code-map';
import { type Hooks, Lua } from '../../../engine/lua/runtime';
import { NO_LIMITS } from '../../../engine/watchdog';
import { runs } from '../../support/runs';

function run(source: string, hooks: Hooks) {
  const lua = new Lua(NO_LIMITS);
  lua.setHooks(hooks);
  return lua.run(lua.compile(source, '@user_script'), []);
}

function counted(source: string) {
  const { statements, branches, counterCount } = mapCode(source);
  const counts = new Float64Array(counterCount);
  const outcome = run(source, { counts });
  const sum = (counters: number[]) => counters.reduce((total, counter) => total + counts[counter], 0);
  return {
    outcome,
    statements: statements.map(({ start, end, counter }) => `${source.slice(start, end)}: ${counts[counter]}`),
    branches: branches.map((at) => `${source.slice(at.start, at.end)}: ${sum(at.whenTrue)}/${sum(at.whenFalse)}`),
  };
}

describe('statements', () => {
  test('each has its range and its count, also where they share a line', () => {
    const source = `local a; local b; local function f(n) if n > 1 then return 1 elseif n > 0 then a = {x = 1} else b = 2 end end
      for i = 0, 2 do f(i) end do while true do if b then b = nil end break end end repeat a = nil until not a`;
    expect(counted(source).statements).toEqual([
      'local a: 1',
      'local b: 1',
      'local function f: 1',
      'if n > 1: 3',
      'return 1: 1',
      'elseif n > 0: 2',
      'a = {x = 1}: 1',
      'b = 2: 1',
      'end: 2',
      'for i = 0, 2: 1',
      'f(i): 3',
      'if b: 1',
      'b = nil: 1',
      'break: 1',
      'a = nil: 1',
      'until not a: 1',
    ]);
  });

  test('those after an error did not run', () => {
    expect(counted('local t; local x = t.x; return x').statements).toEqual([
      'local t: 1',
      'local x = t.x: 1',
      'return x: 0',
    ]);
  });

  test('the hook sees each turn of a loop once', () => {
    const source = 'local function f(...) return 1 end for _, v in ipairs{1, 2} do f() end return 2';
    const seen: string[] = [];
    run(source, { statement: ({ start }) => seen.push(source.slice(start).split(' ', 2).join(' ')) });
    const turn = ['f() end', 'return 1', 'for _,'];
    expect(seen).toEqual(['local function', 'for _,', ...turn, ...turn, 'return 2']);
  });

  test('offsets count a shebang', () => {
    expect(mapCode('#!lua\nreturn 1').statements).toMatchObject([{ start: 6, end: 14 }]);
  });
});

describe('branches', () => {
  test('are those of if, elseif, and and or, and not those of constants or loops', () => {
    const source = `local x for i = 1, 3 do if i == 1 or not x then x = i > 1 and 'a' or nil elseif true then x = 1 end end
      while x == 1 do x = 2 end`;
    expect(counted(source).branches).toEqual([
      'i == 1: 1/2',
      'i == 1 or not x: 2/1',
      'i > 1: 1/1',
      "i > 1 and 'a': 1/1",
    ]);
  });

  test('a condition that fails takes neither way', () => {
    expect(counted('local t = {} if t < 1 then return 1 end').branches).toEqual(['t < 1: 0/0']);
  });

  test('count how often any condition was true and false', () => {
    const { condition } = fc.letrec<{ condition: string }>((tie) => ({
      condition: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('odd', 'i > 2', 'i ~= 4', 'not odd', 't[i]'),
        fc
          .tuple(tie('condition'), fc.constantFrom('and', 'or'), tie('condition'))
          .map((parts) => `(${parts.join(' ')})`),
        tie('condition').map((inner) => `not (${inner})`),
      ),
    }));
    fc.assert(
      fc.property(condition, fc.constantFrom('n = n + 1', 'repeat n = n + 1 until true'), (text, body) => {
        const { outcome, branches } = counted(
          `local n, t = 0, {1, nil, 3} for i = 1, 6 do local odd = i % 2 == 1 if ${text} then ${body} end end return n`,
        );
        const [n] = (outcome as { values: number[] }).values;
        expect(branches.at(-1)).toBe(`${text}: ${n}/${6 - n}`);
      }),
      runs(200),
    );
  });
});
