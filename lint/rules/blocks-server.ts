import { type Block, blocksAround, type Loop, mayGoOnIn, variesIn } from '../../analysis/blocks';
import { sourcesOf } from '../../analysis/derivation';
import type { CommandUse, ComparisonUse } from '../../analysis/uses';
import { isUsually, NUMBER, numberConstant, type Operand, type Value } from '../../analysis/value';
import { cached } from '../../core/cached';
import { comparisonsIn, cursorOf, exitConditions, MAX_TESTS, mayBeCursor } from './loops';
import type { Rule, RuleContext } from './rule';

/** So many rounds take seconds. */
const NO_REAL_LIMIT = 1e6;
const BLOCKED = 'and no other client is served meanwhile.';
const ONE_PAGE = 'Scan one page in each call, and return the cursor.';

export const blocksServer: Rule = {
  id: 'blocks-server',
  severity: 'warning',
  summary: 'Work that grows with the data, or waiting, while no other client is served.',
  check(context) {
    const { uses, report } = context;
    const commandsIn = new Map<Loop, CommandUse[]>();
    const walksIn = new Map<Loop, Set<string | undefined>>();
    for (const use of uses.command) {
      const label = use.roles?.label;
      const { loops } = use.block;
      if (!use.isReachable || (loops.length === 0 && label !== 'KEYS' && !use.roles?.isScan)) continue;
      for (const loop of loops) if (isOpenEnded(loop)) cached(commandsIn, loop, () => []).push(use);
      if (label === 'KEYS')
        report(use.node, `KEYS goes through every key of the database, ${BLOCKED} Use SCAN, one page in each call.`);
      else if (use.roles?.isScan && scansToTheEnd(context, use, loops[0]))
        report(use.node, `This runs ${label} to its end, however much data there is, ${BLOCKED} ${ONE_PAGE}`);
      else if (loops.length > 0 && walksKey(use) && runsForEachItem(context, use)) {
        // The loop is the fault, however often it has this command.
        const labels = cached(walksIn, loops[0], () => new Set());
        if (labels.has(label)) continue;
        labels.add(label);
        const problem = `${label} goes through a whole key for each item of a reply of any length, ${BLOCKED}`;
        report(use.node, `${problem} Limit the loop, or read the key once before it.`);
      }
    }
    for (const call of uses.apiCall) {
      if (call.api === 'os.clock')
        for (const loop of call.block.loops.filter(isOpenEnded)) cached(commandsIn, loop, () => []);
    }
    for (const [loop, commands] of commandsIn) checkWaiting(context, loop, commands);
  },
};

function isOpenEnded({ node }: Loop): boolean {
  if (node.type !== 'ForNumericStatement') return node.type !== 'ForGenericStatement';
  const { end } = node;
  return end.type === 'NumericLiteral'
    ? end.value >= NO_REAL_LIMIT
    : end.type === 'MemberExpression' && end.identifier.name === 'huge';
}

/** Whether it runs in any number of rounds: no count ends the loop, and the loop goes on after it. */
function runsForEachItem(context: RuleContext, use: CommandUse): boolean {
  return blocksAround(use.block).some((block) => {
    const { loop } = block;
    if (!loop?.isOverAnyLength || !loop.goesRound || !mayGoOnIn(use, block)) return false;
    const own = 'condition' in loop.node ? loop.node.condition : undefined;
    const isCount = ({ value }: Operand): boolean =>
      value.kinds === NUMBER &&
      sourcesOf(value, (operator) => operator === '+' || operator === '-').some(
        (source) => source.derivation?.node === loop.node && source.kinds === NUMBER,
      );
    return !exitComparisons(context, loop).some(
      ({ left, right, whole }) => whole !== own && (isCount(left) || isCount(right)),
    );
  });
}

function walksKey({ roles, reply, words, match }: CommandUse): boolean {
  if (!roles || roles.walksKey) return roles !== undefined;
  if (reply.kind !== 'list' || !reply.unbounded || !/RANGE/.test(roles.label)) return false;
  const isByIndex =
    /^(L|Z|ZREV)RANGE$/.test(roles.label) && !match?.options.has('BYSCORE') && !match?.options.has('BYLEX');
  return isByIndex
    ? words[2].text === '0'
    : words.slice(2, 4).every(({ text }) => /^[-+](inf)?$|^inf$/i.test(text ?? ''));
}

