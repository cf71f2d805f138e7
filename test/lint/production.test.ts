import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { findHostScripts } from '../../core/hosts/hosts';
import { loadScript } from '../../core/script/load';
import type { Script } from '../../core/script/script';
import { lintScript } from '../../lint/lint-script';

const files = (pattern: string) =>
  globSync(pattern, { cwd: path.join(__dirname, '../../node_modules'), absolute: true });

/** Each place that has an error or a warning, as `file rule`. Both libraries compute keys on purpose. */
function faults(scripts: Script[]) {
  const findings = scripts.flatMap((script) => lintScript(script));
  const serious = findings.filter(({ severity, rule }) => severity !== 'hint' && rule !== 'undeclared-key');
  const byPlace = new Map(serious.map((finding) => [`${finding.range.file} ${finding.range.start}`, finding]));
  return [...byPlace.values()].map(({ range, rule }) => `${path.basename(range.file)} ${rule}`).sort();
}

test("bullmq's scripts get only true warnings", () => {
  // Timestamps are ordered as text, a score divided by 4096 is returned, and LREM runs for each job of a set.
  expect(faults(files('bullmq/dist/cjs/commands/*.lua').map((file) => loadScript(file)))).toEqual([
    'cleanList.lua string-number',
    'cleanSet.lua string-number',
    'moveStalledJobsToWait-9.lua blocks-server',
    'moveToActive-11.lua float-return',
    'removeJobFromAnyState.lua blocks-server',
  ]);
});

test("rate-limiter-flexible's strings get only true warnings", () => {
  const scripts = files('rate-limiter-flexible/lib/*.js').flatMap((file) =>
    findHostScripts(file, readFileSync(file, 'utf8')),
  );
  // One script compares a GET with nil, and so goes on to return an array that starts with nil.
  expect(faults(scripts)).toEqual(['RateLimiterValkeyGlide.js lossy-return', 'RateLimiterValkeyGlide.js nil-reply']);
});
