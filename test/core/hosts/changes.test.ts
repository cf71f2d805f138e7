import { describe, expect, it } from 'vitest';
import { sha1 } from '../../../core/bytes';
import { certainSha, findHostScripts, isComplete } from '../../../core/hosts/hosts';

const AROUND = {
  go: (code) => `package p\n${code}`,
  php: (code) => `<?php\n${code}`,
  java: (code) => (code.includes('class') ? code : `class C { void f() { ${code} } }`),
  cs: (code) => (code.includes('class') ? code : `class C { void F() { ${code} } }`),
  scala: (code) => `object A { ${code} }`,
  ex: (code) => `defmodule A do\n${code}\nend`,
};
const scriptsIn = (ending, code) =>
  findHostScripts(`app.${ending}`, (AROUND[ending]?.(code) ?? code).replaceAll('§', '$')).filter(
    ({ host }) => !host.isFragment,
  );

describe('the SHA1 is that of the text after each change', () => {
  it.each([
    ['java', 'j.eval("return KEYS[1]\\n  + 1".replaceAll("\\\\s+", " "));'],
    ['java', 'j.eval(Joiner.on(" ").join("return KEYS[1]", "+ 1"));'],
    ['java', 'j.eval(Stream.of("return KEYS[1]", "+ 1").collect(Collectors.joining(" ")));'],
    ['java', 'var l = new ArrayList<String>(); l.add("return KEYS[1]"); l.add("+ 1"); j.eval(String.join(" ", l));'],
    ['cs', 'db.ScriptEvaluate(Regex.Replace(string.Empty + "return KEYS[1]\\n  + 1", @"\\s+", " "));'],
    ['kt', 'val script = buildString {\n append("return KEYS[1]")\n append(" + ").append(1)\n}'],
    ['kt', 'val script = StringBuilder().apply {\n append("return KEYS[1]")\n append(" + 1")\n}.toString()'],
    ['kt', 'val script = "return KEYS[1]\\n  + 1".replace(Regex("\\\\s+"), " ")'],
    ['kt', 'val script = """\n  #return KEYS[1] + 1\n """.trimMargin("#")'],
    ['scala', 'val script = """return KEYS[1]\n  #+ 1""".stripMargin(\'#\').replaceAll("\\n", " ")'],
    ['scala', 'val script = "return KEYS[1]" ++ " + 1"'],
    [
      'rs',
      'fn f() { let mut s = String::from("return KEYS[1]"); s.push(\' \'); write!(s, "+ {}", 1); Script::new(&s); }',
    ],
    ['rs', 'macro_rules! start { () => { "return KEYS[1]" }; }\nconst LUA: &str = concat!(start!(), " + 1");'],
    ['rs', 'fn f() { Script::new(&"return KEYS[1] N 1".replacen("N", "+", 1)); }'],
    ['ex', '@script "return KEYS[1]\\n  + 1" |> String.replace(~r/\\s+/, " ")'],
    ['ex', 'def f do\n s = "return KEYS[1]"\n s = s <> " + 1"\n Redix.command(c, ["EVAL", s, 1])\nend'],
    ['ex', "def f, do: :eredis.q(c, ['EVAL', 'return KEYS[1] + 1', 1])"],
    ['c', 'void f() { char b[99]; snprintf(b, 99, "return KEYS[1] + %d", 1); redisCommand(c, "EVAL %s 0", b); }'],
    ['c', 'void f() { char b[99] = "return KEYS[1]"; strcat(b, " + 1"); redisCommand(c, "EVAL %s 0", b); }'],
    ['cpp', 'void f() { std::ostringstream s; s << "return KEYS[1] +" << \' \' << 1; r.eval(s.str()); }'],
    ['php', '$r->eval(preg_replace(\'/\\s+/\', " ", "return KEYS[1]\\n  + 1"));'],
    ['php', '$r->eval(str_replace(["A", "B"], ["+ B", "1"], "return KEYS[1] A"));'],
    ['php', 'define("N", 1);\n$r->eval("return KEYS[1] + " . N);'],
    ['php', '$l = []; $l[] = "return KEYS[1]"; $l[] = "+ 1"; $r->eval(implode(" ", $l));'],
    ['lua', 'local script = ("return KEYS[1]\\n  + 1"):gsub("%s+", " ")'],
    ['lua', 'local fmt = string.format\nlocal script = fmt("return KEYS[1] + %d", 1)'],
    [
      'go',
      'var s = "return KEYS[1] + N"\nfunc init() {\n s = strings.ReplaceAll(s, "N", "1")\n x = redis.NewScript(s)\n}',
    ],
    ['go', 'var s = "return KEYS[1]"\nfunc init() { s += " + 1" }\nfunc f() { r.Eval(s) }'],
    ['go', 'const (\n A = iota\n B\n)\nvar s = redis.NewScript(fmt.Sprint("return KEYS[1] + ", B))'],
    ['go', 'var s = redis.NewScript(regexp.MustCompile(`\\s+`).ReplaceAllString("return KEYS[1]\\n + 1", " "))'],
    ['py', 's = r.register_script(re.sub(r"[\\n ]+", " ", "return KEYS[1]\\n + 1"))'],
    ['js', 'r.eval(`return KEYS[1]\n  +\n 1`.replace(/\\s+/g, " "))'],
    ['js', 'r.eval(`return  KEYS[1] + 1`.replace(/ +/, " "))'],
    ['js', 'const l = ["return KEYS[1]"]; l.push("+ 1"); r.eval(l.join(" "))'],
    ['rb', "LUA = <<-X.gsub(/^ {4}/, '').chomp\n    return KEYS[1] + 1\nX"],
  ])('%s: %s', (ending, code) => {
    expect(scriptsIn(ending, code).map(certainSha)).toEqual([sha1('return KEYS[1] + 1')]);
  });
});

