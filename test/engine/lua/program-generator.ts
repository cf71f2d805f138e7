// Whole Lua programs from a seed. They know their variables' types, so most run far, and they always end.
import { RandomSource } from '../../../engine/random';
import { SHOW } from '../../support/script-comparison';

type Kind = 'number' | 'string' | 'list' | 'record' | 'function';

interface Scope {
  variables: { name: string; kind: Kind }[];
  depth: number;
  inLoop?: boolean;
  hasVarargs?: boolean;
  mayYield?: boolean;
}

// Redis's collector forgets the string keys of removed entries at unknown times, which changes the order of `pairs`.
// So records are never given a nil after they are made, unless they are shown at once.
const PRELUDE = `${SHOW}
local log, digest, fuel, kept = {}, '', 0, {}
local function note(...)
  local text = show(...)
  if #log < 60 then log[#log + 1] = text else digest = redis.sha1hex(digest .. text) end
  return ...
end
local Point = {}
Point.__index = Point
local function point(x, y) return setmetatable({x = x, y = y}, Point) end
function Point:sum(extra) return self.x + self.y + (extra or 0) end
Point.__add = function(a, b) return point(a.x + b.x, a.y + b.y) end
Point.__eq = function(a, b) return a.x == b.x end
Point.__lt = function(a, b) return a.y < b.y end
Point.__call = function(self, n, ...) return self.x * n, ... end
Point.__concat = function(a, b) return type(a) .. type(b) end
local lazy = setmetatable({}, {__index = function(_, k) return #tostring(k) end, __newindex = function(_, k, v) note(k, v) end})
local function count(...) return select('#', ...) end
local function down(n, total) if n <= 0 then return total end return down(n - 1, total + n) end
local function deep(n) if n <= 0 then return 0 end return 1 + deep(n - 1) end
local function blame(level) error('blamed', level) end
local function pass(level) return blame(level) end
local function upTo(limit) local i = 0 return function() i = i + 1 if i <= limit then return i, i * 2, 'x' end end end
`;

/** In a template, `$N`, `$S`, `$L`, `$R` and `$F` are expressions of a kind, and in lower case variables of it. */
const KINDS: Record<string, Kind> = { n: 'number', s: 'string', l: 'list', r: 'record', f: 'function' };

const choices = (text: string) => text.trim().split(/\s+\|\s+/);

const LITERALS: Record<Kind, string[]> = {
  number: choices('0 | 1 | 2 | 3 | 7 | (-1) | 0.5 | 2.25 | 100 | 1e15 | (2^31)'),
  string: choices(`'' | 'a' | 'key:1' | '12' | 'Some text, 42 or so' | '");throw 1//' | '\\0\\255'`),
  list: choices('{} | {1, 2, 3} | {5}'),
  record: choices('{x = 1, y = 2} | {y = 3, z = 4, x = 5} | point(1, 2)'),
  function: choices('count | math.max | note'),
};

/** `$C` is a condition, `$A` any value, `$V` a list of values, and `$B` a function's body. */
const EXPRESSIONS: Record<Kind, string[]> = {
  number:
    choices(`($N + $N) | ($N - $N) | ($N * 3) | ($N / 4) | ($N % 5) | ($N % ($N + 0.5)) | (- $N) | ($N ^ 2) | #$S | #$L |
    ($C and $N or $N) | ($l[$N] or 0) | ($l[1] or 0) | ($l[#$l] or 1) | $r.x | $r.y | ($r[$S] or 2) | point($N, $N):sum($N) |
    (point($N, 1) + point(2, $N)).y | (point($N, 2)($N)) | math.floor($N) | math.abs($N) | math.min($N, $N) | math.max($N, $N, $N) |
    (tonumber($S) or 0) | (($S):byte(1) or 0) | bit.band($N, 255) | bit.bxor($N, $N) | count($V) | (tonumber(($f($V))) or 0) |
    down(20, $N) | deep(5) | lazy[$S] | ('3' * $N) | (($S):find('1', 1, true) or 0) | math.sqrt(math.abs($N))`),
  string:
    choices(`(($S .. $S):sub(1, 40)) | ('k' .. $N) | ($N .. ':' .. $N) | tostring($N) | type($A) | (($S):sub($N)) |
    (($S):sub(2, -2)) | (($S):upper()) | string.format('%d/%s/%.2f', 5, #$S, $N) | (($S):gsub('%a', '%0.'):sub(1, 30)) |
    (($S):match('%d+') or 'none') | ($C and $S or $S) | (point(1, 2) .. $S) | string.char(65, 66) | table.concat({$N, $S}, ',', 1, 1) |
    cjson.encode(cjson.decode('[{"a":1,"b":[2]},{"a":3,"b":4},{"b":5,"a":6},{"a":7}]'))`),
  list: choices(
    `{$N, $N} | {$N, nil, $N} | {[2] = $N, $N} | {unpack($L, 1, 3)} | {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, $N}`,
  ),
  record: choices(
    '{x = $N, y = $N} | {y = $N, a = $N, b = 1, c = 2, x = $N} | {x = 1, y = $N, x = $N} | point($N, $N)',
  ),
  function: ['$B'],
};

