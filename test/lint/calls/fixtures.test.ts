import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCases } from '../../support/recordings';
import { runs } from '../../support/runs';
import { lintProject } from './linting';

test.each(readCases('calls.jsonl'))('$id', async ({ rule, file, source, lines, project = {} }) => {
  const found = await lintProject({ [file]: source, '.redis-lua.json': JSON.stringify(project) });
  expect(found.map((report) => [report.rule, report.line])).toEqual(lines.map((line: number) => [rule, line]));
});

// `=== TITLE` starts a project, and `--- PATH` a file of it. `<<! TEXT` ends a line whose finding holds that text.
const MARK = / *<<! (.*)/;
const folder = path.join(__dirname, 'fixtures');
const projects = readdirSync(folder).flatMap((name) =>
  readFileSync(path.join(folder, name), 'utf8')
    .split(/^=== /m)
    .slice(1)
    .map((text) => {
      const [title, ...files] = text.split(/^--- /m);
      return { title: `${name}: ${title.trim()}`, files: files.map((file) => file.split('\n')) };
    }),
);

test.each(projects)('$title', async ({ files }) => {
  const expected = files.flatMap(([file, ...lines]) =>
    lines.flatMap(
      (line, at) =>
        MARK.exec(line)
          ?.slice(1)
          .map((text) => ({ place: `${file}:${at + 1}`, text })) ?? [],
    ),
  );
  // Redis reads a shebang up to the first LF.
  const hasShebang = files.flat().some((line) => line.includes('#!lua'));
  for (const lineEnd of hasShebang ? ['\n', '\r\n'] : ['\n', '\r\n', '\r']) {
    const found = await lintProject(
      Object.fromEntries(
        files.map(([file, ...lines]) => [file, lines.map((line) => line.replace(MARK, '')).join(lineEnd)]),
      ),
    );
    const shown = found.map(({ file, line, message }) => {
      const place = `${file}:${line}`;
      return `${place} ${expected.find((mark) => mark.place === place && message.includes(mark.text))?.text ?? message}`;
    });
    expect(shown.sort()).toEqual(expected.map(({ place, text }) => `${place} ${text}`).sort());
  }
});

test.each(['call-mismatch', 'pasted-value'])("the guide's examples of %s are wrong and right", async (id) => {
  const section = readFileSync('docs/rules.md', 'utf8').split(`\n## ${id}\n`)[1];
  const [wrong, right] = [...section.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
  const found = await lintProject({ 'wrong.js': wrong, 'right.js': right });
  expect(found.map(({ file, rule }) => [file, rule])).toEqual([['wrong.js', id]]);
});

test('a file that is half typed gives no crash', async () => {
  const files = projects.flatMap((project) => project.files.filter(([file]) => !/\.(lua|json|mod)$/.test(file)));
  const cuts = fc.tuple(fc.constantFrom(...files), fc.nat(), fc.nat(12));
  await fc.assert(
    fc.asyncProperty(cuts, async ([[file, ...lines], place, length]) => {
      const text = lines.map((line) => line.replace(MARK, '')).join('\n');
      const at = place % (text.length + 1);
      const typed = text.slice(0, at) + text.slice(at + length);
      for (const { range } of await lintProject({ [file]: typed })) expect(range.end).toBeLessThanOrEqual(typed.length);
    }),
    runs(150),
  );
});
