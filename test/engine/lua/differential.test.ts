import fc from 'fast-check';
import { describe, test } from 'vitest';
import { lacks } from '../../support/programs';
import * as generate from './generators';
import { joined, lua, number, numberText, pattern, text, value, words } from './generators';
import { useOracle } from './oracle';

describe.skipIf(lacks('redis'))('Lua agrees with real Redis', () => {
  const { fuzz } = useOracle();
  const position = fc.integer({ min: -14, max: 14 });

  test('on expressions, their metamethods and their errors', () => fuzz(generate.expressionProgram, 300));

  test('on programs with loops, closures and coroutines', () => fuzz(generate.program, 150));

  test('on what is wrong with a source', () => fuzz(generate.brokenSource, 500, 'compile'));

  test('on the order and length of tables', () => fuzz(generate.tableProgram, 150));

  test('on arithmetic, and on numbers as text', () =>
    fuzz(lua`local x, y = ${number}, ${number} return x + y, x * y, x / y, x % y, -x, x .. '', tostring(x - y)`, 300));

  test('on text as numbers', () =>
    fuzz(
      lua`local s = ${numberText} return tonumber(s), tonumber(s, ${words('2 8 16 36')}), pcall(function() return s + 0 end)`,
      500,
    ));

  test('on formats', () => {
    const modifiers = lua`${joined(words('- + # 0 \\032'), '', 2)}${fc.constantFrom('', '', 1, 8, 12, 30, 30, 99)}${fc.constantFrom('', '', '.', '.0', '.1', '.3', '.14', '.17', '.40', '.99')}`;
    const conversion = lua`%${modifiers}${words('d i u o x X c e E f f g g G s q % a l')}`;
    return fuzz(
      lua`return string.format("<${conversion}>", ${fc.oneof({ weight: 4, arbitrary: number }, value)})`,
      1000,
    );
  });

  test('on patterns', () =>
    fuzz(
      lua`local s, p, all = ${text}, ${pattern}, {}
      return {pcall(string.find, s, p, ${position})}, {pcall(string.match, s, p)},
        {pcall(string.gsub, s, p, ${words('"x" "%0%1" "%2" "%" "%%%a" {a=1,b=false,A={}} string.upper 1.5')}, ${words('nil nil 0 2')})},
        {pcall(function() for x, y in s:gmatch(p) do all[#all + 1] = {x, y} end end)}, all`,
      1000,
    ));

  test('on the order of ties in a sort, and on bad comparisons', () =>
    fuzz(
      lua`local t, calls = {${joined(lua`${fc.nat(5)}.${fc.nat(9)}`, ', ', 40)}}, 0
      local function f(x) calls = calls + 1 return math.floor(x) end
      return {pcall(table.sort, t, function(a, b) return ${words('f(a)<f(b) f(a)>f(b) f(a)<=f(b) true calls%3<f(1.5)')} end)}, t, calls`,
      200,
    ));

  test('on library functions given any arguments', () => {
    const name =
      words(`assert error getmetatable ipairs next pairs pcall rawequal rawget rawset select setmetatable tonumber
      tostring type unpack xpcall load loadstring string.byte string.char string.find string.format string.gmatch string.gsub
      string.len string.lower string.match string.reverse string.sub string.upper ("abc"):sub ("abc"):byte ("%d"):format
      table.concat table.foreach table.foreachi table.getn table.maxn table.remove table.setn table.sort math.abs math.ceil
      math.deg math.floor math.fmod math.frexp math.ldexp math.max math.min math.mod math.modf math.rad math.random math.sqrt
      coroutine.create coroutine.resume coroutine.status coroutine.wrap coroutine.yield coroutine.running`);
    return fuzz(lua`math.randomseed(${number}) return 1, ${name}(${joined(value, ', ', 4)})`, 2000);
  });
});
