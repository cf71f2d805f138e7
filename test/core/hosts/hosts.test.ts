import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { toBytes } from '../../../core/bytes';
import { spellForHost } from '../../../core/hosts/host-edits';
import { findHostScripts, isComplete } from '../../../core/hosts/hosts';
import { applyEdits } from '../../../core/script/edits';
import { toFileRange } from '../../../core/script/locations';
import { runs } from '../../support/runs';

const r = String.raw;
/** Each script's bytes, with `?` for a value that is not known and `…` before a part of a script. */
const found = (ending, text) =>
  findHostScripts(`app.${ending}`, text).map(
    ({ bytes, segments: [first] }) =>
      (first.kind === 'hole' && first.end === 0 ? '…' : '') + bytes.replace(/__hole\d+/g, '?'),
  );
const DOLLAR = '$';

const EXACT = [
  ['js', 'r.defineCommand("a", { lua: "f(KEYS[1])" })', 'f(KEYS[1])'],
  ['rs', 'const A: &str = r#"return KEYS[1].."\\n"\r\n"#;', 'return KEYS[1].."\\n"\n'],
  ['rs', 'fn f() { Script::new("return \\\n    KEYS[1]..\\"\\x41\\u{e9}\\""); }', toBytes('return KEYS[1].."Aé"')],
  ['rs', 'lazy_static! { static ref A: Script = Script::new(concat!("return ", "KEYS[1]")); }', 'return KEYS[1]'],
  [
    'rs',
    'const A: &str = indoc! {"\n    if 1 then\n      return KEYS[1]\n    end\n"};',
    'if 1 then\n  return KEYS[1]\nend\n',
  ],
  [
    'kt',
    'val a = """\n    if 1 then\n      return KEYS[1].."\\n"\n    end\n  """.trimIndent()',
    'if 1 then\n  return KEYS[1].."\\n"\nend',
  ],
  ['kt', 'val a = """\n  |return KEYS[1]\n  | .. 1\n""".trimMargin()', 'return KEYS[1]\n .. 1'],
  ['kt', `val a = "return KEYS[1]..'\\$x${DOLLAR}{'$'}'"`, "return KEYS[1]..'$x$'"],
  ['scala', 'val a = """local k = KEYS[1]\n  |return k.."\\n" """.stripMargin', 'local k = KEYS[1]\nreturn k.."\\n" '],
  ['scala', `val a = s"""return KEYS[1]..'$$'\\n"""`, "return KEYS[1]..'$'\n"],
  ['ex', '@a """\n    return\\tKEYS[1]\n  """', '  return\tKEYS[1]\n'],
  ['ex', `a = ~S(return KEYS[1]..'\\n#{x}') <> ~s|\\n|`, "return KEYS[1]..'\\n#{x}'\n"],
  ['ex', 'a = " return KEYS[1] " |> String.trim()', 'return KEYS[1]'],
  ['cpp', 'const std::string a = R"lua(return KEYS[1]..")")lua";', 'return KEYS[1]..")"'],
  ['c', 'static const char *a = "return " /* " */\n "KEYS[1]\\n";', 'return KEYS[1]\n'],
  ['h', '#define A "return " \\\r\n  "KEYS[1]" // it is\r\n#define B 1\n', 'return KEYS[1]'],
  ['lua', 'local a = compress([=[\r\nreturn KEYS[1]\r\n]=])', 'return KEYS[1]\n'],
  ['lua', `local a = "return \\z\n  KEYS[1]" .. '..\\'\\065\\''`, "return KEYS[1]..'A'"],
  [
    'cs',
    'var a = LuaScript.Prepare("return {KEYS[1], @b, @a, @b, \'x@y @@z\'}");',
    "return {KEYS[1], ARGV[1], ARGV[2], ARGV[1], 'x@y @z'}",
  ],
  ['rb', 'A = <<~LUA\r\n    return\r\n\tKEYS[1]\n  LUA', 'return\n\tKEYS[1]\n'],
  ['rb', 'A = <<~LUA\n\treturn\n          KEYS[1]\n  LUA', 'return\n  KEYS[1]\n'],
  ['php', "<?php $a = trim(b' return KEYS[1] ');", 'return KEYS[1]'],
  [
    'java',
    `eval("if redis.call('DEL', KEYS[1]) == 1 then" + "return 1 end");`,
    "if redis.call('DEL', KEYS[1]) == 1 thenreturn 1 end",
  ],
  ['py', 'A = dedent("""\\\n  return KEYS[1],\\n  \\t1\n     """)', 'return KEYS[1],\n\t1\n'],
  ['rb', 'A = <<~LUA.chomp\n  return KEYS[1] \nLUA', 'return KEYS[1] '],
  ['js', `export const drop = "redis.call('del', KEYS[1])"`, "redis.call('del', KEYS[1])"],
  ['java', 'x = new RedisScript<Long>("local a = KEYS[1] f(a)");', 'local a = KEYS[1] f(a)'],
  ['js', r`const a = 'return \'\x41\u00e9\u{1F600}\ud83d\ude00\'\n..KEYS[1]'`, toBytes("return 'Aé😀😀'\n..KEYS[1]")],
  ['ts', 'const a: string = `\r\n  return KEYS[1] -- \\` \\\r\nx\r\n`;', '\n  return KEYS[1] -- ` x\n'],
  ['js', "const a = String.raw`return KEYS[1]..'\\n'`", r`return KEYS[1]..'\n'`],
  ['js', 'const a = lua`  return KEYS[1]\n`.trim()', 'return KEYS[1]'],
  ['js', `const re = /"/; const a = "return " + /* ' */\n 'KEYS[1]'`, 'return KEYS[1]'],
  ['js', `const a = [\n 'local k = KEYS[1]',\n 'return ' + 'k',\n].join('\\n')`, 'local k = KEYS[1]\nreturn k'],
  ['js', `log("got " + await redis.eval("return KEYS[1]"))`, 'return KEYS[1]'],
  ['js', `log(\`got ${DOLLAR}{await redis.eval("return KEYS[1]")}\`)`, 'return KEYS[1]'],
  ['py', 'A = """\\\r\nreturn KEYS[1]..\'\\d\\101\'\r\n"""', `${r`return KEYS[1]..'\dA'`}\n`],
  ['py', r`A = rb'return KEYS[1].."\n"'`, r`return KEYS[1].."\n"`],
  ['py', r`A = b'return KEYS[1].."\xff"'`, 'return KEYS[1].."\xff"'],
  ['py', 'A = ("return "  # it\'s\n  "KEYS[1]")\n"other"', 'return KEYS[1]'],
  ['py', 'A = f"return {{KEYS[1]}}"', 'return {KEYS[1]}'],
  [
    'py',
    'A = textwrap.dedent("""\n    if 1 then\n      return KEYS[1]\n    end\n    """).strip()',
    'if 1 then\n  return KEYS[1]\nend',
  ],
  ['py', 'A = "\\n".join(["local k = KEYS[1]", "return k"])', 'local k = KEYS[1]\nreturn k'],
  ['go', "var q = '\"'\nvar a = redis.NewScript(`\r\nreturn KEYS[1]..'\\n'`)", `\n${r`return KEYS[1]..'\n'`}`],
  ['go', r`a := "return KEYS[1]..\"\xff\u00e9\""`, 'return KEYS[1].."\xff\xc3\xa9"'],
  ['go', 'a := strings.Join([]string{"local k = KEYS[1]", "return k"}, " ")', 'local k = KEYS[1] return k'],
  [
    'rb',
    'A = <<~LUA.freeze\n    if 1 then\n\n      return KEYS[1]\n    end\n  LUA\nB = "x"',
    'if 1 then\n\n  return KEYS[1]\nend\n',
  ],
  ['rb', "A = <<-'LUA'\r\n  return KEYS[1]..'\\n#{x}'\r\n  LUA\r\n", "  return KEYS[1]..'\\n#{x}'\n"],
  ['rb', "f(<<A, <<B)\nit's\nA\nreturn KEYS[1]\nB\n", 'return KEYS[1]\n'],
  ['rb', "x = s.split(/'/)\nA = %q{return {KEYS[1]}}", 'return {KEYS[1]}'],
  ['rb', `A = 'return \\'\\n\\'' \\\n "..KEYS[1]\\s"`, r`return '\n'..KEYS[1] `],
  [
    'java',
    'String a = """\r\n    if 1 then  \r\n      return KEYS[1] \\\r\n    end\\s\r\n  """;',
    '  if 1 then\n    return KEYS[1]   end \n',
  ],
  ['java', 'String a = """\n    return KEYS[1]""";', 'return KEYS[1]'],
  ['java', `char q = '"'; String a = "return " // it's\n + "KEYS[1]..\\"\\101\\"";`, 'return KEYS[1].."A"'],
  ['java', 'String a = String.join("\\n", "local k = KEYS[1]", "return k");', 'local k = KEYS[1]\nreturn k'],
  ['cs', 'var a = @"\r\nreturn KEYS[1]..""\\n""";', '\r\nreturn KEYS[1].."\\n"'],
  [
    'cs',
    'var a = """\n    if 1 then\n      return KEYS[1].."x"\n    end\n    """;',
    'if 1 then\n  return KEYS[1].."x"\nend',
  ],
  ['cs', 'var a = $"return {{KEYS[1]}}";', 'return {KEYS[1]}'],
  ['php', "<p>it's</p><?php $a = <<<'LUA'\n    return KEYS[1]..'\\n$x'\n    LUA;", r`return KEYS[1]..'\n$x'`],
  ['php', '<?php $a = <<<LUA\n  return KEYS[1].."\\"\\$\\x41"\n LUA;', r` return KEYS[1].."\"$A"`],
  ['php', `<?php $a = 'return \\'\\n\\'' . "..KEYS[1]\\n";`, "return '\\n'..KEYS[1]\n"],
];

