import { describe, expect, test } from 'vitest';
import { mapCode } from '../../../engine/lua/code-map';
import { callDepth, type StackFrame, userFrames, type Variable } from '../../../engine/lua/inspect';
import { type Hooks, Lua, protectGlobals } from '../../../engine/lua/runtime';
import { NO_LIMITS } from '../../../engine/watchdog';

function runWith(source: string, hooks: Hooks) {
  const lua = new Lua(NO_LIMITS);
  protectGlobals(lua.globals);
  lua.setHooks(hooks);
  return lua.run(lua.compile(source, '@user_script'), []);
}

const lineAt = (source: string, offset: number) => source.slice(0, offset).split('\n').length;

/** Hooks that are told the line of each statement. */
const onLine = (source: string, hook: (line: number) => unknown): Hooks => ({
  statement: ({ start }) => hook(lineAt(source, start)),
});

function linesRun(source: string) {
  const lines: number[] = [];
  runWith(
    source,
    onLine(source, (line) => lines.push(line)),
  );
  return lines;
}

/** What `look` sees the first time that the script comes to the line marked `-- here`. */
function pauseAndLook<T>(source: string, look: (frames: StackFrame[]) => T) {
  const marked = source.split('\n').findIndex((line) => line.endsWith('-- here')) + 1;
  const seen: T[] = [];
  const outcome = runWith(
    source,
    onLine(source, (line) => line === marked && seen.length === 0 && seen.push(look(userFrames()))),
  );
  return { seen: seen[0], outcome };
}

const byName = (variables: Variable[]) => variables.map(({ name, slot }) => [name, slot.value]);

describe('the statement hook', () => {
  test('fires for each line, each turn of a loop, and not again on the way back from a call', () => {
    const source = 'local function f(...)\n return 1\nend\nfor i = 1, 2 do\n local x = f() + f()\nend\nreturn 2';
    expect(linesRun(source)).toEqual([1, 4, 5, 2, 2, 4, 5, 2, 2, 4, 7]);
  });

  test('fires in coroutines and callbacks, but not in other chunks', () => {
    const source = `local function f()\n return false\nend
      coroutine.wrap(f)()
      table.sort({1, 2}, f)
      string.gsub('a', '.', f)
      loadstring('\\n\\nlocal x = 1')()`;
    expect(linesRun(source)).toEqual([1, 4, 2, 5, 2, 6, 2, 7]);
  });

  test('can be switched on from a poll in a coroutine, and then follows the resumer too', () => {
    const lines = new Set<number>();
    const lua: Lua = new Lua({ poll: () => lua.setHooks(onLine(source, (line) => lines.add(line))), reserve() {} });
    const source = 'local x\ncoroutine.wrap(function()\nfor i = 1, 1e4 do\nx = i\nend\nend)()\nreturn x';
    lua.run(lua.compile(source, '@user_script'), []);
    expect([...lines].sort()).toEqual([3, 4, 6, 7]);
  });

  test('reaches exactly the lines that hold code, given inputs for each branch', () => {
    const source = `-- a comment
      local function sign(x)
        if x < 0 then
          return -1
        elseif x > 0 then
          x = 1
        else
          x = 0
        end

        return x
      end
      local total = 0
      for _, x in ipairs{-1, 0, 1} do
        local function add() total = total + sign(x) end
        while x < 2 do
          if x < 5 then
            add()
          end
          x = x + 1
        end
      end
      return total
      `;
    const codeLines = [...new Set(mapCode(source).statements.map(({ start }) => lineAt(source, start)))];
    expect(codeLines).toEqual([2, 3, 4, 5, 6, 8, 11, 13, 14, 15, 16, 17, 18, 20, 23]);
    expect([...new Set(linesRun(source))].sort((a, b) => a - b)).toEqual(codeLines);
  });
});

