import fc from 'fast-check';

type Source = fc.Arbitrary<string>;

export const words = (text: string): Source => fc.constantFrom(...text.trim().split(/\s+/));

/** A template whose holes are generators. */
export function lua(parts: TemplateStringsArray, ...holes: fc.Arbitrary<string | number>[]): Source {
  return fc.tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));
}

export const joined = (item: Source, separator: string, maxLength: number, minLength = 0): Source =>
  fc.array(item, { minLength, maxLength, size: 'max' }).map((items) => items.join(separator));

export const quote = (text: string) =>
  `"${text.replace(/[^\w %^$()[\].*+?-]/g, (byte) => `\\${String(byte.charCodeAt(0)).padStart(3, '0')}`)}"`;

export const number: Source = fc.oneof(
  words('0 1 2 3 -1 -0 0.5 2.5 -1.5 10 255 256 1e14 1e15 1e100 2^31 -2^31 2^32 2^53 2^63 2^64 1/0 -1/0 0.1 5e-324'),
  fc.integer({ min: -20, max: 20 }).map(String),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  fc.tuple(fc.integer(), fc.nat(12)).map(([whole, places]) => String(whole / 10 ** places)),
  fc.tuple(fc.maxSafeInteger(), fc.nat(60)).map(([whole, places]) => String(Math.trunc(whole / 7) / 2 ** places)),
  fc.tuple(fc.nat(9999), fc.nat(8)).map(([whole, places]) => String(whole / 2 ** places)),
);

export const numberText = joined(
  words('0 1 9 12 . . e E - + 0x x p f A inf nan inity ( ) \\0 \\32 \\t \\160'),
  '',
  6,
).map((text) => `"${text.replace(/\\(\d+)/g, (_, code) => `\\${code.padStart(3, '0')}`)}"`);

export const text = joined(fc.constantFrom(...'aaabbAB12 (),.%-]^\n\0\xe9'), '', 12).map(quote);

export const pattern = joined(
  words(`a a b 1 . . %a %d %s %w %p %A %S %z %c %x %u %l %. %% ( ( ) ) () (a) (.) (%w+) * * + + - ? ^ $ [ ] [^ [ab] [^a] [a-b]
    [%a-] []] [^]] [a-%d] %b() %bab %baa %b %f[%w] %f[%z] %f[^a] %f %1 %2 %0 % \0 \xe9`),
  '',
  6,
).map(quote);

export const value: Source = fc.oneof(
  words('nil true false {} {1,2,3} {"a","b",x=1} {3,nil,1} type "10" "0x10" "" "#" "a" 1 2 3 -1 0 1.5'),
  number,
  text,
);

const gap = fc.constantFrom(' ', ' ', ' ', '\n');
const operator = words('+ - * / % .. .. == ~= < <= > >= and and or or');

/** Locals and upvalues of each type. `m` has every metamethod, and `log` keeps the order of side effects. */
const PRELUDE = `local log = {}
local function note(...) log[#log + 1] = select('#', ...) return ... end
local meta = {}
for _, event in ipairs{'add', 'sub', 'mul', 'div', 'mod', 'pow', 'unm', 'concat', 'eq', 'lt', 'len', 'call'} do
  meta['__' .. event] = function(x, y) log[#log + 1] = event .. type(x) .. type(y) return #log end
end
local u, t, m, m2 = 7, {1, 2, x = {y = 3}, f = note}, setmetatable({}, meta), setmetatable({}, meta)
local function swap() t = {x = {}, f = note} u = 8 return 1 end
local kept = {}`;

const variable = words('a a b b c u u t.x t.x.y t[1] t[a] t.z');

