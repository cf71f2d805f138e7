import type { GlobalReference } from '../../analysis/bindings';
import { API } from '../../core/lua/api';
import { type Rule, type RuleFix, wrap } from './rule';

export const globalWrite: Rule = {
  id: 'global-write',
  severity: 'error',
  summary: "Writing a global, or a field of one of the sandbox's libraries.",
  needs: 'all-statements',
  check(context) {
    const { bindings, uses, report, chunk } = context;
    if (uses.libraryWrite.length === 0 && !bindings.globals.some(({ assignment }) => assignment)) return;
    const seen = new Set<string>();
    const topLevel = new Set(chunk.body);
    for (const reference of bindings.globals) {
      const { node, assignment } = reference;
      const isFirst = !seen.has(node.name);
      seen.add(node.name);
      if (!assignment) continue;
      const certain = isFirst && topLevel.has(assignment) && !API.has(node.name);
      const fixes = [isFirst && declareLocal(reference, certain)];
      report(
        node,
        `\`${node.name}\` is not a local, and Redis does not let a script write globals. Declare it with \`local\`.`,
        { fixes },
      );
    }
    for (const { node, library } of context.target?.readonlyGlobals === false ? [] : uses.libraryWrite) {
      report(node, `\`${library}\` is read-only in Redis. Keep your own values and functions in locals.`);
    }
  },
};

function declareLocal({ assignment }: GlobalReference, certain: boolean): RuleFix | undefined {
  if (!assignment || (assignment.type === 'AssignmentStatement' && assignment.variables.length > 1)) return undefined;
  return wrap(assignment, 'local ', '', 'Declare it as a local', certain);
}
