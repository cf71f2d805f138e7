import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findHostScripts, isComplete } from '../../../core/hosts/hosts';
import { locateRange, toFileRange } from '../../../core/script/locations';
import { inferSignature } from '../../../core/script/signature';
import { writeFiles } from '../../support/folders';
import { runs } from '../../support/runs';

/** `name: bytes`, with `<name>` for a value that is known only at run time. */
const show = ({ host, bytes, segments }) =>
  `${host.name}${host.isFragment ? ' (fragment)' : ''}: ${segments.map(({ name, start, end }) => (name ? `<${name}>` : bytes.slice(start, end))).join('')}`;
const found = (ending, text) => findHostScripts(`app.${ending}`, text.replaceAll('§', '$')).map(show);
const foundIn = (files, main = Object.keys(files)[0]) => {
  const file = writeFiles({ '.git/HEAD': '', ...files })(main);
  return findHostScripts(file, readFileSync(file, 'utf8'));
};

describe('constants and fragments of the same file are put in', () => {
  it.each([
    ['js', 'const N = 60 * 2; const a = `return KEYS[1] + §{N}`'],
    ['js', 'const L = Object.freeze({ n: 120 }); const a = "return KEYS[1] + " + L.n'],
    ['js', 'const P = "return KEYS[1]"; const a = P + " + " + (100 + 20)'],
    ['js', 'let a = "return KEYS[1]"; a += " + 120"; redis.eval(a)'],
    ['js', 'const plus = (n) => ` + §{n}`; const a = `return KEYS[1]§{plus(120)}`'],
    ['js', 'const a = "return KEYS[1] + LIMIT".replace("LIMIT", 120)'],
    ['js', 'const lines = ["return KEYS[1]", "+ 120"]; const a = lines.join(" ")'],
    ['ts', 'enum E { N = 120 }\nclass C { static P = " + "; a = `return KEYS[1]§{C.P}§{E.N}` as const }'],
    ['py', 'N = 120\nclass C:\n  P = "+"\n  def a(self):\n    return f"return KEYS[1] {self.P} {N}"'],
    ['py', 'T = "return KEYS[1] + {n}"\na = T.format(n=120)'],
    ['py', 'a = "return KEYS[1] + {n}"\ndef f():\n  r.eval(a.format(n=120))'],
    ['py', 'a = "return %(k)s + %(n)d" % {"n": 120, "k": "KEYS[1]"}'],
    ['py', 'a = Template("return KEYS[1] + $n").substitute(n=120)'],
    [
      'go',
      'package p\nconst (\n m, n = 1, 120\n)\nvar a = redis.NewScript(fmt.Sprintf(`return %[2]s + %[1]d`, n, "KEYS[1]"))',
    ],
    [
      'go',
      'package p\nfunc f() {\n var a strings.Builder\n a.WriteString("return KEYS[1]")\n a.WriteString(" + 120")\n r.Eval(a.String())\n}',
    ],
    ['rb', 'module M\n  N = 120\n  def self.a\n    <<~LUA.chomp\n      return KEYS[1] + #{M::N}\n    LUA\n  end\nend'],
    ['go', 'package p\nvar a = strings.NewReplacer("N", "120", "1 ", "", "120", "0").Replace("return KEYS[1] + N")'],
    [
      'go',
      'package p\nfunc f() {\n var a bytes.Buffer\n fmt.Fprintf(&a, "return KEYS[%d]", 1)\n fmt.Fprint(&a, " + 120")\n r.Eval(a.String())\n}',
    ],
    [
      'cs',
      'class C { void F() { var a = new StringBuilder(); a.Append("return KEYS[1]").AppendFormat(" + {0}", 120); db.ScriptEvaluate(a.ToString()); } }',
    ],
    ['java', 'class C { String a = StrUtil.format("return KEYS[1] + {}", 120); }'],
    ['rb', 'a = format("return KEYS[1] + %<n>d", n: 120)'],
    ['java', 'class C { static final int N = 120; void a() { eval("return KEYS[1] + " + N); } }'],
    ['java', 'class C { String p; C() { this.p = " + "; } void a() { eval("return KEYS[1]" + p + 120L); } }'],
    [
      'java',
      'class C { void f() { StringBuilder a = new StringBuilder(); a.append("return KEYS[1]").append(" + "); a.append(120); eval(a.toString()); } }',
    ],
    ['java', 'class C { String a = new StringBuilder("return ").append("KEYS[1] + ").append(120).toString(); }'],
    ['java', 'class C { String a = String.format(Locale.ROOT, "return %2$s + %1$d", 120, "KEYS[1]"); }'],
    ['cs', 'class C { const int N = 120; static string P => "return KEYS[1]"; string a = $"{P} + {N}"; }'],
    [
      'php',
      '<?php class C { const N = 120; static function a() { $p = "+"; return "return KEYS[1] $p " . self::N; } }',
    ],
    ['php', '<?php $p = "return KEYS[1]"; $a = sprintf("$p + %d", 120);'],
    ['rs', 'const N: u32 = 120; fn a() { Script::new(&format!("return {} + {N}", "KEYS[1]")); }'],
    ['kt', 'object O {\n const val N = 120\n const val P = "return KEYS[1]"\n val a = "$P + §{O.N}"\n}'],
    ['scala', 'object O {\n val N = 120\n val P = "return KEYS[1]"\n val a = s"$P + §{O.N}"\n}'],
    ['ex', 'defmodule M do\n  @n 120\n  @p "return KEYS[1]"\n  def a, do: @p <> " + #{@n}"\nend'],
    ['c', '#define P "return KEYS[1]"\n#define N "120"\nconst char *a = P " + " N;'],
    ['cpp', 'namespace n { constexpr int N = 120; }\nconst std::string a{"return KEYS[1] + " + std::to_string(n::N)};'],
    ['lua', 'local N = 120\nlocal a = ("return KEYS[1] + %d"):format(N)'],
    ['lua', 'local a = table.concat({"return KEYS[1]", "120"}, " + ")'],
  ])('%s: %j', (ending, text) => {
    expect(found(ending, text)).toEqual(['a: return KEYS[1] + 120']);
  });
});