const { expression, block } = fc.letrec<Record<'expression' | 'statement' | 'block', string>>((tie) => {
  const [inner, body] = [tie('expression'), tie('block')];
  const list = joined(inner, ', ', 3);
  const field = fc.oneof(inner, lua`k = ${inner}`, lua`[${fc.nat(5)}] = ${inner}`);
  return {
    expression: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'expression', withCrossShrink: true },
      { weight: 4, arbitrary: fc.oneof(variable, words('1 2 3 0 -0 0.5 "4" "s" nil true false m m2 t ... swap()')) },
      { weight: 4, arbitrary: lua`${inner}${gap}${operator}${gap}${inner}` },
      lua`(${inner})`,
      lua`${words('not - #')}${gap}${inner}`,
      lua`${words('note note t.f t:f m a select')}(${gap}${list})`,
      lua`(${inner})${words('.x [1] :len() ^2')}`,
      lua`{${joined(field, ', ', 4)}}`,
    ),
    statement: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'statement' },
      { weight: 3, arbitrary: lua`${joined(variable, ', ', 3, 1)} =${gap}${joined(inner, ', ', 3, 1)}` },
      lua`local ${joined(words('a b c'), ', ', 3, 1)} = ${joined(inner, ', ', 3, 1)}`,
      lua`note(${list})`,
      words('a b c').map((name) => `kept[#kept + 1] = function() ${name} = {${name}} return ${name} end`),
      lua`if ${inner} then ${body} elseif ${inner} then ${body} else ${body} end`,
      lua`for a = 1, ${words('2 "2" 0 nil t')}${gap}do ${body} if ${inner} then break end end`,
      lua`for b, c in ${words('pairs{4,x=5} ipairs{6,7} next,{8} u')} do ${body} end`,
      lua`do local n = 0 while n < 2 do n = n + 1 ${body} end end`,
      lua`do local n = 0 repeat n = n + 1 ${body} until n > 1 or ${inner} end`,
      lua`log[#log + 1] = {pcall(function(a, ...) ${body} return ${list} end, ${inner}, 2)}`,
      lua`a, b = coroutine.resume(coroutine.create(function(...) ${body} coroutine.yield(${list}) end), 3)`,
    ),
    block: joined(tie('statement'), '\n', 3),
  };
});

const inFunction = (body: Source) =>
  body.map(
    (code) => `${PRELUDE}
local function main(a, b, ...) local c ${code} end
local results = {pcall(main, 1, 2, 3, nil)}
for i, read in ipairs(kept) do kept[i] = read() end
return results, log, kept, t, u`,
  );

export const expressionProgram = inFunction(lua`return ${expression}`);
export const program = inFunction(lua`${block} ${block} return a, b, c`);

const token = fc.oneof(
  words(`and break do else elseif end false for function goto if in local nil not or repeat return then true until while
    + - * / // % ^ # & ~ | << == ~= <= > = = ( ( ) ) { } [ ] ; ; : :: , , . .. ... x x y f 1 1. .5 1e 1e+2 0x 0xA 0x.8p1 1..2 3x
    "s" 's " \\ "\\300" "\\x41\\z\\u{41}" [[ ]] [[s]] [=[ ]=] [= -- --[[ --[==[ \0 \x01 \x7f \xe9 @`),
  fc.constantFrom('\n', '\r\n', '\n\r', '\r', '"\\\n"', '\f'),
);

/** Token soup, and good code with a token put in, changed or left out. */
export const brokenSource = fc.oneof(
  fc.tuple(fc.array(token, { maxLength: 8 }), fc.constantFrom(' ', '')).map(([tokens, glue]) => tokens.join(glue)),
  fc.tuple(block, fc.nat(), fc.nat(1), fc.array(token, { maxLength: 2 })).map(([code, place, removed, added]) => {
    const tokens = code.split(/ |(?=[(),])/);
    return tokens.toSpliced(place % (tokens.length + 1), removed, ...added).join(' ');
  }),
);

const key = fc.oneof(
  fc.integer({ min: -1, max: 20 }).map(String),
  fc.nat(70).map(String),
  fc.nat(25).map((count) => `"${'key:'.repeat(count % 12)}${count}"`),
  words('true false 1.5 2^31 1e15 -0.25 1700000000123'),
);

/** Redis's collector is stopped, as it forgets the keys of removed entries, at times that no script can know. */
export const tableProgram = lua`collectgarbage('stop')
local t = {${joined(fc.oneof(words('1 nil 2 3 unpack{1,nil,3}'), lua`[${key}] = ${words('1 1 nil')}`), ', ', 20)}}
local lengths = {}
${joined(
  lua`${fc.oneof(
    { weight: 5, arbitrary: lua`t[${key}] = ${words('1 2 nil')}` },
    words('t[#t+1]=3 t[#t]=nil table.insert(t,4) table.remove(t) table.remove(t,1) table.insert(t,2,5)'),
    lua`for i = ${fc.nat(9)}, ${fc.nat(40)}, ${words('1 1 2 3')} do t[i] = ${words('i nil')} end`,
    fc.constant('for k in pairs(t) do if #tostring(k) % 2 == 0 then t[k] = nil end end'),
  )} lengths[#lengths + 1] = #t`,
  '\n',
  40,
)}
collectgarbage('restart')
return t, table.concat(lengths, ' ')`;
