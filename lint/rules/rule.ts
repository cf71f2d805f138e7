import type { Node } from 'luaparse';
import type { Analysis } from '../../analysis/analyze';
import type { Bytes } from '../../core/bytes';
import type { Dialect } from '../../core/dialect/dialect';
import type { Called, HostUses } from '../../core/hosts/calls/call';
import type { Span } from '../../core/lua/syntax-tree';
import type { FileRange, Script } from '../../core/script/script';
import type { Contract } from '../calls/contract';
import type { Fix, LintOptions, Severity } from '../finding';

/** How much of an expression a message quotes. */
export const MAX_QUOTED = 40;

/** A fix in terms of the script's bytes. */
export interface RuleFix {
  title: string;
  certain: boolean;
  edits: [span: Span, text: Bytes][];
  /** The edits are within a string or the `#!` line, where no space may be added. */
  inString?: boolean;
}

export interface ReportOptions {
  /** Where this finding is more or less sure than the rule's usual one. */
  severity?: Severity;
  fixes?: (RuleFix | false | undefined)[];
}

/**
 * What a rule must see to be right: every statement, every use of a name, or every argument of the call that it reports
 * on. A missing include, or a hole that a host program fills in, may hide some.
 */
export type Need = 'all-statements' | 'all-uses' | 'all-arguments';

export interface RuleContext extends Analysis {
  script: Script;
  options: LintOptions;
  /** The server that the project names, if it names one. */
  target?: Dialect;
  /** For a rule of which only a part has a need. */
  has(need: Need): boolean;
  /** What several rules need, worked out once for each script. */
  shared<Result>(make: (context: RuleContext) => Result): Result;
  /** A node's source. */
  text(node: Node): Bytes;
  /** A node's source as a message shows it: short, and in backticks. */
  show(node: Node): string;
  /** Of several reports for one place, the first is kept. */
  report(place: { range: Span }, message: string, options?: ReportOptions): void;
}

/** For the rules about a host program's own code. */
export interface HostContext extends HostUses {
  options: LintOptions;
  contractOf(called: Called): Contract | undefined;
  /** The script's comments can silence it too: those for its file, and those for the line of `offset` in its bytes. */
  report(
    range: FileRange,
    message: string,
    options: { script: Script; offset?: number; severity?: Severity; fixes?: Fix[] },
  ): void;
}

export interface Rule {
  id: string;
  severity: Severity;
  summary: string;
  /** Without it, the rule is silent. */
  needs?: Need;
  /** None for a rule that needs no tree, which `lintScript` reports itself. */
  check?(context: RuleContext): void;
  checkHost?(context: HostContext): void;
}

/** A host program's code as a message shows it: short, and in backticks. */
export function showCode(code: string): string {
  const text = code
    .slice(0, 10 * MAX_QUOTED)
    .replace(/\s+/g, ' ')
    .replace(/^`|`$/g, '');
  return `\`${text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED - 3)}...` : text}\``;
}

/** The first use at each place that has a fault, and whether every use there has one. */
export function faultsIn<Use extends { node: Node }, Fault>(
  uses: Use[],
  faultOf: (use: Use) => Fault | undefined | false,
): { use: Use; fault: Fault; always: boolean }[] {
  const faulty: { use: Use; fault: Fault; always: boolean }[] = [];
  for (let at = 0; at < uses.length; at++) {
    const fault = faultOf(uses[at]);
    if (fault) faulty.push({ use: uses[at], fault, always: true });
  }
  if (faulty.length === 0) return faulty;
  const firsts = new Map<Node, (typeof faulty)[number]>();
  for (const found of faulty) if (!firsts.has(found.use.node)) firsts.set(found.use.node, found);
  const unsound = new Set(faulty.map(({ use }) => use));
  for (const use of uses) {
    const first = firsts.get(use.node);
    if (first && !unsound.has(use)) first.always = false;
  }
  return [...firsts.values()];
}

export function replace(node: { range: Span }, text: Bytes, title: string, certain: boolean): RuleFix {
  return { title, certain, edits: [[node.range, text]] };
}

export function wrap(
  { range }: { range: Span },
  before: string,
  after: string,
  title: string,
  certain: boolean,
): RuleFix {
  const edits: RuleFix['edits'] = [
    [[range[0], range[0]], before],
    [[range[1], range[1]], after],
  ];
  return { title, certain, edits: edits.filter(([, text]) => text !== '') };
}

/** Whether an operator or `.field` can be put beside the expression with no parentheses. */
export function isSimple({ type }: Node): boolean {
  return /^(Identifier|MemberExpression|IndexExpression|\w*CallExpression)$/.test(type);
}
