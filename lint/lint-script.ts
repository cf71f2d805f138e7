import type { Node } from 'luaparse';
import { type Analysis, analyze } from '../analysis/analyze';
import { toBytes, toText } from '../core/bytes';
import { cached } from '../core/cached';
import { dialectOf } from '../core/dialect/dialect';
import { segmentAt, toFileRange } from '../core/script/locations';
import type { Script } from '../core/script/script';
import type { Finding, LintOptions } from './finding';
import { fixPlacer } from './fixes';
import { byteOrderMark, byteOrderMarkFinding } from './rules/byte-order-mark';
import { MAX_QUOTED, type Rule, type RuleContext, replace } from './rules/rule';
import { RULES } from './rules/rules';
import { syntax } from './rules/syntax';
import { readSuppressions } from './suppression';
import { knownText } from './unknown-text';

/** Every finding in a script, in the order of its bytes. */
export function lintScript(script: Script, options: LintOptions = {}): Finding[] {
  const isSilenced = readSuppressions(script);
  const isOn = ({ id }: Rule): boolean => options.rules?.[id] !== 'off';
  const analysis = analyze(script, false);
  const known = 'problem' in analysis ? undefined : knownText(script, analysis);
  const placeFix = fixPlacer(script, 'problem' in analysis ? [] : analysis.bindings.variables);
  const found: [offset: number, finding: Finding][] = [];

  // The rules run one at a time, and share one context.
  let rule = syntax;
  const places = new Set<string>();
  const report: RuleContext['report'] = ({ range: span }, message, { severity, fixes = [] } = {}) => {
    const level = options.rules?.[rule.id] ?? severity ?? rule.severity;
    const place = `${rule.id} ${span[0]} ${span[1]}`;
    if (level === 'off' || places.has(place) || known?.holdsAt(span, rule) === false) return;
    places.add(place);
    const range = toFileRange(script, span[0], span[1]);
    if (isSilenced(rule.id, range.file, span[0])) return;
    const usable = fixes.map((fix) => (fix ? placeFix(fix) : undefined)).filter((fix) => fix !== undefined);
    found.push([span[0], { rule: rule.id, severity: level, message, range, fixes: usable }]);
  };

  for (const problem of script.problems) found.push([0, { ...problem, rule: syntax.id, severity: 'error', fixes: [] }]);
  for (const problem of script.wrongCaseIncludes ?? [])
    found.push([0, { ...problem, rule: syntax.id, severity: 'warning', fixes: [] }]);
  for (const file of script.byteOrderMarks) {
    const level = options.rules?.[byteOrderMark.id] ?? byteOrderMark.severity;
    if (level !== 'off' && !isSilenced(byteOrderMark.id, file)) found.push([0, byteOrderMarkFinding(file, level)]);
  }
  if (!('problem' in analysis) && known) {
    const context = contextOf(script, analysis, { options, has: known.has, report });
    for (rule of RULES) if (isOn(rule) && (!rule.needs || known.has(rule.needs))) rule.check?.(context);
  } else if ('problem' in analysis && script.segments.every(({ kind }) => kind !== 'hole')) {
    // With a hole, the script may parse once that is filled in.
    const { span, message, replacement } = analysis.problem;
    const place = { range: span };
    report(place, message, { fixes: [!!replacement && replace(place, replacement, `Change to ${replacement}`, true)] });
  }
  return found.sort((a, b) => a[0] - b[0]).map((entry) => entry[1]);
}

/** What a rule would get, for a question about a script that parses. It reports nothing. */
export function contextFor(script: Script, functionName?: string): RuleContext | undefined {
  const analysis = analyze(script, false, functionName && toBytes(functionName));
  if ('problem' in analysis) return undefined;
  return contextOf(script, analysis, { options: {}, has: knownText(script, analysis).has, report: () => {} });
}

function contextOf(
  script: Script,
  analysis: Analysis,
  { options, has, report }: Pick<RuleContext, 'options' | 'has' | 'report'>,
): RuleContext {
  const text = ({ range }: Node): string => script.bytes.slice(range[0], range[1]);
  const show = ({ range: [start, end] }: Node): string => {
    const last = end - start > MAX_QUOTED ? start + MAX_QUOTED - 3 : end;
    let shown = '';
    for (let at = start; at < last; ) {
      const segment = segmentAt(script, at);
      const next = Math.min(last, Math.max(segment?.end ?? last, at + 1));
      shown += segment?.kind === 'hole' ? '...' : script.bytes.slice(at, next);
      at = next;
    }
    return `\`${toText(shown).replace(/\s+/g, ' ')}${last < end ? '...' : ''}\``;
  };
  const results = new Map<unknown, unknown>();
  const shared: RuleContext['shared'] = (make) => cached(results, make, () => make(context)) as never;
  // The spread is last, so that V8 gives every script's context the same shape.
  const context: RuleContext = {
    script,
    shared,
    options,
    target: options.target ? dialectOf(options.target) : undefined,
    has,
    text,
    show,
    report,
    ...analysis,
  };
  return context;
}