describe('a complete string gives the bytes that the program sends', () => {
  it.each(EXACT)('%s: %j', (ending, text, bytes) => {
    const scripts = findHostScripts(`app.${ending}`, text);
    expect(scripts.map((script) => [script.bytes, isComplete(script)])).toEqual([[bytes, true]]);
    const at = bytes.indexOf('KEYS');
    const { start, end } = toFileRange(scripts[0], at, at + 4);
    expect(text.slice(start, end)).toBe('KEYS');
  });
});

describe('what the program fills in is a hole', () => {
  it.each([
    ['js', `a = \`return KEYS[1] + ${DOLLAR}{f({ a: \`}\` })}\``, 'return KEYS[1] + ?'],
    ['js', `a = "return KEYS[1] + " + this.limit(1)[0] + " + 1"`, 'return KEYS[1] + ? + 1'],
    ['js', 'a = HELPERS + "return f(KEYS[1])"', ' return f(KEYS[1])'],
    [
      'js',
      `a = \`local k = KEYS[1]\n${DOLLAR}{x ? "redis.call('del', k)" : ''}\nreturn 1\``,
      'local k = KEYS[1]\n \nreturn 1',
    ],
    ['py', 'a = f"return KEYS[1] + {limit:#x}"', 'return KEYS[1] + ?'],
    ['py', 'a = ("return KEYS[1] %% " "%(n)d") % values', 'return KEYS[1] % ?'],
    ['py', 'A = "return {{KEYS[1], {n}}}"\nr.eval(A.format(n=n))', 'return {KEYS[1], ?}'],
    ['go', 'a := fmt.Sprintf(`return KEYS[1] + %[1]d`, n)', 'return KEYS[1] + ?'],
    ['go', 'const Script = `return KEYS[1] + %d`', 'return KEYS[1] + ?'],
    ['rb', 'a = "return KEYS[1] + #{h["}"]} + #@b"', 'return KEYS[1] + ? + ?'],
    ['java', 'String a = "return KEYS[1] + %s".formatted(n);', 'return KEYS[1] + ?'],
    ['cs', 'var a = string.Format("return {{KEYS[1], {0}}}", n);', 'return {KEYS[1], ?}'],
    ['cs', 'var a = $$"""return {KEYS[1], {{n}}}""";', 'return {KEYS[1], ?}'],
    [
      'php',
      `<?php $a = "return KEYS[1] + $n[0] + {$o->f("x")} + " . self::N . " + 1";`,
      'return KEYS[1] + ? + ? + ? + 1',
    ],
  ])('%s: %j', (ending, text, bytes) => {
    expect(found(ending, text)).toEqual([bytes]);
  });
});

