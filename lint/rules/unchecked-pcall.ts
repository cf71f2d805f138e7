import type { Node } from 'luaparse';
import type { Attempt } from '../../analysis/value';
import { isCall } from '../../core/lua/syntax-tree';
import { type Rule, replace } from './rule';

const ADVICE = "Test `type(result) == 'table' and result.err`, or use `redis.call`.";
const LOST = {
  dropped: `The result of \`redis.pcall\` is dropped, so an error goes unnoticed. ${ADVICE}`,
  paired: `\`redis.pcall\` returns one value, the reply or \`{ err = '...' }\`, not \`ok, err\` as Lua's \`pcall\` does. ${ADVICE}`,
};

export const uncheckedPcall: Rule = {
  id: 'unchecked-pcall',
  severity: 'warning',
  summary: 'The result of `redis.pcall` dropped, used with no `.err` check, or taken as `ok, err`.',
  check({ uses, report, show, text, bytes }) {
    if (!bytes.includes('pcall')) return;
    const found: { node: Node; attempt: Attempt; message: string }[] = [];
    const used = (node: Node, attempt: Attempt, effect: string): void => {
      found.push({
        node,
        attempt,
        message: `When the command fails, ${show(node)} is \`{ err = '...' }\`${effect}. ${ADVICE}`,
      });
    };
    for (const { node, value, unchecked, operation } of uses.operation) {
      // Turning it into text is how an error is logged.
      if (unchecked && value.failure.attempt && (operation !== 'tostring' || !value.failure.attempt.checked))
        used(node, value.failure.attempt, '');
    }
    for (const { node, value } of uses.condition) {
      if (value.failure.attempt?.checked === false) used(node, value.failure.attempt, ', which counts as true');
    }
    for (const { left, right } of uses.comparison) {
      for (const { node, value } of [left, right])
        if (value.failure.attempt?.checked === false) used(node, value.failure.attempt, '');
    }
    found.sort((a, b) => a.node.range[0] - b.node.range[0]);
    const lost = uses.lostAttempt.map(({ node, attempt, how }) => ({ node, attempt, message: LOST[how] }));
    const reported = new Set<Attempt>();
    for (const { node, attempt, message } of [...lost, ...found]) {
      if (reported.has(attempt)) continue;
      reported.add(attempt);
      const callee = isCall(attempt.node) ? attempt.node.base : undefined;
      const name = callee?.type === 'MemberExpression' && text(callee.identifier) === 'pcall' && callee.identifier;
      report(node, message, {
        fixes: [name && message !== LOST.paired && replace(name, 'call', 'Use redis.call', false)],
      });
    }
  },
};
