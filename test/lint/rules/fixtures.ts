import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const FOLDER = path.join(__dirname, 'fixtures');

/**
 * Model-labelled scripts, in one file for each rule. `-- case: NAME` starts a script, and `--!` ends each line on
 * which the rule must report. The next lines may be `-- project: JSON`, and `-- also: RULE, RULE` for the errors and
 * warnings that a script with no `--!` has earned from other rules.
 */
export const FIXTURES = readdirSync(FOLDER).flatMap((file) =>
  readFileSync(path.join(FOLDER, file), 'utf8')
    .split(/^-- case: /m)
    .slice(1)
    .map((text) => {
      const [name, ...lines] = text.split('\n');
      const take = (label: string) => (lines[0].startsWith(label) ? lines.shift()?.slice(label.length) : undefined);
      return {
        rule: path.basename(file, '.txt'),
        name,
        project: JSON.parse(take('-- project: ') ?? '{}'),
        also: take('-- also: ')?.split(', '),
        source: lines.map((line) => line.replace(/ --!$/, '')).join('\n'),
        lines: lines.flatMap((line, at) => (line.endsWith(' --!') ? [at + 1] : [])),
      };
    }),
);
