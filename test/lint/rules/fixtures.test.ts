import { test } from 'vitest';
import { FIXTURES } from './fixtures';
import { expectLabels } from './linting';

test.each(FIXTURES)('$rule: $name', expectLabels);
