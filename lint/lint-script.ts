import type { Node } from 'luaparse';
import { type Analysis, analyze } from '../analysis/analyze';
import { toText } from '../core/bytes';
import { parseTarget } from '../core/catalog/availability';
import type { SyntaxProblem } from '../core/lua/syntax-errors';
import { toFileRange } from '../core/script/locations';
import type { Script } from '../core/script/script';
import type { Finding, LintOptions } from './finding';
import { repairPlacer } from './fixes';
import { BYTE_ORDER_MARK_MESSAGE, byteOrderMark, REMOVE_BYTE_ORDER_MARK } from './rules/byte-order-mark';
import { type RuleContext, replace } from './rules/rule';
import { RULES } from './rules/rules';
import { syntax } from './rules/syntax';
import { readSuppressions } from './suppression';

/** How much of an expression a message quotes. */
const MAX_QUOTED = 40;

/** Every finding in a script, in the order of its bytes. Give `analysis` if you have it already. */
export function lintScript(
  script: Script,
  options: LintOptions = {},
  analysis: Analysis | { problem: SyntaxProblem } = analyze(script, false),
): Finding[] {
  const isSilenced = readSuppressions(script);
  const placeRepair = repairPlacer(script, 'problem' in analysis ? [] : analysis.bindings.variables);
  const found: [offset: number, finding: Finding][] = [];

  // The rules run one at a time, and share one context.
  let rule = syntax;
  const places = new Set<string>();
  const report: RuleContext['report'] = ({ range: [start, end] }, message, { severity, fixes = [] } = {}) => {
    const level = options.rules?.[rule.id];
    const place = `${rule.id} ${start} ${end}`;
    if (level === 'off' || places.has(place)) return;
    places.add(place);
    const range = toFileRange(script, start, end);
    if (isSilenced(rule.id, range.file, start)) return;
    const usable = fixes.flatMap((repair) => (repair && placeRepair(repair)) || []);
    found.push([start, { rule: rule.id, severity: level ?? severity ?? rule.severity, message, range, fixes: usable }]);
  };

  const level = options.rules?.[byteOrderMark.id] ?? byteOrderMark.severity;
  for (const file of script.byteOrderMarks) {
    if (level === 'off' || isSilenced(byteOrderMark.id, file)) continue;
    const range = { file, start: 0, end: 0 };
    found.push([
      0,
      {
        rule: byteOrderMark.id,
        severity: level,
        message: BYTE_ORDER_MARK_MESSAGE,
        range,
        fixes: [REMOVE_BYTE_ORDER_MARK],
      },
    ]);
  }
  if ('problem' in analysis) {
    const { span, message, replacement } = analysis.problem;
    const fixes = [
      replacement !== undefined && replace({ range: span }, replacement, `Change to ${replacement}`, true),
    ];
    report({ range: span }, message, { fixes });
  } else {
    const text = ({ range }: Node): string => script.bytes.slice(range[0], range[1]);
    const show = ({ range }: Node): string => {
      const isLong = range[1] - range[0] > MAX_QUOTED;
      const shown = toText(script.bytes.slice(range[0], isLong ? range[0] + MAX_QUOTED - 3 : range[1]));
      return `\`${shown.replace(/\s+/g, ' ')}${isLong ? '...' : ''}\``;
    };
    // The spread is last, so that V8 gives every script's context the same shape.
    const context = { script, options, target: parseTarget(options.target), text, show, report, ...analysis };
    for (rule of RULES) if (options.rules?.[rule.id] !== 'off') rule.check?.(context);
  }
  return found.sort((a, b) => a[0] - b[0]).map((entry) => entry[1]);
}
