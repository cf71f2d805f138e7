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
