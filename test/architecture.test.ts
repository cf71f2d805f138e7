import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';

const BELOW = {
  core: [],
  engine: ['core'],
  runner: ['core', 'engine'],
  analysis: ['core'],
  lint: ['core', 'analysis'],
  server: ['core', 'analysis', 'lint'],
  listener: ['core', 'engine', 'runner'],
  debugger: ['core', 'engine', 'runner', 'listener'],
  client: ['core', 'runner', 'server', 'debugger'],
  cli: ['core', 'lint', 'runner', 'listener', 'server', 'debugger'],
};

const imports = globSync(Object.keys(BELOW).map((layer) => `${layer}/**/*.ts`)).flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/\b(?:from |import ?\(?|require\()'([^'\n]+)'\)?[;.)]/g)].map(([, name]) => ({
    file,
    target: name.startsWith('.') ? path.posix.join(path.posix.dirname(file), name) : name,
    local: name.startsWith('.'),
  })),
);

test('imports only point down', () => {
  const upward = imports.filter(({ file, target, local }) => {
    const [from, to] = [file, target].map((name) => name.split('/')[0]);
    return local && to !== from && !target.endsWith('.json') && !BELOW[from].includes(to);
  });
  expect(upward).toEqual([]);
});

test.each([
  [/^fengari/, /^engine\/lua\//],
  [/^vscode$|^vscode-languageclient/, /^client\//],
  [/^vscode-languageserver/, /^(server|cli)\//],
])('%s is imported only in %s', (library, home) => {
  const users = imports.filter(({ target, local }) => !local && library.test(target)).map(({ file }) => file);
  expect(users).not.toEqual([]);
  expect(users.filter((file) => !home.test(file))).toEqual([]);
});

test('only parseLua calls the Lua parser', () => {
  const callers = [...new Set(imports.filter(({ target }) => target === 'luaparse').map(({ file }) => file))].filter(
    (file) => /^import \{[^}]*\bparse\b[^}]*\} from 'luaparse'/m.test(readFileSync(file, 'utf8')),
  );
  expect(callers).toEqual(['core/lua/parse.ts']);
});

test('the engine does no I/O', () => {
  const io = /^node:(fs|net|http|child_process|worker_threads|os)/;
  expect(imports.filter(({ file, target }) => file.startsWith('engine/') && io.test(target))).toEqual([]);
});

/** The source files under some folders whose text matches. */
function filesWith(pattern: RegExp, folders = Object.keys(BELOW)) {
  const files = globSync(folders.map((folder) => `${folder}/**/*.ts`));
  return files.filter((file) => pattern.test(readFileSync(file, 'utf8'))).sort();
}

test('the engine reads no real clock, and no random numbers', () => {
  expect(filesWith(/Date\.now|new Date\(\)|performance\.|process\.\w+\(|Math\.random/, ['engine'])).toEqual([]);
});

test('no command compares versions: the dialect table does', () => {
  expect(filesWith(/versionNumber|seriesNumber|isAvailable\(/, ['engine/commands'])).toEqual([]);
});

test("only source.ts reads a user's files", () => {
  const readOurOwn = ['core/hosts/syntax/tree-sitter.ts', 'core/load-bundle.ts', 'lint/rule-links.ts'];
  expect(filesWith(/\breadFile(Sync)?\(/).filter((file) => !readOurOwn.includes(file))).toEqual([
    'core/script/source.ts',
  ]);
});
