import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundlePath } from '../core/bundle-path';

const PAGE = path.join(bundlePath('server'), '..', '..', 'docs', 'rules.md');

let pageLines: string[] | undefined;

/** The page that ships with us, and the index of a rule's heading in it, or -1. */
function findHeading(rule: string): { lines: string[]; at: number } {
  pageLines ??= existsSync(PAGE) ? readFileSync(PAGE, 'utf8').split(/\r?\n/) : [];
  return {
    lines: pageLines,
    at: pageLines.findIndex((text) => text.startsWith('#') && text.replace(/[#`\s]/g, '') === rule),
  };
}

/** A link to the rule's section. */
export function ruleLink(rule: string): string {
  // VS Code, which alone starts us with this option, opens a file at `#L12` but knows nothing of headings.
  const line = process.argv.includes('--node-ipc') ? findHeading(rule).at + 1 : 0;
  return `${pathToFileURL(PAGE).href}#${line > 0 ? `L${line}-` : ''}${rule}`;
}

/** The rule's section as Markdown, without the links, which lead nowhere outside the manual. */
export function ruleSection(rule: string): string | undefined {
  const { lines, at } = findHeading(rule);
  if (at < 0) return undefined;
  const [section] = lines
    .slice(at + 1)
    .join('\n')
    .split(/^#+ /m);
  return section.replace(/\[([^\]\n]+)\]\((?:[\w-]+\.md)?(?:#[\w-]+)?\)(?<!\(\))/g, '$1').trim();
}
