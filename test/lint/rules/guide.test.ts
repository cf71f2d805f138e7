import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RULES } from '../../../lint/rules/rules';
import { connectEngine } from '../../support/engine';
import { lint } from './linting';

const guide = readFileSync(path.join(__dirname, '../../../docs/rules.md'), 'utf8');
const sections = new Map(guide.split(/^## /m).map((text) => [text.split('\n')[0], text]));

test.each(RULES)('the section on $id gives its severity', ({ id, severity }) => {
  expect(sections.get(id)?.toLowerCase()).toContain(`\n${severity}. `);
});

test.each(RULES.filter(({ check }) => check))('the examples of $id are wrong and right', ({ id }) => {
  const [wrong, right] = [...(sections.get(id) ?? '').matchAll(/```lua\n(.*?)```/gs)].map((match) => match[1]);
  const findings = (source: string) =>
    lint(source, id === 'cross-slot' ? { cluster: true, rules: { 'undeclared-key': 'off' } } : {}).map(
      ({ rule }) => rule,
    );
  expect(findings(wrong)).toEqual([id]);
  expect(findings(right)).toEqual([]);
  const command = id === 'function-library' ? ['FUNCTION', 'LOAD', right] : ['EVAL', right, '2', 'a', 'b', '1', '2'];
  expect(connectEngine().send(...command)).not.toMatch(/^-/);
});
