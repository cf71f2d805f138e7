import type { Node } from 'luaparse';
import type { PcallResult } from '../../analysis/value';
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
    const found: { node: Node; pcallResult: PcallResult; message: string }[] = [];
    const used = (node: Node, pcallResult: PcallResult, effect: string): void => {
      found.push({
        node,
        pcallResult,
        message: `When the command fails, ${show(node)} is \`{ err = '...' }\`${effect}. ${ADVICE}`,
      });
    };
    for (const { node, value, unchecked, operation } of uses.operation) {
      // Turning it into text is how an error is logged.
      if (unchecked && value.failure.pcallResult && (operation !== 'tostring' || !value.failure.pcallResult.checked))
        used(node, value.failure.pcallResult, '');
    }
    for (const { node, value } of uses.condition) {
      if (value.failure.pcallResult?.checked === false) used(node, value.failure.pcallResult, ', which counts as true');
    }
    for (const { left, right } of uses.comparison) {
      for (const { node, value } of [left, right])
        if (value.failure.pcallResult?.checked === false) used(node, value.failure.pcallResult, '');
    }
    found.sort((a, b) => a.node.range[0] - b.node.range[0]);
    const lost = uses.lostPcall.map(({ node, pcallResult, how }) => ({ node, pcallResult, message: LOST[how] }));
    const reported = new Set<PcallResult>();
    for (const { node, pcallResult, message } of [...lost, ...found]) {
      if (reported.has(pcallResult)) continue;
      reported.add(pcallResult);
      const callee = isCall(pcallResult.node) ? pcallResult.node.base : undefined;
      const name = callee?.type === 'MemberExpression' && text(callee.identifier) === 'pcall' && callee.identifier;
      report(node, message, {
        fixes: [name && message !== LOST.paired && replace(name, 'call', 'Use redis.call', false)],
      });
    }
  },
};
