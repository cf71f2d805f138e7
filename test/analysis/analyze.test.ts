import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyze } from '../../analysis/analyze';
import { describeValue } from '../../analysis/describe';
import { pathAt } from '../../core/lua/syntax-tree';
import { scriptFromBytes } from '../../core/script/load';
import { FIXTURES } from '../lint/rules/fixtures';
import { applyFix, lint } from '../lint/rules/linting';
import { runs } from '../support/runs';

function analyzed(source: string) {
  const analysis = analyze(scriptFromBytes(source, 'script.lua'));
  if ('problem' in analysis) throw new Error(analysis.problem.message);
  return analysis;
}

test.each([
  ["local x = redis.call('GET', KEYS[1]) return x", 'string | false'],
  ["local x = redis.call('GET', KEYS[1]) if not x then return end return x", 'string'],
  ["redis.setresp(3) local x = redis.call('ZSCORE', KEYS[1], 'a') return x", '{ double = number } | nil'],
  ["local x = redis.pcall('TYPE', KEYS[1]) return x", '{ ok = string } | { err = string }'],
  ["local x = 0 for _ = 1, 2 do x = 'a' end return x", 'number | string'],
  ['local function id(v) return v end id(1) local x = id(ARGV[1]) return x', 'string | nil'],
  ['local x = cjson.decode(ARGV[1]) return x', 'any'],
])('the last name in %s is %s', (source, type) => {
  const { chunk, ...analysis } = analyzed(source);
  const value = analysis.valueOf(pathAt(chunk, source.length).at(-1) ?? chunk);
  expect(value && describeValue(value)).toBe(type);
});

describe('no text crashes the analysis', () => {
  const check = (source: string) => {
    for (const { range, fixes } of lint(source, {
      target: 'redis-7.0',
      inputs: { cases: [{ source: 'a case', args: 1 }] },
    })) {
      expect(0 <= range.start && range.start <= range.end && range.end <= source.length).toBe(true);
      for (const fix of fixes) expect(applyFix(source, fix)).not.toBe(source);
    }
  };

  test('any text', () => fc.assert(fc.property(fc.string({ unit: 'grapheme' }), check), runs(200)));

  test('scripts with tokens swapped for those of others', () => {
    const scripts = FIXTURES.map(({ source }) => source.match(/\s+|'[^']*'|\w+|./g) ?? []);
    const words = [...new Set(scripts.flat())];
    const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...words, '')), { minLength: 1, maxLength: 2 });
    const edited = fc
      .tuple(fc.constantFrom(...scripts), edits)
      .map(([tokens, changes]) =>
        changes.reduce((all, [at, word]) => all.with(at % all.length, word), tokens).join(''),
      );
    fc.assert(fc.property(edited, check), runs(2000));
  });

  test('any program', () => {
    const name = fc.constantFrom('a', 'b', 'f');
    const callee = fc.constantFrom(
      ...`f a b.x a:sub redis.call redis.pcall pcall xpcall unpack type tonumber tostring assert error ipairs pairs next select
      table.insert table.remove table.concat table.getn math.min math.floor string.format cjson.encode setmetatable
      redis.setresp redis.register_function`.split(/\s+/),
    );
    const atom = fc.constantFrom(
      ...`a b f nil true false 0 1 3 0.5 1e999 KEYS ARGV ARGV[1] a[1] a[b] a.ok a.err 'GET' 'HMGET' 'SET' 'ZRANGE' 'XREAD'
      'TYPE' 'table' '' {} ... redis redis.call('HGETALL',a) redis.call('GET',b)`.split(/\s+/),
    );
    const { block } = fc.letrec<{ block: string; statement: string; value: string; list: string }>((tie) => {
      const form = (template: string) => {
        const parts = { V: tie('value'), B: tie('block'), L: tie('list'), N: name, C: callee };
        const pieces = template.split(/([VBLNC])/).map((piece) => parts[piece as 'V'] ?? fc.constant(piece));
        return fc.tuple(...pieces).map((all) => all.join(''));
      };
      const depth = { maxDepth: 4, depthIdentifier: 'program' };
      const operators = ['+', '*', '/', '-', '..', '==', '~=', '<', 'and', 'or'].map((operator) => `(V ${operator} V)`);
      const values = [
        ...operators,
        'not V',
        '#(V)',
        '(V)[V]',
        'C(L)',
        'C(L)',
        '{L}',
        '{x=V,[ V]=V}',
        'function(N,...) B end',
      ];
      const statements = `N = V|local N, N = L|N[V] = V|N.x = V|C(L)|if V then B elseif V then B else B end|if V then return L end|while V do B end|repeat B until V|for N = V, V do B end|for N, N in C(V) do B if V then break end end|local function f(N, ...) B return L end`;
      return {
        value: fc.oneof(depth, { arbitrary: atom, weight: 20 }, ...values.map(form)),
        list: fc.array(tie('value'), { maxLength: 4 }).map((all) => all.join(', ')),
        statement: fc.oneof(depth, fc.constant('a = b'), ...statements.split('|').map(form)),
        block: fc.array(tie('statement'), { minLength: 1, maxLength: 4 }).map((all) => all.join(';\n')),
      };
    });
    const start = fc.constantFrom('', '#!lua name=lib\n');
    fc.assert(
      fc.property(start, block, (line, code) => check(`${line}local a, b, f\n${code}\nreturn a`)),
      runs(300),
    );
  });
});

describe('the work done stays in proportion to the script', () => {
  test('with calls that double at each level', () => {
    const levels = Array.from(
      { length: 40 },
      (_, at) => `local function f${at + 1}(x) return f${at}(x) + f${at}(x) end`,
    );
    const { uses } = analyzed(`local function f0(x) return x end\n${levels.join('\n')}\nreturn f40(1)`);
    expect(uses.operation.length).toBeLessThan(20_000);
  });

  test('with deeply nested loops', () => {
    const source = `local n = 0 ${'while n < 5 do '.repeat(100)} n = n + nope ${'end '.repeat(100)}`;
    expect(lint(source)).toMatchObject([{ rule: 'undefined-global' }]);
  });
});
