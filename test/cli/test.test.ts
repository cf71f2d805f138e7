import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bundlePath } from '../../core/bundle-path';
import { folderWith } from '../support/cli';
import { DEEP, ENDLESS, GROWING, SELF_HOLDING_REPLY } from '../support/runaways';

const EXAMPLES = path.join(__dirname, '../../examples');
const examples = () =>
  Object.fromEntries(
    readdirSync(EXAMPLES)
      .filter((name) => name !== 'shop')
      .map((name) => [name, readFileSync(path.join(EXAMPLES, name), 'utf8')]),
  );
const timeless = (text) => text.replace(/ \([\d.]+ s\)$/m, '');
const COUNTER = {
  'a.lua': "local n = redis.call('INCR', KEYS[1])\nreturn { n, 'left' }",
  'a.test.yaml': `cases:
  - { name: good, keys: [k], reply: [1, left] }
  - name: bad <&"\\x1b
    keys: [k]
    reply: [1, right]
  - { name: saved input, keys: [k] }`,
};

test('every example has cases, and they pass', async () => {
  const files = examples();
  const { code, stdout } = await folderWith(files).cli('test');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/\n\d+ passed \(/)]);
  for (const name of Object.keys(files)) expect(stdout).toContain(name.replace(/\..*/, '.test.yaml'));
});

test('breaking each example makes one of its cases fail', async () => {
  const breaks = {
    'add-if-exists': ['kind.ok', 'kind'],
    'add-if-exists-buggy': ['kind ==', 'kind.ok =='],
    'decrease-score': ['-tonumber', 'tonumber'],
    leaderboard: ['math.max(rank - reach, 0)', 'rank - reach'],
    'pay-debt': ['balance < amount', 'balance <= amount'],
    'queue-url': ['== 0', '== 1'],
    'queue-url-buggy': ['if not', 'if 0 =='],
    'rate-limit': ["'-inf', now - window", "'-inf', now - window - 1"],
    'remove-evens': ["'RPOP'", "'LPOP'"],
  };
  const files = examples();
  for (const [name, [from, to]] of Object.entries(breaks))
    files[`${name}.lua`] = files[`${name}.lua`].replace(from, to);
  const { code, stdout } = await folderWith(files).cli('test');
  const sections = stdout.split(/^(?=\S+\.test\.yaml$)/m);
  expect([code, sections.length]).toEqual([1, Object.keys(breaks).length]);
  for (const section of sections) expect(section).toContain('FAIL');
});

test('a failure shows its line, both sides and the commands, also as JUnit', async () => {
  const { cli, folder } = folderWith(COUNTER);
  const { code, stdout } = await cli('test', '--junit', 'out/report.xml');
  expect([code, timeless(stdout)]).toEqual([
    1,
    `a.test.yaml
  PASS  good
  FAIL  bad <&"\\x1b
        a.test.yaml:5: unexpected reply from the script
          Expected       | Actual
          1) (integer) 1 | 1) (integer) 1
        > 2) "right"     | 2) "left"
        The script ran:
          a.lua:1: INCR k -> (integer) 1

  NOT CHECKED  saved input

1 passed, 1 failed, 1 not checked
`,
  ]);
  const xml = readFileSync(path.join(folder, 'out/report.xml'), 'utf8');
  expect(xml).toContain('<testsuite name="a.test.yaml" tests="3" failures="1" errors="0" skipped="1"');
  expect(xml).toMatch(/<testcase name="bad &#60;&#38;&#34;.*line="3".*\n *<failure message="unexpected reply/);
});

test('a filter picks cases by name, and a script stands for its case file', async () => {
  const { code, stdout } = await folderWith(COUNTER).cli('test', 'a.lua', '--filter', 'GOO');
  expect([code, timeless(stdout)]).toEqual([0, 'a.test.yaml\n  PASS  good\n\n1 passed\n']);
});

