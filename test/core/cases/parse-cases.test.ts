import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { callsOf } from '../../../core/cases/case';
import { parseCaseFile } from '../../../core/cases/parse-cases';

const parse = (text) => parseCaseFile({ path: path.join('tests', 'a.test.yaml'), text });
const oneCase = (fields) => `cases:\n  - name: a\n${fields.replace(/^/gm, '    ')}\n`;

test('keys and arguments stay as typed', () => {
  const typed = ['007', '1.10', 'no', '1234567890123456789', '1e3', '0x1F', 'null', '~', '2024-01-02', '-0', '.inf'];
  const [call] = callsOf(parse(oneCase(`keys: [é, '', {hex: 00 FF}]\nargs: [${typed}]`)).cases[0]);
  expect(call).toMatchObject({ keys: ['\xc3\xa9', '', '\0\xff'], args: typed, script: path.join('tests', 'a.lua') });
});

test('setup, steps and after become one list, in which calls inherit from the case', () => {
  const text = oneCase(`function: f
keys: [k]
setup: [SET k "a b"]
steps:
  - args: [1]
  - advance: 5
  - command: GET k
    reply: null
  - script: ..\\other.lua
    keys: []
after:
  TTL k: -1`);
  expect(parse(text).cases[0].steps).toMatchObject([
    { kind: 'command', line: 5, argv: ['SET', 'k', 'a b'] },
    { kind: 'call', line: 7, functionName: 'f', keys: ['k'], args: ['1'] },
    { kind: 'advance', ms: 5 },
    { kind: 'command', check: { expected: { kind: 'nil' }, line: 10 } },
    { kind: 'call', script: 'other.lua', functionName: undefined, keys: [] },
    { kind: 'command', argv: ['TTL', 'k'], check: { expected: { kind: 'plain', text: '-1' }, line: 14 } },
  ]);
});

test('anchors and merges share fields between cases', () => {
  const { cases } = parse('cases:\n  - &base {name: a, keys: &k [x], args: [1]}\n  - {<<: *base, name: b, args: *k}');
  expect(cases.map((testCase) => [testCase.name, callsOf(testCase)[0].keys, callsOf(testCase)[0].args])).toEqual([
    ['a', ['x'], ['1']],
    ['b', ['x'], ['x']],
  ]);
});

const bomb = Array.from({ length: 12 }, (_, n) => `- &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join(' ');
test.each([
  ['replay: 1', 3, 'unknown field "replay" in a case: did you mean "reply"?'],
  ['Keys: [a]', 3, 'did you mean "keys"?'],
  ['constructor: 1', 3, 'unknown field'],
  ['keys: a', 3, '"keys" must be a list'],
  ['keys: [[a]]', 3, 'a key must be text'],
  ['args: [{a: 1}]', 3, 'in single quotes'],
  ['args: [{hex: f}]', 3, 'pairs of hexadecimal digits'],
  ['args: ["\\xff"]', 3, '\\xff is not one byte'],
  ['args: [!x]', 3, 'no tag !x'],
  ['args: [*]', 3, 'not valid YAML'],
  ['args: [&x]', 3, 'starts with &'],
  ['args: [\ufffd]', 3, 'not UTF-8'],
  ['setup:\n  - SET a "b', 4, 'quote in this command is not closed'],
  ['setup:\n  - SET a {"b": 1}', 4, 'Put text that holds ": " in single quotes'],
  ['setup:\n  - |\n    SET a 1\n    SET b 2', 5, 'must be one line'],
  ['setup:\u00a0&a\n  - PING\nkeys: []', 5, 'no-break space'],
  ['now: 1.5', 3, 'whole number of milliseconds'],
  ['reply:', 3, 'write null for nil'],
  ['reply: {a: 1}', 3, 'one field, of unordered, pairs, has, hex, json, error'],
  ['reply: 1\nreply: 2', 4, 'given twice'],
  ['reply: 1\nerror: x', 4, 'not both'],
  ['reply: 1\nsteps: [{}]', 3, 'each step has its own'],
  ['steps: [{advance: 1}]', 3, 'no step calls the script'],
  ['steps:\n  - advance: 1\n    reply: 1', 5, 'a step of its own'],
  ['after:\n  - GET a: 1', 4, 'must map commands to replies'],
  ['after:\n  GET a: 1\n  GET a: 2', 5, 'given twice'],
  ['keys: [a\nargs: [b]', 4, 'not valid YAML'],
  [`reply: ${'['.repeat(5000)}`, 3, 'not valid YAML'],
  [`reply: [&a0 x, ${bomb.replaceAll('- ', '').replaceAll('] ', '], ')}]`, 3, 'the aliases repeat too much'],
])('%j is refused at its line', (fields, line, message) => {
  expect(parse(oneCase(fields))).toMatchObject({
    cases: [],
    problems: [{ location: { line }, message: expect.stringContaining(message) }],
  });
});

test.each([
  ['', 1, 'needs a list of "cases"'],
  ['- name: a', 1, 'must be a mapping'],
  ['cases:\n  - keys: [a]', 2, 'needs a "name"'],
  ['cases:\n\t- name: a', 2, 'tab'],
  ['cases: []\n---\ncases: []', 3, 'one YAML document'],
])('the file %j is refused', (text, line, message) => {
  expect(parse(text).problems).toMatchObject([{ location: { line }, message: expect.stringContaining(message) }]);
});

test('a duplicate name costs only its own case', () => {
  expect(parse('cases:\r\n- name: a\r\n- name: a\r\n- name: b')).toMatchObject({
    cases: [{ name: 'a' }, { name: 'b', line: 4 }],
    problems: [{ location: { line: 3 }, message: 'duplicate name: line 2 also has the case "a"' }],
  });
});

test('any text gives cases or problems within the file', () => {
  const pieces =
    'cases: |- |name: a|\n|  |reply: |steps:|after: |[|]|{|}|, |&a |*a |<<: |"|\'|hex: |? |!|#|%|---|>'.split('|');
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 30 }), (parts) => {
      const text = `cases:\n- name: x\n  ${parts.join('')}`;
      const { cases, problems } = parse(text);
      expect(cases.length + problems.length).toBeGreaterThan(0);
      for (const { location } of problems) expect(location.line).toBeLessThanOrEqual(text.split('\n').length);
    }),
    { numRuns: 3000 },
  );
});
