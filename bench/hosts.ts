// Scripts in the strings of a Java project, written as Redisson writes them: chains of `+` with no line feed.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { bundlePath } from '../core/bundle-path';
import { startLanguageServer, uriOf } from '../test/support/language-client';
import { type Comparison, timeInTurns } from './comparison';

const repeat = (count: number, make: (index: number) => string[]): string[] =>
  Array.from({ length: count }, (_, index) => make(index)).flat();

/** Twenty lines of Lua. */
function lua(id: number): string[] {
  return repeat(4, (n) => [
    `local value${n} = redis.call('hget', KEYS[1], ARGV[${n + 1}] .. '${id}'); `,
    `if value${n} ~= false and tonumber(value${n}) > ${id} then `,
    `redis.call('zadd', KEYS[2], ARGV[5], value${n}); `,
    `return ${n}; `,
    'end; ',
  ]);
}

/** Ten lines of Java. */
function method(id: number): string[] {
  return [
    `  public Future<List<String>> find${id}(String name, long timeout, TimeUnit unit) {`,
    '    List<String> names = new ArrayList<>();',
    '    for (Entry<String, Long> entry : entries.entrySet()) {',
    `      if (entry.getKey().startsWith(name) && entry.getValue() > unit.toMillis(timeout) + ${id}) {`,
    '        names.add(prefix + ":" + entry.getKey());',
    '      }',
    '    }',
    '    return executor.submit(() -> names);',
    '  }',
    '',
  ];
}

function javaClass(scripts: number, methods: number, first = ''): string {
  const call = (id: number): string[] => [
    `  public Future<Long> run${id}(String name) {`,
    `    return executor.evalWriteAsync(name, LONG, "${id === 0 ? first : ''}"`,
    ...lua(id).map((line) => `      + "${line}"`),
    '      + "return 9;", Arrays.asList(name, timeouts), a, b, c, d, now());',
    '  }',
    '',
  ];
  return ['package store;', 'public class Store {', ...repeat(scripts, call), ...repeat(methods, method), '}'].join(
    '\n',
  );
}

/** `REDIS_LUA_OTHER_CLI` names the `dist/cli.js` of another build to compare with. */
async function lintProject(folder: string): Promise<Comparison> {
  mkdirSync(path.join(folder, '.git'), { recursive: true });
  for (let at = 0; at < 1600; at++) {
    writeFileSync(path.join(folder, `Store${at}.java`), at % 16 === 0 ? javaClass(5, 40) : javaClass(0, 12));
  }
  const lint = (cli: string) => (): void => {
    const { stdout } = spawnSync(process.execPath, [cli, 'lint'], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    if (!stdout.includes(' in 500 scripts')) throw new Error(`${cli} did not check all scripts: ${stdout.slice(-200)}`);
  };
  const other = process.env.REDIS_LUA_OTHER_CLI;
  const jobs: Record<string, () => void> = { ours: lint(bundlePath('cli')) };
  if (other) jobs['the other build'] = lint(other);
  const { ours, ...peers } = await timeInTurns(jobs, 5);
  return { job: 'lint 500 scripts in 1,600 Java files', ours, peers };
}

/** From an edit that adds a mistake until the diagnostics that name it. Half of the Java file's lines are Lua. */
async function keystroke(folder: string): Promise<Comparison> {
  mkdirSync(folder);
  const server = await startLanguageServer(folder);
  const script = repeat(136, (id) => ['do', ...lua(id), 'end']).join('\n');
  let edits = 0;
  const edit = (name: string, textWith: (call: string) => string) => () => {
    const mistake = `misspelt${++edits}`;
    const shown = server.show(uriOf(path.join(folder, name)), textWith(`${mistake}(); `));
    return shown.diagnostics((found) => found.some(({ message }) => String(message).includes(mistake)));
  };
  try {
    const { ours, ...peers } = await timeInTurns(
      {
        ours: edit('Store.java', (call) => javaClass(60, 150, call)),
        'a Lua file of that size': edit('store.lua', (call) => call + script),
      },
      30,
    );
    return { job: 'keystroke to diagnostics, 3,000 lines of Java with 60 scripts', ours, peers };
  } finally {
    server.stop();
  }
}

export async function measure(): Promise<Comparison[]> {
  const root = mkdtempSync(path.join(os.tmpdir(), 'redis-lua-'));
  try {
    return [await lintProject(path.join(root, 'project')), await keystroke(path.join(root, 'editor'))];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