test.each([
  [{ 'helm.test.yaml': 'suite: other' }, [], 'found no cases in .'],
  [{ 'a.test.yaml': 'cases: []' }, [], 'found no cases'],
  [COUNTER, ['-t', 'zzz'], 'found no cases with "zzz"'],
  [{}, ['nowhere'], 'cannot read nowhere: no such file'],
  [COUNTER, ['--junit', 'a.test.yaml'], 'will not write a report over a.test.yaml'],
  [{ 'a.test.yaml': 'cases:\n- name: a\n  replay: 1' }, [], 'a.test.yaml:3: unknown field "replay"'],
  [{ 'a.test.yaml': 'cases:\n- name: a\n- name: a' }, [], 'a.test.yaml:3: duplicate name'],
  [{ 'a.test.yaml': 'cases:\n- name: a\n keys: [' }, [], 'a.test.yaml:3: not valid YAML'],
  [{ 'a.test.yaml': Buffer.from('\ufeffcases:', 'utf16le') }, [], 'a.test.yaml:1: the file is saved as UTF-16'],
  [
    { 'a.test.yaml': 'cases:\n- name: a\n  setup:\n  - SADD k' },
    [],
    'a.test.yaml:4: the setup command failed: ERR wrong',
  ],
  [{ 'a.test.yaml': 'cases:\n- name: a\n  function: f' }, [], 'a.test.yaml:2: "function" needs a Function library'],
  [{ 'b.test.yaml': 'cases:\n- name: a' }, [], 'b.test.yaml:2: cannot read'],
])('bad input is an error (%#)', async (files, args, message) => {
  const { code, stderr } = await folderWith({ 'a.lua': 'return 1', ...files }).cli('test', ...args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('an error that nothing expects fails a case that checks anything', async () => {
  const { code, stdout } = await folderWith({
    'a.lua': "\nerror('boom')",
    'a.test.yaml': 'cases:\n- {name: a, after: {DBSIZE: 0}}\n- {name: b, error: boom}\n- {name: c}',
  }).cli('test');
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /FAIL {2}a\n.*the script failed: .*boom.*\n *a.lua:2: .*PASS {2}b.*NOT CHECKED {2}c \(.*boom/s,
  );
});

test('what the engine lacks meets no expectation', async () => {
  const files = { 'a.lua': 'return 1', 'a.test.yaml': 'cases: [{name: a, after: {LATENCY DOCTOR: {error: ERR}}}]' };
  const { code, stdout } = await folderWith(files).cli('test');
  expect([code, stdout]).toEqual([1, expect.stringContaining('not implemented')]);
});

test('no state leaks between cases, and a library keeps its variables within one', async () => {
  const steps = `function: f, steps: [{reply: [1, 1, 39646, '0.123', 1700000000]}, {advance: 1000}, {reply: [2, 2, 84048, '0.1', 1700000001]}]`;
  const { stdout } = await folderWith({
    'lib.lua': `#!lua name=lib
      local calls = 0
      redis.register_function('f', function()
        calls = calls + 1
        local json = cjson.encode(0.123)
        cjson.encode_number_precision(1)
        return { calls, redis.call('INCR', 'n'), math.floor(math.random() * 1e5), json, redis.call('TIME')[1] }
      end)`,
    'lib.test.yaml': `cases:\n- {name: a, ${steps}}\n- {name: b, ${steps}}`,
  }).cli('test');
  expect(stdout).toMatch(/\n2 passed \(/);
});

test('coverage goes through includes and the prelude, and leaves out the scripts of setup', async () => {
  const { cli, folder } = folderWith({
    '.redis-lua.json': '{"prelude": ["pre.lua"]}',
    'pre.lua': 'local base = 10',
    'inc/sign.lua': '-- comment\nlocal function sign(n)\n  if n < 0 then\n    return -1\n  end\n  return 1\nend',
    'a.lua': '--- @include "inc/sign"\nreturn base * sign(tonumber(ARGV[1]))',
    'tests/a.test.yaml': `script: ../a.lua\ncases:\n- {name: a, args: [5], reply: 10}\n- name: b\n  args: [7]\n  reply: 10\n  setup:\n  - EVAL "\\n\\n\\n\\nreturn" 0`,
  });
  const { code, stdout } = await cli('test', '--coverage');
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/\ninc\/sign.lua +3\/4 +75% +1\/2 +50% {2}4; a branch of 3\n/),
  ]);
  const lcov = readFileSync(path.join(folder, 'coverage/lcov.info'), 'utf8');
  expect(lcov).toContain('SF:a.lua\nDA:2,2\nLF:1\nLH:1\nend_of_record\n');
  expect(lcov).toContain(
    'SF:inc/sign.lua\nDA:2,2\nDA:3,2\nDA:4,0\nDA:6,2\nLF:4\nLH:3\nBRDA:3,0,0,0\nBRDA:3,0,1,2\nBRF:2\nBRH:1\n',
  );
  expect(lcov).toContain('SF:pre.lua\nDA:1,2\n');
  expect((await cli('run', 'a.lua', '--case', 'a')).stdout).toBe('(integer) 10\n');
});

test("coverage counts a folder's scripts that have no case, and no other Lua", async () => {
  const { cli } = folderWith({
    'a.lua': 'return #KEYS',
    'a.test.yaml': 'cases: [{name: a, reply: 0}]',
    'b.lua': '--- @include "part"\nlocal key = KEYS[1]\nreturn key',
    'part.lua': 'local n = 1',
    'broken.lua': 'return KEYS[',
    'unresolved.lua': '--- @include "gone"\nif KEYS[',
    'game.lua': 'print(1)',
  });
  const table = async (...args) =>
    (await cli('test', '--coverage', ...args)).stdout.match(/\S+ +\d+\/\d+/g).map((row) => row.replace(/ +/, ' '));
  expect(await table()).toEqual(['a.lua 1/1', 'b.lua 0/2', 'part.lua 0/1', 'files 1/4']);
  for (const args of [['a.lua'], ['--filter', 'a']]) expect(await table(...args)).toEqual(['a.lua 1/1', 'files 1/1']);
});

test('a script in a string is covered, and its error placed, by statement', async () => {
  const java = [
    'class Lock {',
    '  static final String TAKE = "local n = redis.call(\'INCR\', KEYS[1]); "',
    '    + "if ARGV[1] then "',
    '    + "local t = nil; "',
    '    + "return t[n]; end; "',
    '    + "return n > 5 and \'many\' or n;";',
    '  static final String DROP = "return redis.call(\'DEL\', KEYS[1]);";',
    '}',
  ];
  const { cli, folder } = folderWith({
    'Lock.java': java.join('\n'),
    'a.test.yaml': 'script: Lock.java#TAKE\ncases: [{name: a, keys: [k], args: [1], reply: 1}]',
  });
  const { stdout } = await cli('test', '--coverage');
  expect(stdout).toMatch(
    /Lock\.java:5: .*Lock\.java:2: INCR k.*\nLock\.java +4\/6 +66% +1\/6 +16% {2}6-7; a branch of 3\n/s,
  );
  expect(readFileSync(path.join(folder, 'coverage/lcov.info'), 'utf8')).toContain('BRDA:3,0,1,0\nBRDA:6,1,0,-\n');
  const run = await cli('run', 'Lock.java#TAKE', 'k', ',', 'x');
  expect([run.stdout, run.stderr]).toEqual([
    expect.stringContaining('user_script:1:'),
    expect.stringMatching(/^Lock\.java:5: /),
  ]);
});

test('a long run tells its progress on stderr', async () => {
  const { cli } = folderWith({
    'a.lua': 'while ARGV[1] do end',
    'a.test.yaml': 'cases: [{name: quick, reply: null}, {name: endless, args: [1], reply: 1}]',
  });
  const { stdout, stderr } = await cli('test', '--timeout', '3500');
  expect(stderr).toMatch(/^([01] of 2 cases done\n)+$/);
  expect(stdout).toContain('1 passed, 1 failed');
});

test.each([
  [Object.values(ENDLESS), '200', /stopped at the time limit of 200 ms\n *s\d.lua:2:/g],
  [Object.values(GROWING), '45000', /stopped at the memory limit of \d+ MB.*\n *s\d.lua:2:/g],
  [Object.values(DEEP).map(([code]) => code), '45000', /\n *s\d.lua:2:/g],
  [[SELF_HOLDING_REPLY], '45000', /nested past the limit/g],
])('a runaway fails alone (%#)', async (scripts, timeout, report) => {
  const cases = scripts.map(
    (_, n) => `- {name: r${n}, steps: [{script: s${n}.lua, error: 'ERR stopped'}]}\n- {name: ok${n}, reply: 1}`,
  );
  const files = Object.fromEntries(scripts.map((code, n) => [`s${n}.lua`, code]));
  const { code, stdout } = await folderWith({
    ...files,
    'a.lua': 'return 1',
    'a.test.yaml': `cases:\n${cases.join('\n')}`,
  }).cli('test', '--timeout', timeout);
  expect([code, stdout]).toEqual([1, expect.stringContaining(`${scripts.length} passed, ${scripts.length} failed`)]);
  expect(stdout.match(report)).toHaveLength(scripts.length);
});

test('--watch runs again when an include changes or a case file appears', async () => {
  const { folder } = folderWith({
    'lib/n.lua': 'local n = 1',
    'src/a.lua': '--- @include "../lib/n"\nreturn n',
    'src/a.test.yaml': 'cases: [{name: a, reply: 2}]',
  });
  const child = spawn(process.execPath, [bundlePath('cli'), 'test', 'src', '--watch'], { cwd: folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (data) => {
    output += data;
  });
  const sees = (text) => vi.waitFor(() => expect(output).toContain(text), { timeout: 40_000 });
  await sees('0 passed, 1 failed');
  writeFileSync(path.join(folder, 'lib/n.lua'), 'local n = 2');
  await sees('1 passed (');
  writeFileSync(path.join(folder, 'src/b.test.yaml'), 'script: a.lua\ncases: [{name: b, reply: 2}]');
  await sees('2 passed (');
  child.kill('SIGINT');
  await once(child, 'exit');
});

test.skipIf(process.platform === 'win32')('--watch ends when its reader does', async () => {
  const { exec } = folderWith({ 'a.lua': 'return 1', 'a.test.yaml': 'cases: [{name: a, reply: 1}]' });
  // This reader takes all that the first run prints, so only a later write can show that it has gone.
  const line = '"$0" "$1" test --watch | sed /Watching/q';
  expect(await exec('sh', '-c', line, process.execPath, bundlePath('cli'))).toMatchObject({ code: 0 });
});

test('run --case takes the inputs, setup and clock, and makes each call of its steps', async () => {
  const { cli } = folderWith({
    'a.lua': "return redis.call('GET', KEYS[1]) .. ARGV[1] .. redis.call('TIME')[1]",
    'a.test.yaml':
      'cases:\n- {name: x, now: 5000, setup: [SET k v], keys: [k], args: [007], steps: [{}, {advance: 1000}, {}]}',
  });
  expect(await cli('run', 'a.lua', '--case', 'x')).toMatchObject({ code: 0, stdout: '"v0075"\n"v0076"\n' });
  expect((await cli('run', 'a.lua', 'k', ',', '-', '--case', 'x', '--now', '0')).stdout).toBe('"v-0"\n"v-1"\n');
  expect(await cli('run', 'a.lua', '--case', 'y')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no case "y". It has "x"'),
  });
});