describe('a paused script', () => {
  const SOURCE = `local count, queue = 10, {}
    function queue:push(item, ...)
      local item = item .. '!'
      for i = 1, 1 do
        count = count + i + select('#', ...) -- here
      end
      return item
    end
    local worker = function()
      return {pcall(function()
        return (queue:push('job', 7, 8))
      end)}
    end
    local result = coroutine.wrap(function() return (worker()) end)()
    return result[2], count`;

  test('shows its Lua frames, across pcall and coroutines', () => {
    const { seen } = pauseAndLook(SOURCE, (frames) =>
      frames.map(({ name, line, definedAt }) => [name, line, definedAt]),
    );
    expect(seen).toEqual([
      ['queue:push', 5, 2],
      [undefined, 11, 10],
      ['worker', 10, 9],
      [undefined, 14, 14],
      [undefined, 14, 0],
    ]);
  });

  test('shows the variables that its code can name', () => {
    const { seen } = pauseAndLook(SOURCE, ([top]) => [
      byName(top.locals().slice(1)),
      byName(top.upvalues()),
      top.varargs(),
    ]);
    expect(seen).toEqual([
      [
        ['item', 'job!'],
        ['i', 1],
      ],
      [['count', 10]],
      [7, 8],
    ]);
  });

  test('goes on with what was assigned', () => {
    const { outcome } = pauseAndLook(SOURCE, ([top]) => {
      top.upvalues()[0].slot.value = 100;
      top.evaluate('item = item:upper()', 1000);
    });
    expect(outcome).toEqual({ kind: 'returned', values: ['JOB!', 103] });
  });

  test.each([
    ['item, count + i, ...', { kind: 'returned', values: ['job!', 11, 7, 8] }],
    ['local x = 2 return x * count', { kind: 'returned', values: [20] }],
    ['i.x', { kind: 'failed', error: "eval:1: attempt to index upvalue 'i' (a number value)" }],
    ['count +', { kind: 'invalid', error: "eval:1: unexpected symbol near '<eof>'" }],
    ['if count then', { kind: 'invalid', error: "eval:1: 'end' expected near '<eof>'" }],
    ['coroutine.yield()', { kind: 'failed', error: 'attempt to yield across metamethod/C-call boundary' }],
    ['pcall(function() while true do end end)', { kind: 'aborted' }],
  ])('evaluates %s, and is not disturbed by it', (source, expected) => {
    const { seen, outcome } = pauseAndLook(SOURCE, ([top]) => top.evaluate(source, 10_000));
    expect(seen).toMatchObject(expected);
    expect(outcome).toEqual({ kind: 'returned', values: ['job!', 13] });
  });

  test('is deeper in a call, a tail call and a coroutine than in what made them', () => {
    const depths: Record<number, number> = {};
    const source = `local function inner()\n return 1\nend
      local function outer()\n return inner()\nend
      coroutine.wrap(function()\n outer()\nend)()\nreturn`;
    runWith(
      source,
      onLine(source, (line) => Object.assign(depths, { [line]: callDepth() })),
    );
    const inward = [10, 8, 5, 2].map((line) => depths[line]);
    expect(inward).toEqual([...new Set(inward)].sort((a, b) => a - b));
    expect(depths[10]).toBe(depths[7]);
  });
});

describe('the error hook', () => {
  test.each([
    ['fail()', false],
    ['pcall(fail)', true],
    ['xpcall(fail, type)', true],
    ['coroutine.resume(coroutine.create(fail))', true],
    ['coroutine.wrap(fail)()', false],
    ['pcall(coroutine.wrap(fail))', true],
    ['pcall(type, 1) fail()', false],
  ])('fires once for %s, with the locals alive', (call, expectedCaught) => {
    const seen: unknown[] = [];
    runWith(`local function fail()\n local x = 5\n error('boom', 0)\nend\n${call}`, {
      error(value, caught) {
        const [top] = userFrames();
        seen.push([value, caught, top.line, top.evaluate('x', 100)]);
      },
    });
    expect(seen).toEqual([['boom', expectedCaught, 3, { kind: 'returned', values: [5] }]]);
  });
});
