import path from 'node:path';
import { expect, test } from 'vitest';
import { type Coverage, linesOf } from '../../../runner/coverage/coverage';
import { addProjectScripts, readSources } from '../../../runner/coverage/project-coverage';
import { folderWith } from '../../support/cli';

const CALL = "return redis.call('GET', KEYS[1])";

test.each([
  [
    { 'a.lua': `--- @include "b"\n${CALL}`, 'b.lua': '\n\nlocal x = 1' },
    { 'a.lua': [2], 'b.lua': [3] },
  ],
  [
    { 'a.lua': `--- @include "b"\n${CALL}\nend`, 'b.lua': 'local x = 1\ndo' },
    { 'a.lua': [2], 'b.lua': [1] },
  ],
  [
    {
      '.redis-lua.json': JSON.stringify({ includes: [{ pattern: 'use\\("(\\w+)"\\)', path: '$1.lua' }] }),
      'a.lua': `use("b")\n${CALL}`,
      'b.lua': 'local x = 1',
    },
    { 'a.lua': [2], 'b.lua': [1] },
  ],
  [{ 'a.js': `\nconst ping = "${CALL}";` }, { 'a.js': [2] }],
])('scripts that never ran count with the lines that are sent (%#)', (files, expected) => {
  const { folder } = folderWith(files);
  const coverage: Coverage = new Map();
  addProjectScripts(coverage, [folder], readSources([folder]));
  const lines = [...coverage].map(([file, covered]) => [path.basename(file), linesOf(covered).map(({ line }) => line)]);
  expect(Object.fromEntries(lines)).toEqual(expected);
});
