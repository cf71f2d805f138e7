import { constantOf } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { API, isAvailableAtLoad } from '../../core/lua/api';
import { isFunctionName, isScriptFlag, parseShebang, SCRIPT_FLAGS } from '../../core/script/shebang';
import { nearest } from './nearest';
import type { Rule, RuleContext } from './rule';

const isRegister = (name: string): boolean => name.endsWith('.register_function');

export const functionLibrary: Rule = {
  id: 'function-library',
  severity: 'error',
  summary: 'What a Function library may not do, and registering outside one.',
  needs: 'all-statements',
  check(context) {
    const { uses, report, bindings } = context;
    const registers = uses.api.filter(({ name }) => isRegister(name));
    if (!context.isLibrary) {
      for (const { node } of registers)
        report(node, 'Only a library can register functions. Start the file with `#!lua name=mylib`.');
      return;
    }
    for (const { node, assignment } of bindings.globals) {
      if (assignment || (node.name !== 'KEYS' && node.name !== 'ARGV')) continue;
      report(
        node,
        `A library has no \`${node.name}\`. A function gets its inputs as parameters: \`function(keys, args)\`.`,
      );
    }
    for (const { node, name, phase } of uses.api) {
      if (phase === 'callback' && isRegister(name))
        report(node, 'Functions can be registered only while the library loads.');
      const isLibraryMember = name.includes('.') && !/^(redis|server)\./.test(name) && node.type === 'MemberExpression';
      if (phase !== 'load' || !API.has(name) || isAvailableAtLoad(name) || isLibraryMember) continue;
      report(node, `\`${name}\` does not exist while a library loads. Use it inside a registered function.`);
    }
    checkRegistrations(context);
    const shebang = parseShebang(context.bytes);
    const firstLine = { range: [0, context.bytes.slice(0, shebang?.length).trimEnd().length] as const };
    if (shebang?.problem) report(firstLine, `Redis refuses this line: ${toText(shebang.problem)}.`);
    else if (!mayRegister(context)) {
      report(
        firstLine,
        'This library registers nothing, so Redis refuses it. Call `redis.register_function` at the top level.',
      );
    }
  },
};

/** A call in a function that nothing names cannot run. */
function mayRegister({ uses, bindings }: RuleContext): boolean {
  const unused = bindings.variables.filter(({ kind, reads }) => kind === 'function' && reads.length === 0);
  return uses.api.some(
    ({ name, node: { range } }) =>
      isRegister(name) &&
      !unused.some(({ statement }) => statement.range[0] <= range[0] && range[1] <= statement.range[1]),
  );
}

function checkRegistrations({ uses, report }: RuleContext): void {
  const names = new Set<string>();
  for (const { node, name, flags } of uses.registration) {
    const text = constantOf(name.value);
    if (typeof text === 'string' && !isFunctionName(text))
      report(name.node, "A function's name can hold only letters, digits and `_`.");
    if (typeof text === 'string' && names.has(text)) {
      report(name.node, `The function \`${toText(text)}\` is registered twice.`, { severity: 'warning' });
    }
    if (typeof text === 'string') names.add(text);
    for (const flag of flags) {
      const word = constantOf(flag);
      const guess = typeof word === 'string' && !isScriptFlag(word) && nearest(word, SCRIPT_FLAGS);
      if (guess) report(flag.origin?.node ?? node, `Redis has no flag '${toText(word)}'. Did you mean '${guess}'?`);
    }
  }
}
