import { variablesAt } from '../../analysis/bindings';
import { API, apiGlobals } from '../../core/lua/api';
import { nearest } from './nearest';
import { type Rule, replace } from './rule';
import { MISSING_GLOBALS } from './unavailable-api';

/** Each suggestion searches all the variables, so only this many names get one. */
const MAX_SUGGESTIONS = 50;
const OTHER_NAMES = new Map(
  Object.entries({ json: 'cjson', null: 'nil', None: 'nil', undefined: 'nil', args: 'ARGV', ARGS: 'ARGV' }),
);

export const undefinedGlobal: Rule = {
  id: 'undefined-global',
  severity: 'error',
  summary: 'Reading a name that is neither a local nor in the sandbox.',
  needs: 'all-statements',
  check(context) {
    const { bindings, report, isHole } = context;
    // Once the script assigns a name, the mistake is that global write.
    const assigned = new Set<string>();
    let locals: Set<string> | undefined;
    let suggestions = 0;
    for (const { node, assignment } of bindings.globals) {
      const { name } = node;
      if (assignment) assigned.add(name);
      if (API.has(name) || MISSING_GLOBALS.has(name) || assigned.has(name)) continue;
      const problem = `\`${name}\` is not defined, and Redis raises an error on reading it.`;
      locals ??= new Set(bindings.variables.map((variable) => variable.name));
      if (locals.has(name)) {
        report(node, `${problem} The local of that name is declared later, or in another block.`);
        continue;
      }
      const visible =
        suggestions++ < MAX_SUGGESTIONS
          ? [
              ...variablesAt(bindings, node.range[0]).filter(({ declaration }) => !declaration || !isHole(declaration)),
              ...apiGlobals(),
            ]
          : [];
      const guess =
        OTHER_NAMES.get(name) ??
        nearest(
          name,
          visible.map((candidate) => candidate.name),
        );
      const fixes = [guess !== undefined && replace(node, guess, `Change to ${guess}`, false)];
      report(node, guess ? `${problem} Did you mean \`${guess}\`?` : problem, { fixes });
    }
  },
};
