import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** The licence of each package that one of the bundled files belongs to. */
export function licenseText(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const sections = [...folders].map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(path.join(folder, file), 'utf8').trim() : `By ${author?.name ?? author}.`;
    return `${name} ${version} (${license})\n\n${text}\n`;
  });
  return sections.sort().join(`\n${'-'.repeat(80)}\n\n`);
}
