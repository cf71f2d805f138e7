import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyze } from '../../../analysis/analyze';
import { API, isAvailableAtLoad } from '../../../core/lua/api';
import { parseLua } from '../../../core/lua/parse';
import { scriptFromBytes } from '../../../core/script/load';
import { MAX_SOURCE_BYTES } from '../../../core/script/source';
import { lacks } from '../../support/programs';
import { runs } from '../../support/runs';
import { useRedis } from '../../support/suite-redis';

function problemOf(source: string) {
  const analysis = analyze(scriptFromBytes(source, 'script.lua'));
  return 'problem' in analysis ? analysis.problem.message : undefined;
}

test.each([
  ['return 1 != 2', '`~=`'],
  ['return 7 // 2', 'math.floor'],
  ['return 1 & 2', 'bit.band'],
  ['return 1 << 2', 'bit.lshift'],
  ['goto done', '`break`'],
  ['local s = "" s ..= "a"', 'in full'],
  ['return \xe2\x80\x98a\xe2\x80\x99', 'not ASCII'],
  [`return ${'('.repeat(100_000)}1${')'.repeat(100_000)}`, 'nested too deeply'],
  [`return a${'.a'.repeat(100_000)}`, 'too many to check'],
])('a refusal names the cause or the 5.1 way (%#)', (source, words) => expect(problemOf(source)).toContain(words));

test.each([
  [String.raw`'a\n\065\0011\q\\'`, 'a\nA\x011q\\'],
  ['[==[\r\na\r\n]]\\n]==]', 'a\n]]\\n'],
  ["'break;\xff'", 'break;\xff'],
])('the string %j is %j', (literal, value) => {
  expect(parseLua(`return ${literal}`)).toMatchObject({ strings: [{ value }] });
});

test('a source past the size limit is refused', () => {
  expect(parseLua(' '.repeat(MAX_SOURCE_BYTES + 1))).toMatchObject({
    problem: { message: expect.stringContaining('8 MB') },
  });
});

async function sandboxNames(client: ReturnType<typeof useRedis>) {
  const reply = await client.send(
    'EVAL',
    `local names = {}
    for name, value in pairs(_G) do
      names[#names + 1] = name
      if type(value) == 'table' and name ~= '_G' then
        for member in pairs(value) do names[#names + 1] = name .. '.' .. member end
      end
    end
    return redis.status_reply(table.concat(names, ' '))`,
    '0',
  );
  return reply
    .slice(1)
    .trim()
    .split(' ')
    .filter((name) => !name.startsWith('__'));
}

describe.skipIf(lacks('redis-6.2'))('against Redis 6.2', () => {
  const client = useRedis({ program: 'redis-6.2' });

  test('the API is dated after 6.2 exactly where it is missing', async () => {
    const real = await sandboxNames(client);
    for (const { name, since = '2.6' } of API.values()) {
      if (!name.startsWith('server')) expect(real.includes(name), name).toBe(Number.parseFloat(since) <= 6.2);
    }
  });
});

