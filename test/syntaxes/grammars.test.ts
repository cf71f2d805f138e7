import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { createRegistry } from 'vscode-tmgrammar-test/dist/common';
import manifest from '../../package.json';
import { lacks, programPath } from '../support/programs';

/** VS Code's own grammars, without and with our injections. */
const registries = [];

function loadRegistries() {
  // They refer to languages that are not loaded, and each is logged.
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  const home = path.join(realpathSync(programPath('code-server')), '../..');
  const [extensions] = ['share/code-server/lib/vscode/extensions', 'lib/vscode/extensions']
    .map((folder) => path.join(home, folder))
    .filter(existsSync);
  const builtIn = [
    'lua',
    'javascript',
    'typescript-basics',
    'python',
    'go',
    'ruby',
    'java',
    'csharp',
    'php',
    'rust',
    'cpp',
  ].flatMap((name) =>
    JSON.parse(readFileSync(path.join(extensions, name, 'package.json'), 'utf8')).contributes.grammars.map(
      (grammar) => ({
        ...grammar,
        path: path.join(extensions, name, grammar.path),
      }),
    ),
  );
  registries.push(createRegistry(builtIn), createRegistry([...builtIn, ...manifest.contributes.grammars]));
}

/** The scopes of each character. */
async function scopesOf(scopeName, text, injected = true) {
  const grammar = await registries[Number(injected)].loadGrammar(scopeName);
  let state = null;
  return text.split('\n').flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return [...`${line}\n`].map((_, at) => tokens.findLast(({ startIndex }) => startIndex <= at).scopes.join(' '));
  });
}

describe.skipIf(lacks('code-server'))('the injection grammars', () => {
  beforeAll(loadRegistries);

  it.each([
    ['#!lua', 'keyword.control.directive'],
    ['no-writes', 'support.constant.flag'],
    ['@include', 'keyword.control.import'],
    ['redis.call', 'support.class'],
    ['HGET', 'keyword.other.command'],
    ['KEYS[1]', 'variable.language'],
    ['ARGV[1]', 'variable.language'],
    ['LOG_NOTICE', 'support.constant'],
    ['KEYS[2]', undefined],
    ['KEYS[3]', undefined],
    ['KEYS[4]', undefined],
  ])('in a Lua file mark %s as %s', async (word, scope) => {
    const text = `#!lua flags=no-writes\n--- @include "a"\nreturn redis.call('HGET', KEYS[1], x..ARGV[1], redis.LOG_NOTICE, t.KEYS[2], "KEYS[3]") -- KEYS[4]`;
    const scopes = await scopesOf('source.lua', text);
    expect(/(\S+)\.redis-lua$/.exec(scopes[text.indexOf(word)])?.[1]).toBe(scope);
  });

  const LINES = "\n  local n = redis.call('GET', KEYS[1]) -- it's {\n  if n then return 1 end\n";
  const LINE = "if redis.call('GET', KEYS[1]) then return 1 end -- {";
  it('leave an f-string of one line alone, as they cannot tell where it ends', async () => {
    const text = 'a = f"return KEYS[1]"\nb = 1';
    expect(await scopesOf('source.python', text)).toEqual(await scopesOf('source.python', text, false));
  });

  /** The brackets that VS Code pairs: those whose innermost kind of scope is not a string or a comment. */
  async function pairedBrackets(language, text, injected) {
    const kinds = (await scopesOf(language, text, injected)).map((scopes) =>
      scopes.split(' ').flatMap((name) => /\b(comment|string|regex|meta\.embedded)\b/.exec(name)?.[1] ?? []),
    );
    return [...text].filter(
      (character, at) => /[(){}[\]<>]/.test(character) && (kinds[at].at(-1) ?? 'meta.embedded') === 'meta.embedded',
    );
  }

  it.each([
    ['source.python', `r.eval('return redis.call("SET", KEYS[1], ARGV[1])', 1, "k", "v")`],
    ['source.python', `r.eval(f'''return redis.call("SET", KEYS[1], ARGV[1])''', 1, "k")`],
    ['source.java', `class A { String a = f("return redis.call('SET', " +\n  "KEYS[1], ARGV[1])"); }`],
    ['source.ts', `f(\`if redis.call('GET', KEYS[1], $\{on ? "a" : 'b'}) > 1 then return {1} end\`);`],
    ['source.cs', `F("local t = { KEYS[1], " + Name + " } return #t > 1");`],
    ['source.go', 'var a = f(`return redis.call("SET", ` + key + `, ARGV[1])`)'],
    ['source.ruby', `f("return redis.call('SET', KEYS[1], #{h["x"]})")`],
    ['source.php', `f('return redis.call("SET", ' . $key . ', ARGV[1])');`],
  ])('in %s add no bracket to the pairs of %j', async (language, text) => {
    expect((await scopesOf(language, text)).join()).toContain('redis-lua');
    expect(await pairedBrackets(language, text, true)).toEqual(await pairedBrackets(language, text, false));
  });

  it.each([
    ['source.ts', `const a = \`${LINES} $\{f(\`x\`)} -- \`;`],
    ['source.js', `const a = "${LINE}";`],
    ['source.tsx', `const a = '${LINE.replaceAll("'", '"')}';`],
    ['source.python', `a = """${LINES}--"""`],
    ['source.python', `a = f"""${LINES.replace(' {', '')} {h["x"]} """`],
    ['source.python', `a = r'''${LINES}'''`],
    ['source.python', 'a = "if KEYS[1] then return 1 end"'],
    ['source.lua', `local a = [=[${LINES}]=]`],
    ['source.lua', `local a = [[${LINES} return t[KEYS[1] ] -- ]]`],
    ['source.go', `var a = \`${LINES}\``],
    ['source.ruby', `A = <<~SCRIPT${LINES}SCRIPT`],
    ['source.ruby', `A = <<~LUA${LINES}LUA`],
    ['source.ruby', `A = "${LINE} #{h["x"]}"`],
    ['source.java', `class A { String a = """${LINES}"""; }`],
    ['source.java', `class A { String a = "${LINE.replaceAll("'", '\\"')}"; }`],
    ['source.cs', `var a = @"${LINES} ""x""";`],
    ['source.cs', `var a = """${LINES}""";`],
    ['source.rust', `const A: &str = r#"${LINES} "x" "#;`],
    ['source.c', `char *a = "${LINE}";`],
    ['source.cpp', `auto a = R"(${LINES})";`],
    ['source.lua', `local a = [=[${LINES}]=]`],
    ['source.php', `$a = <<<'LUA'${LINES}LUA;`],
    ['source.php', `$a = <<<lua${LINES}lua;`],
  ])('in %s mark the script in %j, and leave the code after it alone', async (language, code) => {
    const text = `${code}\nafter = f(1, "KEYS[1] is a key");`;
    const [ours, theirs] = await Promise.all([scopesOf(language, text), scopesOf(language, text, false)]);
    expect(ours[text.indexOf('KEYS')]).toMatch(/variable\.language\.redis-lua$/);
    expect(ours[text.indexOf('return')]).toMatch(/keyword\.control\.(redis-)?lua$/);
    expect(ours.slice(code.length + 1)).toEqual(theirs.slice(code.length + 1));
  });
});