describe('a value that depends on the run is never taken for a constant', () => {
  it.each([
    ['js', 'const n = 1; function a(n) { return `return KEYS[1] + §{n}` }'],
    ['js', 'const n = 1; function a({ n }) { return `return KEYS[1] + §{n}` }'],
    ['js', 'const n = 1; function a() { for (const n of l) eval(`return KEYS[1] + §{n}`) }'],
    ['js', 'let n = 1; function set(v) { n = v }; const a = () => `return KEYS[1] + §{n}`'],
    ['js', 'function a() { let n = 1; if (x) n = 2; eval(`return KEYS[1] + §{n}`) }'],
    ['js', 'function a() { for (let n = 0; n < 3; n++) eval(`return KEYS[1] + §{n}`) }'],
    ['js', 'function a() { let n = 1; while (x) { eval(`return KEYS[1] + §{n}`); n = 2 } }'],
    ['js', 'function b() { const n = 1 }; const a = `return KEYS[1] + §{n}`'],
    ['js', 'const o = { n: 1 }; const a = `return KEYS[1] + §{n}`'],
    ['js', 'const n = m, m = n; const a = `return KEYS[1] + §{n}`'],
    ['py', 'n = 1\ndef a(n=2):\n  return f"return KEYS[1] + {n}"'],
    ['py', 'if x:\n  n = 1\nelse:\n  n = 2\na = f"return KEYS[1] + {n}"'],
    ['py', 'n = 1\ndef f():\n  global n\n  n = 2\ndef a():\n  return f"return KEYS[1] + {n}"'],
    ['py', 'n = 1\na = "return KEYS[1] + %03d" % n'],
    ['java', 'class C { int n = 1; void set(int v) { this.n = v; } void a() { eval("return KEYS[1] + " + n); } }'],
    ['java', 'class C { double n = 1; String a = "return KEYS[1] + " + n; }'],
    ['go', 'package p\nconst (\n n Color = iota\n)\nvar a = fmt.Sprintf("return KEYS[1] + %d", n)'],
    ['kt', 'class C(val n: Int = 1) {\n val a = "return KEYS[1] + $n"\n}'],
    ['rb', 'def a(n = 1)\n  "return KEYS[1] + #{n}"\nend'],
    ['ex', 'defmodule M do\n  @n 1\n  def a(n), do: "return KEYS[1] + #{n}"\nend'],
  ])('%s: %j', (ending, text) => {
    expect(found(ending, text)).toEqual(['a: return KEYS[1] + <n>']);
  });
});

