import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bundlePath } from '../core/bundle-path';
import { splitWords } from '../core/quoting';
import { folderWith } from './support/cli';

const pages = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const read = (page: string) => readFileSync(page, 'utf8');

const transcripts = pages.flatMap((page) =>
  [...read(page).matchAll(/^```console\n(.*?)^```/gms)].flatMap(([, block]) =>
    block
      .split(/^\$ /m)
      .filter((entry) => entry.startsWith('redis-lua ') && !/^redis-lua serve(?!.* -- )/.test(entry))
      .map((entry) => ({
        page,
        cwd: block.match(/^\$ cd (.*)/)?.[1],
        command: entry.slice(0, entry.indexOf('\n')),
        output: entry.slice(entry.indexOf('\n') + 1),
      })),
  ),
);

test.each(transcripts)('$page: $command prints what is shown', ({ cwd, command, output }) => {
  // One file takes both streams, in the order that a terminal shows them.
  const screen = path.join(folderWith({}).folder, 'screen');
  const fd = openSync(screen, 'a');
  spawnSync(process.execPath, [bundlePath('cli'), ...(splitWords(command)?.slice(1) ?? [])], {
    cwd,
    stdio: ['ignore', fd, fd],
  });
  closeSync(fd);
  expect(read(screen)).toBe(output);
});

test.each(pages)('%s links only to files that exist', (page) => {
  const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, '');
  const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(path.join(path.dirname(page), target)))).toEqual([]);
});

test.each(pages)('%s links only to headings that exist', (page) => {
  const anchorsOf = (file: string) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...read(page).matchAll(/\]\(([\w/-]+\.md)?#([\w-]+)\)/g)].filter(
    ([, file, anchor]) => !anchorsOf(file ? path.join(path.dirname(page), file) : page).includes(anchor),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README lists every page', () => {
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('each option that a page names is one that the CLI has', () => {
  const help = (...args: string[]) =>
    spawnSync(process.execPath, [bundlePath('cli'), ...args, '--help'], { encoding: 'utf8' }).stdout;
  const shown = pages.flatMap((page) => [
    ...read(page).matchAll(/\bredis-lua (run|load|evalsha|kill|lint|test|serve)\b([^`\n|]*)/g),
  ]);
  const helps = new Map([...new Set(shown.map(([, name]) => name))].map((name) => [name, help(name)]));
  const options = shown.flatMap(([, name, rest]) =>
    (rest.split(' -- ')[0].match(/--[a-z-]+/g) ?? []).map((option) => [name, option]),
  );
  expect(options).not.toEqual([]);
  expect(options.filter(([name, option]) => !helps.get(name)?.includes(option))).toEqual([]);
});
