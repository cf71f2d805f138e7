import { readFileSync } from 'node:fs';
import path from 'node:path';

/** Reads a file of test/cases, one JSON object a line. */
export function readCases(name: string) {
  const text = readFileSync(path.join(__dirname, '../cases', name), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