const CONDITIONS =
  choices(`$N < $N | $N <= 2 | $N > $N | $N == $N | $S < $S | $S ~= $S | $S == 'a' | not ($C) | ($C and $C) |
  ($C or $C) | $l[2] | $r.z | $R == $R | point(1, $N) < point(2, $N) | point(1, $N) <= point(2, $N) | true | false | nil | fuel % 3 == 0`);

/** `$X` is a block, `$Y` one in a loop, and `#n` a new variable of a kind, in scope in the blocks after it. */
const STATEMENTS =
  choices(`$n = $N | $n = $N | $s = $S | $l = $L | $r = $R | $n, $s = $N, $S | $r.x = $N | $r[$S] = $N |
  $l[#$l % 40 + 1] = $N | $l[3] = $N | $l[2] = nil | table.insert($L, $N) | note(table.remove($L)) | lazy[$S] = $N | note($V) | note($V) |
  note($f($V)) | note({a = $A, b = $A, c = $A, $V}) | note({$V}) | kept[#kept % 9 + 1] = $B | redis.call('INCRBY', KEYS[1], 2) |
  note(pcall(function() local x = $A return $Z end)) | note(pcall(pass, fuel % 4)) | note(xpcall(function() return $Z end, note))`);

const BLOCK_STATEMENTS =
  choices(`if $C then $X end | if $C then $X else $X end | if $C then $X elseif $C then $X else $X end | do $X end |
  for #n = 1, 3 do $Y end | for #n = #$l % 4, 1, -1 do $Y end | for #n = 0, '1', 0.5 do $Y end |
  for #n, #n in ipairs({$N, $N}) do $Y end | for #s, #n in pairs({p = $N, q = 2, r = 3}) do $Y end | for #n in next, {4, 5} do $Y end |
  for #n, #n, #s in upTo(2) do $Y end | do local i = 0 while i < 3 and $C do i = i + 1; $Y end end |
  do local i = 0 while true do i = i + 1 if i > 2 then break end; $Y end end |
  do local i = 0 repeat local j = i; i = i + 1 kept[1] = function() j = j + 1 return j end do $Y end until j > 1 or $C end |
  for #n in coroutine.wrap(function() for i = 1, 2 do coroutine.yield(i) $W end end) do $Y end |
  do local co = coroutine.create(function(...) $W end) for i = 1, 3 do note(coroutine.resume(co, i)) end end`);

/** Expressions that fail for some values of `x`. */
const RISKS =
  choices(`$A + 1 | #$A | $A .. 'a' .. $A | ($A).k.j | $A < $A | ($A)() | $r.z.w | $r:missing() | missing | -($A) |
  math.floor($A) | ($S):rep($A and {}) | ipairs($A) and 1 | (function() for i = 1, $A do return i end end)() | $N / 0 | -(0 / 0) | $N % 0 |
  (function() ({})[$A] = 1 end)() | (function() math.pi = 3 end)() | (function() for _ in $A do break end end)()`);