describe('a part of a script is marked as one', () => {
  it.each([
    ['js', 'const lua = "return KEYS[1] + LIMIT".replace(/(LIMIT|MAX)$/, n)', '…return KEYS[1] + LIMIT'],
    ['js', `export const touch = "redis.call('expire', key, ARGV[1])"`, "…redis.call('expire', key, ARGV[1])"],
    ['js', `makeLua({ limit: "redis.call('GET', key) or '10'" })`, "…redis.call('GET', key) or '10'"],
    ['js', 'expect(lua).toContain("if KEYS[1] then")', '…if KEYS[1] then'],
    ['java', 'lua.append("if KEYS[1] then");', '…if KEYS[1] then'],
    [
      'ts',
      'export const LUA_HELPERS = "local function f() return KEYS[1] end"',
      '…local function f() return KEYS[1] end',
    ],
  ])('%s: %j', (ending, text, bytes) => {
    expect(found(ending, text)).toEqual([bytes]);
  });
});

it('takes many strings that use the locals of another as parts', () => {
  const text = `a = { refs: "local key = KEYS[1]", ${'b: "return redis.call(ARGV[1], key)",'.repeat(4)} }`;
  expect(found('js', text).map((bytes) => bytes[0])).toEqual(Array(5).fill('…'));
});

