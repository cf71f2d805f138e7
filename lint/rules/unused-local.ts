import { segmentAt } from '../../core/script/locations';
import { type Rule, replace } from './rule';

export const unusedLocal: Rule = {
  id: 'unused-local',
  severity: 'hint',
  summary: 'A local that is never read.',
  needs: 'all-uses',
  check(context) {
    const { bindings, chunk, script, report } = context;
    for (const { name, kind, declaration, reads, writes, owner, statement } of bindings.variables) {
      if (!declaration || (kind !== 'local' && kind !== 'function') || name.startsWith('_')) continue;
      // A function's calls of itself are no use of it.
      if (kind === 'local' ? reads.length > 0 : reads.some(({ range }) => range[0] >= statement.range[1])) continue;
      // What an include or a prelude declares is there for any script that wants it.
      if (owner === chunk && segmentAt(script, declaration.range[0])?.source.file !== script.file) continue;
      const fixes = [
        writes.length + reads.length === 0 && replace(declaration, `_${name}`, `Rename to _${name}`, false),
      ];
      report(declaration, `\`${name}\` is never ${kind === 'function' ? 'called' : 'read'}.`, { fixes });
    }
  },
};