/** The comparisons that can end a loop. Where a flag ends it, any of them may set that flag. */
function exitComparisons(context: RuleContext, loop: Loop): ComparisonUse[] {
  const all = comparisonsIn(context, loop);
  const hasFlag = exitConditions(context, loop).some(
    ({ node, value }) => node.type !== 'BooleanLiteral' && value.origin?.kind !== 'reply',
  );
  return hasFlag ? all : all.filter(({ whole }) => loop.exitTests.has(whole));
}

function isClock({ origin, derivation }: Value): boolean {
  return (origin?.kind === 'reply' && /^(TIME|P?TTL)$/.test(origin.command)) || derivation?.operator === 'os.clock';
}

function callAround(block: Block): Block | undefined {
  return blocksAround(block).find(({ kind }) => kind === 'call');
}

function comparisonsByCall({ uses }: RuleContext): Map<Block | undefined, ComparisonUse[]> {
  const byCall = new Map<Block | undefined, ComparisonUse[]>();
  for (const use of uses.comparison) cached(byCall, callAround(use.block), () => []).push(use);
  return byCall;
}

/** A function that calls itself for the next page, and counts nothing. */
function recursesToTheEnd({ shared }: RuleContext, scan: CommandUse): boolean {
  const call = callAround(scan.block);
  const tests = (call?.isRecursive && shared(comparisonsByCall).get(call)) || [];
  const sides = tests.slice(0, MAX_TESTS).map(({ left, right }) => [left.value, right.value]);
  const isOfCursor = (values: Value[]): boolean => values.some((value) => mayBeCursor(value, scan));
  return (
    sides.some(isOfCursor) &&
    sides.every((values) => isOfCursor(values) || values.some((value) => numberConstant(value) === 0))
  );
}

function scansToTheEnd(context: RuleContext, scan: CommandUse, loop: Loop | undefined): boolean {
  const cursor = cursorOf(scan);
  if (!cursor) return false;
  if (!loop || !mayBeCursor(cursor.value, scan)) return recursesToTheEnd(context, scan);
  // A count of rounds or of items, or the time that has passed.
  const isLimit = (value: Value): boolean =>
    !mayBeCursor(value, scan) &&
    sourcesOf(value).some((source) => {
      const { derivation } = source;
      const isCounter = derivation?.node === loop.node && (source.kinds & NUMBER) !== 0 && !mayBeCursor(source, scan);
      const isLength =
        derivation?.operator === '#' && derivation.operands[0].tables?.every((table) => !table.source) !== false;
      return isCounter || isLength || isClock(source);
    }) &&
    (value.kinds & NUMBER) !== 0;
  return (
    isOpenEnded(loop) &&
    !exitComparisons(context, loop).some(({ left, right }) => isLimit(left.value) || isLimit(right.value))
  );
}

/** A loop that only reads the same things again can end only through the clock, as no other client can write. */
function checkWaiting(context: RuleContext, loop: Loop, commands: CommandUse[]): void {
  const isWork = ({ command, roles, match, words, rest }: CommandUse): boolean => {
    if (!command || !roles || rest || roles.isScan || command.group === 'pubsub') return true;
    // Trying a lock again changes nothing while it is taken.
    const isTry = /setnx$/.test(command.name) || match?.options.has('NX');
    return (command.writes && !isTry) || words.some(({ value }) => variesIn(value, loop));
  };
  if (!loop.goesRound || commands.some(isWork)) return;
  const tested = [
    ...exitComparisons(context, loop).flatMap(({ left, right }) => [left, right]),
    ...exitConditions(context, loop),
  ].flatMap(({ value }) => sourcesOf(value));
  const isReadInLoop = ({ origin, derivation }: Value): boolean =>
    origin?.kind === 'reply' ? commands.some(({ node }) => node === origin.node) : derivation?.operator === 'os.clock';
  const reads = tested.filter(isReadInLoop);
  // With a count that moves on, the clock is a time limit on some work.
  const isCounted = tested.some(
    (value) => value.derivation?.node === loop.node && isUsually(value, NUMBER) && !sourcesOf(value).some(isReadInLoop),
  );
  if (reads.length === 0 || isCounted) return;
  const place =
    'condition' in loop.node
      ? loop.node.condition
      : { range: [loop.node.range[0], loop.node.range[0] + 'for'.length] as const };
  const problem = reads.some(isClock)
    ? `This loop waits for time to pass, ${BLOCKED}`
    : 'This loop waits for a key to change, but no other client can write while a script runs.';
  context.report(place, `${problem} Return, and let the application wait and call again.`);
}