export function generateProgram(seed: number, turns: number) {
  const random = new RandomSource(seed);
  const pick = <T>(items: T[]) => items[random.below(items.length)];
  const several = (most: number, make: () => string) => Array.from({ length: random.below(most + 1) }, make);
  let names = 0;

  function variable(kind: Kind, scope: Scope) {
    return pick(scope.variables.filter((other) => other.kind === kind).slice(-4)).name;
  }

  function expression(kind: Kind, scope: Scope): string {
    if (random.below(6) < scope.depth + 1) return random.below(3) > 0 ? variable(kind, scope) : pick(LITERALS[kind]);
    return fill(pick(EXPRESSIONS[kind]), scope);
  }

  function anyValue(scope: Scope) {
    return random.below(5) > 0 ? expression(pick(['number', 'string', 'list']), scope) : pick(['nil', 'false', 'true']);
  }

  function values(scope: Scope) {
    const last = [
      fill('$f($N)', { ...scope, depth: 9 }),
      'unpack({1, nil, 3}, 1, 3)',
      scope.hasVarargs ? '...' : '0',
      '1',
      'nil',
    ];
    return [...several(2, () => anyValue(scope)), pick(last)].join(', ');
  }

  function functionBody(scope: Scope) {
    const hasVarargs = random.below(3) === 0;
    const inner = { variables: [...scope.variables], depth: scope.depth, hasVarargs };
    const [first, text] = [declare('number', inner), declare('string', inner)];
    const start = `if fuel <= 0 then return end fuel = fuel - 1 ${first}, ${text} = tonumber(${first}) or 1, 'b'`;
    return `function(${first}, ${text}${hasVarargs ? ', ...' : ''}) ${start};\n${block(inner, true)} end`;
  }

  function declare(kind: Kind, scope: Scope) {
    scope.variables.push({ name: `v${names++}`, kind });
    return `v${names - 1}`;
  }

  function fill(template: string, outer: Scope): string {
    const scope = { ...outer, depth: outer.depth + 1, hasVarargs: outer.hasVarargs && !template.includes('function') };
    const inner = { ...scope, variables: [...scope.variables] };
    return template.replace(/#[ns]\b|\$\w/g, ([sign, letter]) => {
      if (sign === '#') return declare(KINDS[letter], inner);
      if (letter in KINDS) return variable(KINDS[letter], scope);
      if (letter.toLowerCase() in KINDS) return expression(KINDS[letter.toLowerCase()], scope);
      if (letter === 'C') return scope.depth > 6 ? 'fuel > 9' : fill(pick(CONDITIONS), scope);
      if (letter === 'A') return anyValue(scope);
      if (letter === 'V') return values(scope);
      if (letter === 'B') return functionBody(scope);
      if (letter === 'Z') return fill(pick(RISKS), scope);
      if (letter === 'W') return block({ ...scope, inLoop: false, mayYield: true });
      return block({ ...inner, inLoop: letter === 'Y' || scope.inLoop });
    });
  }

  function statement(scope: Scope) {
    const roll = random.below(12);
    if (roll < 3) {
      const kind = pick(Object.values(KINDS));
      const value = expression(kind, { ...scope, depth: scope.depth - 1 });
      return `local ${declare(kind, scope)} = ${value}`;
    }
    if (roll < 7 && scope.depth < 3) return fill(pick(BLOCK_STATEMENTS), scope);
    return fill(roll === 7 && scope.mayYield ? 'note(coroutine.yield($N))' : pick(STATEMENTS), scope);
  }

  function block(outer: Scope, returns = false): string {
    const scope = { ...outer, variables: [...outer.variables] };
    const statements = [...several(scope.depth === 0 ? 8 : 3, () => statement(scope)), statement(scope)];
    if (returns)
      statements.push(
        fill(pick(choices('return $N | return $V | return $f($V) | return | return math.floor($N)')), scope),
      );
    else if (scope.inLoop && random.below(4) === 0) statements.push(fill('if $C then break end', scope));
    return statements.join(';\n');
  }

  const scope: Scope = { variables: [], depth: 0 };
  const shared = Object.values(KINDS).map((kind) => `local ${declare(kind, scope)} = ${pick(LITERALS[kind])}`);
  return `${PRELUDE}${shared.join('\n')}
local function main() ${block(scope)} end
for turn = 1, ${turns} do
  fuel, v0 = 30, turn
  note(pcall(main))
  for _, closure in ipairs(kept) do note(pcall(closure, turn)) end
end
return {log, digest, show(v0, v1, v2)}`;
}
