import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundlePath } from '../core/bundle-path';

const PAGE = path.join(bundlePath('server'), '..', '..', 'docs', 'rules.md');

/** VS Code, which alone starts us with this option, opens a file at `#L12` but knows nothing of headings. */
const LINES = process.argv.includes('--node-ipc') && existsSync(PAGE) ? readFileSync(PAGE, 'utf8').split(/\r?\n/) : [];

/** The rule's section of the page that ships with us. */
export function ruleLink(rule: string): string {
  const line = LINES.findIndex((text) => text.startsWith('#') && text.replace(/[#`\s]/g, '') === rule) + 1;
  return `${pathToFileURL(PAGE).href}#${line > 0 ? `L${line}-` : ''}${rule}`;
}