describe('a mention is no script', () => {
  it.each([
    ['js', "// return redis.call('GET', KEYS[1])\n/* `return KEYS[1]` */"],
    ['js', `throw new Error("redis.call() failed for KEYS[1]")`],
    ['js', `it("redis.call()", () => {})`],
    ['js', `const scriptHelp = "Use redis.call('GET', KEYS[1]) to read a key"`],
    ['js', `const luaHelp = "return KEYS[1] to the caller"`],
    ['js', `redis.call("KEYS", "*"); const script = "KEYS"; eval("KEYS *"); const lua = "ARGV[1]"`],
    ['py', 'def f():\n    """\n    return redis.call("GET", KEYS[1])\n    """\n    pass'],
    ['py', 'SCRIPT_DOC = """\nKEYS[1]: the lock\nARGV[1]: the token\n"""'],
    ['rb', '=begin\n"return KEYS[1]"\n=end\nputs ARGV[0]'],
    ['ex', '@doc """\nreturn KEYS[1]\n"""'],
    ['php', '<code>"return KEYS[1]"</code>'],
  ])('%s: %j', (ending, text) => {
    expect(found(ending, text)).toEqual([]);
  });
});

describe('an edit is escaped for its string', () => {
  it.each([
    ['js', 'a = "return KEYS[1]"', '"x"', r`a = "return \"x\", KEYS[1]"`],
    ['py', "a = f'return KEYS[1]'", "{'x'}", r`a = f'return {{\'x\'}}, KEYS[1]'`],
    ['cs', 'a = @"return KEYS[1]";', '"x"', 'a = @"return ""x"", KEYS[1]";'],
    ['java', 'a = "return KEYS[1]";', '1\n', r`a = "return 1\n, KEYS[1]";`],
    ['php', "<?php $a = <<<'L'\n  return KEYS[1]\n  L;", '1\n', "<?php $a = <<<'L'\n  return 1\n  , KEYS[1]\n  L;"],
    ['go', 'a := `return KEYS[1]`', '"`"', undefined],
  ])('%s: %j', (ending, text, lua, expected) => {
    const file = `app.${ending}`;
    const at = text.indexOf('KEYS');
    const edits = spellForHost(findHostScripts(file, text)[0], [
      { range: { file, start: at, end: at }, text: `${lua}, ` },
    ]);
    expect(edits && applyEdits(text, edits)).toBe(expected);
  });
});

it('reads any text, and keeps every segment within the file', () => {
  const atoms = [
    ...'"\'`\\{}()[],+.%$#@/\n\r =😀',
    '"""',
    '<<~A\n',
    '\nA\n',
    '<<<A\n',
    '<?php ',
    `${DOLLAR}{`,
    '#{',
    '.join(',
    '.trim()',
  ];
  const insertion = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...atoms, 'return KEYS[1]', r`\u{110000}`));
  fc.assert(
    fc.property(fc.constantFrom(...EXACT), fc.array(insertion, { maxLength: 8 }), ([ending, sample], insertions) => {
      const text = insertions.reduce((sofar, [place, cut, atom]) => {
        const at = place % sofar.length;
        return sofar.slice(0, at) + atom + sofar.slice(at + cut);
      }, sample);
      for (const { bytes, segments } of findHostScripts(`app.${ending}`, text)) {
        expect(segments.map(({ start, end }) => bytes.slice(start, end)).join('')).toBe(bytes);
        expect(segments.filter(({ source: { start, end } }) => !(start <= end && end <= text.length))).toEqual([]);
      }
    }),
    runs(1000),
  );
});
