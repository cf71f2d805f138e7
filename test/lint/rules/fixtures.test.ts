import { test } from 'vitest';
import { FIXTURES } from './fixtures';
import { expectLabels } from './linting';

test.each(FIXTURES)('$rule: $name', (fixture) => {
  // Redis reads a shebang up to the first LF.
  const lineEnds = fixture.source.startsWith('#!') ? ['\n'] : ['\n', '\r\n', '\r'];
  for (const lineEnd of lineEnds) expectLabels({ ...fixture, source: fixture.source.replaceAll('\n', lineEnd) });
});
