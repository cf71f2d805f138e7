import { expect, onTestFinished, test } from 'vitest';
import { completeCaseFile } from '../../server/cases/case-completion';
import { writeFiles } from '../support/folders';
import { startLanguageServer, uriOf } from '../support/language-client';

const LIBRARY =
  "#!lua name=l\nredis.register_function('f', function() end)\nredis.register_function('g', function() end)";

test.each([
  ['‸', ['script', 'cases']],
  ['cases:\n- name: a\ns‸', ['script']],
  [
    'cases:\n  - name: a\n    setup:\n      - SET a 1\n\n    k‸\n    reply: 1\n  - name: b\n    now: 1',
    'script now function keys args error budget after steps'.split(' '),
  ],
  [
    'cases:\n- name: a\n  now: 1\n- ‸',
    'name script now setup function keys args reply error budget after steps'.split(' '),
  ],
  ['cases:\n- name: a\n  steps:\n  - reply: 1\n  - ‸', expect.arrayContaining(['advance', 'command', 'reply'])],
  ['cases:\n- name: a\n  steps:\n  - reply: 1\n  ‸', expect.not.arrayContaining(['advance'])],
  ['cases:\n- setup:\n  - SET a 1\n  - SA‸', expect.arrayContaining(['SADD'])],
  ['cases:\n- name: a\n  steps:\n    - after:\n        ‸', expect.arrayContaining(['SCARD'])],
  ['cases:\n- name: a\n  steps:\n    - command: G‸', expect.arrayContaining(['GET'])],
  ['cases:\n- name: a\n  setup:\n    - SET k‸', []],
  ['cases:\n- name: a‸', []],
  ['cases:\n- name: a\n  function: ‸', ['f', 'g']],
  ['cases:\n- name: a\n  reply: {‸', ['unordered', 'pairs', 'has', 'hex', 'json', 'error']],
  ['cases:\n- name: a\n  args: [a, { ‸', ['hex']],
])('completes %j', (marked, labels) => {
  const file = writeFiles({ 'a.lua': LIBRARY })('a.test.yaml');
  const above = marked.split('‸')[0].split('\n');
  const read = (name) => (name === file ? marked.replace('‸', '') : undefined);
  const items = completeCaseFile(file, read, { line: above.length - 1, character: above.at(-1).length });
  expect(items.map(({ label }) => label)).toEqual(labels);
});

test("the server checks case files, leaves other tools' alone, and offers cases in lenses", async () => {
  const cases = ['one', 'two', 'three'].map((name) => `- {name: ${name}, function: f}`).join('\n');
  const at = writeFiles({ 'a.lua': LIBRARY, 'a.test.yaml': `cases:\n${cases}\n- {name: only, function: g}` });
  const server = await startLanguageServer(at());
  onTestFinished(server.stop);

  const lenses = await server.show(uriOf(at('a.lua')), LIBRARY).ask('codeLens');
  expect(lenses.map(({ command }) => [command.title, command.arguments[0].caseName].join(' ').trim())).toEqual([
    ...['Run f', 'Debug f', 'Run Case…', 'Debug Case…', 'Run "one" one', 'Run "two" two'],
    ...['Run g', 'Debug g', 'Debug Case only', 'Run "only" only'],
  ]);

  const shown = server.show(
    uriOf(at('a.test.yaml')),
    'script: b.lua\ncases:\n- name: a\n  replay: 1\n- name: b\n  se‸tup:\n  - SAD k\n  - GET',
    'yaml',
  );
  expect((await shown.diagnostics()).map(({ range, message }) => `${range.start.line + 1} ${message}`)).toEqual([
    expect.stringMatching(/^4 unknown field "replay"/),
    expect.stringMatching(/^1 there is no script .*b\.lua/),
    '7 unknown command: SAD',
    '8 wrong number of arguments for GET',
  ]);
  expect((await shown.ask('hover')).contents.value).toContain('Commands to run first');
  expect(await server.show(uriOf(at('chart.test.yaml')), 'suite: x', 'yaml').diagnostics()).toEqual([]);
});