describe('a change that is not followed leaves the text unknown', () => {
  const builder = 'StringBuilder s = new StringBuilder("return KEYS[1],");';
  it.each([
    ['java', `${builder} s.deleteCharAt(s.length() - 1); j.eval(s.toString());`],
    ['java', `${builder} s.setLength(s.length() - 1); j.eval(s.toString());`],
    ['java', `${builder} j.eval(s.deleteCharAt(14).toString());`],
    ['java', `${builder} s.insert(0, "local a;"); j.eval(s.toString());`],
    ['java', `${builder} addMore(s); j.eval(s.toString());`],
    ['java', `${builder} names.forEach(name -> s.append(name)); j.eval(s.toString());`],
    ['java', 'class C { @Value("§{n}") int n = 5; void f() { j.eval("return KEYS[1] + " + n); } }'],
    ['cs', `${builder} s.Length--; db.ScriptEvaluate(s.ToString());`],
    ['cs', 'class C { int N { get; set; } = 5; void F() { db.ScriptEvaluate($"return KEYS[1] + {N}"); } }'],
    ['kt', 'class A { var n = 5\n fun f() = eval("return KEYS[1] + $n") }'],
    ['kt', 'val script = listOf("return KEYS[1]", " + 1").joinToString(" ") { it.trim() }'],
    ['kt', 'val script = buildString {\n append("return KEYS[1]")\n if (a) append(" + 1")\n}'],
    ['scala', 'val script = Seq("return KEYS[1]", "+ 1").mkString(" ", "\\n", " ")'],
    ['rs', 'fn f() { let mut s = String::from("return KEYS[1],"); s.pop(); Script::new(&s); }'],
    ['cpp', 'void f() { std::string s = "return KEYS[1] + N"; boost::replace_all(s, "N", n); r.eval(s); }'],
    ['cpp', 'struct A { int n = 5; A(int m) : n(m) {} void f() { r.eval("return KEYS[1] + " + to_string(n)); } };'],
    ['go', 'func f() {\n var b strings.Builder\n b.WriteString("return KEYS[1]")\n more(&b)\n r.Eval(b.String())\n}'],
    ['rb', 's = "return KEYS[1] + N"\ns.gsub!("N", n)\nr.eval(s)'],
    ['js', 'r.eval("return KEYS[1] + 1".replace(/(\\d)/g, "$1$1"))'],
    ['js', 'const l = ["return KEYS[1]"]; if (a) l.push("+ 1"); r.eval(l.join(" "))'],
  ])('%s: %s', (ending, code) => {
    expect(scriptsIn(ending, code).map(isComplete)).toEqual([false]);
  });
});