describe('constants are imported', () => {
  const USE = 'return KEYS[1] + ';
  it.each([
    {
      'a.ts': `import { M as N } from './lib/index.js'; const a = '${USE}' + N`,
      'lib/index.ts': "export * from './n'",
      'lib/n.ts': 'export const M = 120',
    },
    { 'a.js': `const lib = require('./n'); const a = '${USE}' + lib.N`, 'n.js': 'module.exports = { N: 120 }' },
    { 'src/x/a.ts': `import { L } from '@/n'; const a = '${USE}' + L.N`, 'src/n.ts': 'export const L = { N: 120 }' },
    { 'p/q/a.py': `from ..n import (N,\n M)\na = f"${USE}{N}"`, 'p/n.py': 'N = 120' },
    { 'p/a.py': `from p import n\na = f"${USE}{n.N}"`, 'p/n.py': 'N = 120', 'p/__init__.py': '' },
    { 'a.go': `package p\nvar a = "${USE}" + n`, 'b.go': 'package p\nconst n = "120"' },
    {
      'a.go': `package p\nimport "example.com/m/base"\nvar a = "${USE}" + base.N`,
      'base/b.go': 'package base\nconst N = "120"',
    },
    {
      'src/x/A.java': `import y.B;\nclass A { String a = "${USE}" + B.N; }`,
      'src/y/B.java': 'class B { static final int N = 120; }',
    },
    {
      'src/x/A.java': `import static y.B.*;\nclass A { String a = "${USE}" + N; }`,
      'src/y/B.java': 'class B { static final int N = 120; }',
    },
    { 'A.java': `class A extends B { String a = "${USE}" + N; }`, 'B.java': 'class B { static final int N = 120; }' },
    {
      'x/A.cs': `class A { string a = $"${USE}{B.N}"; }`,
      'y/Limits.cs': 'static class B { public const int N = 120; }',
    },
    { 'a.rb': `a = "${USE}#{M::N}"`, 'lib/m.rb': 'module M\n  N = 120\nend' },
    { 'src/a.php': `<?php\nuse App\\Y\\B;\n$a = '${USE}' . B::N;`, 'src/Y/B.php': '<?php class B { const N = 120; }' },
    {
      'src/a.rs': `use crate::n::{M, N};\nfn a() { eval(format!("${USE}{}", N)); }`,
      'src/n.rs': 'pub const N: u8 = 120;',
    },
    { 'A.kt': `val a = "${USE}" + B.N`, 'B.kt': 'class B {\n companion object {\n const val N = 120\n }\n}' },
    { 'a.ex': `a = "${USE}#{App.B.n()}"`, 'b.ex': 'defmodule App.B do\n  def n, do: 120\nend' },
    { 'a.c': `#include "n.h"\nchar *a = "${USE}" N;`, 'n.h': '#define N "120"\n' },
    {
      'app/a.lua': `local n = require("app.n")\nlocal a = "${USE}" .. n.N`,
      'app/n.lua': 'local _M = {}\n_M.N = 120\nreturn _M',
    },
  ])('%j', (files) => {
    expect(foundIn(files).map(show)).toEqual(['a: return KEYS[1] + 120']);
  });

  describe('a package that is imported whole', () => {
    const limits = (n) => `class B { static final int N = ${n}; }`;
    const at = () => writeFiles({ '.git/HEAD': '', 'x/A.java': '', 'y/B.java': limits(120), 'y/C.java': 'class C {}' });
    const calls = (count) => `import y.*;\nclass A { void f() {${` pool.send("${USE}" + B.N);`.repeat(count)} } }`;

    it('is read no more often for many calls than for one', () => {
      const reads = (count) => {
        const files: string[] = [];
        const scripts = findHostScripts(at()('x/A.java'), calls(count), (file) => void files.push(path.basename(file)));
        expect(scripts.map(({ bytes }) => bytes)).toEqual(Array(count).fill('return KEYS[1] + 120'));
        return files;
      };
      expect(reads(20)).toEqual(reads(1));
    });

    it('counts as the editor shows it', () => {
      const read = (file) => (file.endsWith('B.java') ? limits(7) : undefined);
      expect(findHostScripts(at()('x/A.java'), calls(1), read)[0].bytes).toBe('return KEYS[1] + 7');
    });
  });

  const JOINED = {
    'app.ts': "import { HELPERS, BODY } from './parts'\nconst lockScript = HELPERS + BODY\nredis.eval(lockScript)",
    'parts.ts':
      'export const HELPERS = `local function f() return KEYS[1] end\n`\nexport const BODY = `return f(ARGV[1])`',
  };

  it('places each byte in the file that has it', () => {
    const [script, ...others] = foundIn(JOINED);
    expect([show(script), others]).toEqual([
      'lockScript: local function f() return KEYS[1] end\nreturn f(ARGV[1])',
      [],
    ]);
    const { file, line } = locateRange(script, toFileRange(script, script.bytes.indexOf('ARGV')));
    expect([path.basename(file), line]).toEqual(['parts.ts', 3]);
  });

  it('knows a fragment by its use in another file', () => {
    expect(foundIn(JOINED, 'parts.ts').map(({ host }) => host.isFragment)).toEqual([true, true]);
  });

  it('knows a template that another file formats', () => {
    const files = { 'lua.py': 'T = "return {{KEYS[1], {n}}}"', 'app.py': 'from lua import T\nrun(T.format(n=2))' };
    expect(foundIn(files).map(show)).toEqual(['T: return {KEYS[1], 2}']);
  });
});