describe.skipIf(lacks('redis'))('against real Redis', () => {
  const client = useRedis();

  async function expectSameVerdict(source: string) {
    const reply = await client.send('SCRIPT', 'LOAD', source);
    const problem = problemOf(source);
    expect(problem === undefined, `${JSON.stringify(source.slice(0, 200))}: ${reply} ${problem}`).toBe(
      reply[0] === '$',
    );
  }

  test('any run of tokens is accepted or refused alike', async () => {
    const tokens = `a b 1 1. .5 0x1 0x1p2 0x.1 1e 1e+1 0xg 3a '' ',' ';' '=' 'end' 'return' "\\q" '\\256' [[x]] [=[]=] --[[c]] --[=
      ( ) { } [ ] , ; . .. ... : = == - # ^ not and nil return break local function end do if then else while repeat until for in`;
    const frames = ['_', 'return _', 'local t = {_}', 'f(_)', 'while a do _ end', 'function f(_) end', 'a = 1 _'];
    const token = fc.tuple(fc.constantFrom(...tokens.split(/\s+/)), fc.constantFrom(' ', ' ', '', '\n'));
    const source = fc
      .tuple(fc.constantFrom(...frames), fc.array(token, { maxLength: 4 }))
      .map(([frame, words]) => ` ${frame.replace('_', () => words.flat().join(''))}`);
    await fc.assert(fc.asyncProperty(source, expectSameVerdict), runs(3000));
  });

  test.each([
    'do return;; end',
    'return;',
    'while a do break; end',
    'f\n(1)',
    'return 0X1P4',
    "a = 1 'return'",
    "f('a' ')'",
    'f[[a\nb]](1)',
    'f"a\\\r\nb" --[[c]] (1) f[[\n]](2)',
    'f[[a\nb]]\n(1)',
    'f[[a\nb]](1) f\n(2)',
  ])('%j is accepted or refused alike', expectSameVerdict);

  test.each([' + a', ' or a', ' and a == 1', ' * 2 - a'])('a long chain of%s is accepted', (link) =>
    expectSameVerdict(`local a = ARGV[1] return a${link.repeat(5000)}`),
  );

  const names = (count: number, from = 0) => Array.from({ length: count }, (_, at) => `v${from + at}`).join(',');
  test.each([
    ['blocks', 195, (n: number) => `${'do '.repeat(n)}${'end '.repeat(n)}`],
    ['branches', 195, (n: number) => `${'if a then '.repeat(n)} a = 1 ${'end '.repeat(n)}`],
    ['tables', 195, (n: number) => `return ${'{'.repeat(n)}${'}'.repeat(n)}`],
    ['parentheses', 195, (n: number) => `return ${'('.repeat(n)}1${')'.repeat(n)}`],
    ['spaced parentheses', 195, (n: number) => `return ${'(\n '.repeat(n)}1${')'.repeat(n)}`],
    ['parenthesized right operands', 96, (n: number) => `return ${'a + ('.repeat(n)}1${')'.repeat(n)}`],
    ['parenthesized left operands', 195, (n: number) => `return ${'('.repeat(n)}a${' + 1)'.repeat(n)}`],
    ['parenthesized bases', 195, (n: number) => `${'('.repeat(n)}a${').b'.repeat(n)} = 1`],
    ['parenthesized arguments', 96, (n: number) => `${'f(('.repeat(n)}1${'))'.repeat(n)}`],
    ['parenthesized items', 96, (n: number) => `return ${'{('.repeat(n)}1${')}'.repeat(n)}`],
    [
      'parentheses in blocks',
      96,
      (n: number) => `${'do '.repeat(n)} a = ${'('.repeat(n)}1${')'.repeat(n)} ${'end '.repeat(n)}`,
    ],
    ['calls', 195, (n: number) => `return ${'f('.repeat(n)}1${')'.repeat(n)}`],
    ['joins', 195, (n: number) => `return a${'..a'.repeat(n)}`],
    ['functions', 96, (n: number) => `${'return function() '.repeat(n)}${'end '.repeat(n)}`],
    ['locals', 197, (n: number) => `local ${names(n)}`],
    ['upvalues', 57, (n: number) => `local ${names(n)} return function() return ${names(n)} end`],
    ['arguments', 245, (n: number) => `f(${names(n)})`],
  ])('the limit on %s is the same', async (_name, from, build) => {
    for (let count = from; count < from + 7; count++) await expectSameVerdict(build(count));
  });

  test('the API lists exactly what the sandbox has', async () => {
    const real = await sandboxNames(client);
    const listed = [...API.values()].filter(
      ({ name, only }) => only !== 'valkey' && !/^server|register_function/.test(name),
    );
    expect(listed.map(({ name }) => name).sort()).toEqual(real.sort());
  });

  test('a loading library reaches only the names that we say', async () => {
    for (const { name, only } of API.values()) {
      if (only === 'valkey' || name.startsWith('server')) continue;
      const code = `#!lua name=lib\nlocal x = ${name} redis.register_function('f', function() end)`;
      expect((await client.send('FUNCTION', 'LOAD', 'REPLACE', code))[0] === '$', name).toBe(isAvailableAtLoad(name));
    }
  });
});
