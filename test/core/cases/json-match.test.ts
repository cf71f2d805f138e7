import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toBytes } from '../../../core/bytes';
import { contrast } from '../../../core/cases/contrast';
import { canonicalJson } from '../../../core/cases/json-match';
import { matches } from '../../../core/cases/match';
import { parseCaseFile } from '../../../core/cases/parse-cases';
import { runs } from '../../support/runs';

const parse = (field: string) =>
  parseCaseFile({ path: 'a.test.yaml', text: `cases:\n- name: fixes #12\n  ${field}\n` });
const expected = (reply: string) => parse(`reply: ${reply}`).cases[0].steps[0].check.expected;

test.each([
  ['{ json: { a: 1, b: [é, null, true] } }', ' {"b":["\\u00e9",null,true], "a":1.0}', true],
  ['{ json: { a: 1 } }', '{"a":"1"}', false],
  ['{ json: { a: "1", b: 007 } }', '{"a":"1","b":"007"}', true],
  ['{ json: { a: 1 } }', '{"a":1,"b":2}', false],
  ['{ json: [True, FALSE, "True", yes, ~] }', '[true,false,"True","yes",null]', true],
  ['{ json: [1, 2] }', '[2,1]', false],
  ['{ json: [] }', '{}', false],
  ['{ json: 1000000000000000 }', '1e+15', true],
  ['{ json: 9007199254740993 }', '9007199254740992', false],
  ['{ json: 1e400 }', '2e400', false],
  ['{ json: 1 }', '01', false],
  ['{ json: 1 }', 1, false],
  ['{ json: null }', null, false],
  ['{ unordered: [{ json: { a: 1, b: 2 } }, 1.0] }', ['1.0', '{"b":2,"a":1}'], true],
  ['{ pairs: { doc: { json: [1] } } }', ['doc', '[ 1 ]'], true],
])('%s against %j is %s', (written, reply, result) => {
  expect(matches(expected(written), reply)).toBe(result);
});

test('any value matches its own JSON, however that is spaced', () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    const canonical = canonicalJson(toBytes(JSON.stringify(value, null, 2)));
    expect(canonicalJson(toBytes(JSON.stringify(value)))).toBe(canonical);
    expect(JSON.parse(Buffer.from(canonical, 'latin1').toString())).toEqual(JSON.parse(JSON.stringify(value)));
  });
  fc.assert(property, runs(200));
});

test('a difference is shown with the keys in one order', () => {
  const shown = contrast(expected('{ json: { b: 1, a: 2 } }'), '{"b":3,"a":2}');
  expect(shown.actual).toBe(shown.expected.replace('1', '3'));
});

test.each([
  'setup:\n  - SADD tags redis #db lua',
  'setup:\n  - SORT k GET #',
  'error: bad argument #1',
  'reply: issue #5',
  'args:\n  - a #b',
])('%j is refused, as YAML would cut it', (field) => {
  expect(parse(field).problems).toMatchObject([{ message: expect.stringMatching(/as a comment.*single quotes/) }]);
});

test.each([
  'setup:\n  - SET a 1 # why',
  "setup:\n  - 'SET a #1' #why",
  'reply: 1 #why',
  'keys: [a] #why',
  'args:\n  - 60 #seconds',
])('%j has a comment', (field) => expect(parse(field).problems).toEqual([]));