describe('a name', () => {
  it.each([
    ['java', 'class C { void lock() { Object reply = redis.eval("return KEYS[1]"); } }', 'lock'],
    ['js', 'const scripts = { lock: "return KEYS[1]" }', 'lock'],
    ['js', 'redis.defineCommand("lock", { lua: "return KEYS[1]" })', 'lock'],
    ['py', 'class C:\n  def f(self):\n    self.lock = r.register_script("return KEYS[1]")', 'lock'],
    ['rs', 'static LOCK: Lazy<Script> = Lazy::new(|| Script::new("return KEYS[1]"));', 'LOCK'],
    ['cs', 'class C { static readonly LuaScript Lock = LuaScript.Prepare("return KEYS[1]"); }', 'Lock'],
  ])('%s: %j', (ending, text, name) => {
    expect(found(ending, text)).toEqual([`${name}: return KEYS[1]`]);
  });
});

describe('a string gets no error for text that the program adds where we cannot follow it', () => {
  it.each([
    [
      'py',
      'def wrap(body):\n  return "local n = 120 " + body\na = wrap("return KEYS[1] + n")',
      'a: local n = 120 return KEYS[1] + n',
    ],
    [
      'go',
      'package p\nvar a = Library{Code: `#!lua name=%s\nredis.register_function("%s", f)`}',
      'Code: #!lua name=<value1>\nredis.register_function("<value2>", f)',
    ],
    ['lua', 'local a = render([[return KEYS[1] + {= n =}]])', 'a: return KEYS[1] + <n>'],
  ])('%s: %j', (ending, text, expected) => {
    expect(found(ending, text)).toEqual([expected]);
  });

  it.each([
    [{ 'a.js': 'run("return first(KEYS[1])")', 'b.lua': 'local function first() return KEYS[1] end' }, false],
    [{ 'a.py': '@redis_script\ndef f(key):\n  """return redis.call("GET", key)"""' }, false],
    [{ 'a.lua': 'local script = [[local n = 1 {% if a %} return KEYS[1] {% endif %}]]' }, false],
    [{ 'a.js': 'run("return frist(KEYS[1])")', 'b.lua': 'local function first() return KEYS[1] end' }, true],
    [{ 'a.js': 'const a = "return KEYS[1]"; args.push(a)' }, true],
  ])('%j', (files, complete) => {
    expect(foundIn(files).map((script) => [script.host.isFragment, isComplete(script)])).toEqual([[false, complete]]);
  });
});