describe('a script that the program rewrites can run, and has no certain SHA1', () => {
  it.each([
    ['lua', 'local script = core.string.compress_script([[ return KEYS[1] ]])'],
    [
      'lua',
      'local function m(s)\n s = s:gsub("%-%-.-\\n", "")\n log(s)\n if a then return end\n return s\nend\nlocal script = m([[ return KEYS[1] ]])',
    ],
    ['py', 'def m(s):\n  return "".join(l for l in s.splitlines())\nS = " return KEYS[1]"\nr.register_script(m(S))'],
    ['py', 'class S:\n  def __init__(self, t):\n    self.t = t.strip()\nlua = S(" return KEYS[1]")'],
    ['py', 's = r.register_script("""\nreturn KEYS[1]"""[1:])'],
    ['js', 'r.eval(`return KEYS[1]\n  + 1`.split("\\n").map((l) => l.trim()).join(" "))'],
    ['js', 'r.eval(oneLine`return KEYS[1]\n  + 1`)'],
    ['ex', '@script "return KEYS[1]\\n + 1" |> String.split() |> Enum.join(" ")'],
    ['go', 'var s = "return KEYS[1] + N"\nfunc Set(n string) { s = strings.ReplaceAll(s, "N", n) }'],
  ])('%s: %s', (ending, code) => {
    expect(scriptsIn(ending, code).map((script) => [isComplete(script), certainSha(script)])).toEqual([
      [true, undefined],
    ]);
  });

  it.each([
    ['py', 'def keep(s):\n  log(s)\n  return Script(s)\nlua = keep("return KEYS[1]")'],
    ['js', 'const lua = "return KEYS[1]"; trimQueue(lua, keys)'],
    ['rs', 'fn f() { let s = Script::new("return KEYS[1]"); s.arg(1).invoke(c); }'],
  ])('but not where it is only passed on, in %s: %s', (ending, code) => {
    expect(scriptsIn(ending, code).map(certainSha)).toEqual([sha1('return KEYS[1]')]);
  });
});

it.each([
  ['py', '# KEYS[1]: count\nlua = f"""return KEYS[1]\n+ {1}"""\n'],
  ['js', '// KEYS[1]: count\nconst lua = `return KEYS[1]\n+ §{1}`\n'],
  ['java', 'class C {\n // KEYS[1]: count\n String lua = """\n  return KEYS[1]\n  + 1""";\n}'],
  ['rb', '# KEYS[1]: count\nLUA = <<~LUA.chomp\n  return KEYS[1]\n  + 1\nLUA\n'],
])('lines that end in CR alone are read as others are, in %s', (ending, code) => {
  const [script] = scriptsIn(ending, code.replaceAll('\n', '\r'));
  expect([script.bytes, script.host.comment]).toEqual(['return KEYS[1]\n+ 1', ' KEYS[1]: count']);
});

it('an Elixir heredoc keeps the CR that ends its lines, and loses its indentation', () => {
  const [script] = scriptsIn('ex', '@a """\r  return KEYS[1]\r  """');
  expect(script.bytes).toBe('return KEYS[1]\r');
});

it('a call in a template language is no script', () => {
  expect(scriptsIn('cs', 'context.EvaluateCode($"redis.call(\'Get{type}\') |> return");')).toEqual([]);
});