it('lists a script that is also a part of another', () => {
  const text = 'const A = "return KEYS[1]", B = "local a = 1 " + A; redis.eval(A); redis.eval(B)';
  expect(found('js', text)).toEqual(['A: return KEYS[1]', 'B: local a = 1 return KEYS[1]']);
});

it('takes the names of inputs from the comment above a string, and from its parameters', () => {
  const names = (ending, text) => {
    const { keys, args } = inferSignature(findHostScripts(`app.${ending}`, text)[0]);
    return [keys.names, args.names];
  };
  const go = 'package p\n// KEYS[1] -> queue\n// --\n// ARGV[1] -> task ID\nvar a = redis.NewScript(`return KEYS[1]`)';
  expect(names('go', go)).toEqual([['queue'], ['task ID']]);
  const php = '<?php class C {\n/**\n * KEYS[1] - The queue\n */\nfunction a() {\nreturn "return KEYS[1]"; } }';
  expect(names('php', php)).toEqual([['queue'], []]);
  expect(names('cs', `var a = "return redis.call('SET', @key, @value)";`)).toEqual([[], ['key', 'value']]);
});

it('finds the scripts of a file that does not parse', () => {
  const text = 'class C { void f( { int = ; }\n String a = "return " + "KEYS[1]";\n void g() { if ( }';
  expect(found('java', text)).toEqual(['a: return KEYS[1]']);
});

it('gives up on a text that doubles with each constant, and reads a long chain', () => {
  const doubling = Array.from({ length: 60 }, (_, n) => `const a${n + 1} = a${n} + a${n}`).join('\n');
  const scripts = findHostScripts(
    'a.js',
    `const a0 = "redis.call('incr', KEYS[1]) -- ${'x'.repeat(1_000_000)}\\n"\n${doubling}`,
  );
  expect(scripts.length).toBeGreaterThan(0);
  expect(Math.max(...scripts.map(({ bytes }) => bytes.length))).toBeLessThan(2 ** 23);
  const [script] = findHostScripts('a.js', `const a = "return KEYS[1]"${' + " + 1"'.repeat(20_000)}`);
  expect(script.bytes).toBe(`return KEYS[1]${' + 1'.repeat(20_000)}`);
});

it('gives the text that JavaScript itself makes, however a script is cut into constants', () => {
  const lua = 'local n = redis.call(\'incr\', KEYS[1])\nreturn {n, "é\\n", ARGV[1]}';
  const cuts = fc.uniqueArray(fc.integer({ min: 25, max: lua.length - 1 }), { maxLength: 5 });
  fc.assert(
    fc.property(cuts, fc.array(fc.nat(2), { minLength: 6 }), (places, styles) => {
      const ends = [...places.sort((a, b) => a - b), lua.length];
      const parts = ends.map((end, index) => JSON.stringify(lua.slice(ends[index - 1] ?? 0, end)));
      const uses = parts.map(
        (part, index) => [part, `p${index}`, `\`$\{p${index}}\``][index === 0 ? 0 : styles[index]],
      );
      const constants = parts.map((part, index) => (uses[index] === part ? '' : `const p${index} = ${part}\n`));
      const text = `${constants.join('')}const script = ${uses.join(' + ')}`;
      const scripts = findHostScripts('a.js', text).map(({ bytes }) => Buffer.from(bytes, 'latin1').toString());
      expect(scripts).toEqual([new Function(`${text}; return script`)()]);
    }),
    runs(100),
  );
});
