// What a script asks of its callers, and what it may answer.
import type { Node } from 'luaparse';
import { blocksAround } from '../../analysis/blocks';
import { alternativesOf, sourcesOf } from '../../analysis/derivation';
import { type CommandUse, type Contents, indicesRead } from '../../analysis/uses';
import { constantOf, numberConstant, type Operand, type Table, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { cached } from '../../core/cached';
import { contains, descendants, pathAt, type Span } from '../../core/lua/syntax-tree';
import type { Script } from '../../core/script/script';
import { inferSignature } from '../../core/script/signature';
import { contextFor } from '../lint-script';
import { isEquality } from '../rules/conditions';
import { optionalTest } from '../rules/input-mismatch';
import type { RuleContext } from '../rules/rule';
import { TIME_ARGUMENT } from '../rules/time-unit';
import { scaled, timeReader } from '../rules/time-values';
import type { Time, Unit } from '../rules/time-words';
import { namesGivenTo } from '../rules/values';
import { replyShapes } from './reply-shapes';

/** Enough for the scripts of all open files. */
const MAX_KEPT = 1000;

/** One position of KEYS or ARGV. */
export interface Slot {
  /** What the header or a local calls it. */
  names: string[];
  /** Where it has no name, what the commands that get it call it. */
  roles: string[];
  /** The script uses it with no test, whatever the other inputs are. */
  isRequired: boolean;
  isRead: boolean;
  /** Each `why` is a clause such as "EXPIRE takes seconds". */
  time: Time;
}

export interface Slots {
  slots: Slot[];
  /** It may take more, as with `#ARGV` or `unpack(KEYS)`. */
  variadic: boolean;
}

export interface Contract {
  keys: Slots;
  args: Slots;
  /** Such as `integer` or `nil`. */
  replies: string[];
}

const KEEPS_NUMBER = /^(?:either|tonumber|tostring|math\.(?:floor|ceil))$/;

function isInput({ origin }: Value): boolean {
  return origin?.kind === 'keys' || origin?.kind === 'argv';
}

/** The parts of a script that run only for some values of its inputs. A caller may leave out what only they read. */
function modeSpans({ uses, chunk, bytes }: RuleContext): Span[] {
  const isGiven = ({ value }: Operand): boolean => alternativesOf(value).some(isInput);
  const isFixed = ({ value }: Operand): boolean => constantOf(value) !== undefined;
  const tests = [
    ...uses.condition.filter((use) => !use.fallback && isGiven(use)).map(({ node }) => ({ node, isChoice: true })),
    ...uses.comparison
      .filter(({ left, right }) => (isGiven(left) && isFixed(right)) || (isFixed(left) && isGiven(right)))
      .map((use) => ({ node: use.node, isChoice: isEquality(use) })),
  ];
  return [...new Map(tests.map((test) => [test.node, test])).values()].map(({ node, isChoice }): Span => {
    const path = pathAt(chunk, node.range[0]);
    const statement = path.findLast(({ type }) => /Statement$/.test(type) && type !== 'CallStatement') ?? chunk;
    // A test that is kept in a variable may guard anything after it, and so may one that can end the script.
    const leaves =
      statement.type !== 'IfStatement' ||
      (isChoice && /\breturn\b(?! *(?:redis\.error|\{ *err))/.test(bytes.slice(...statement.range)));
    return [node.range[1], leaves && statement !== chunk ? bytes.length : statement.range[1]];
  });
}

/** Each place where a value must not be nil, or where nil makes the script do something else. */
function usesOfValues({ uses }: RuleContext): (Operand & { command?: CommandUse })[] {
  const itemsOf = ({ value, entries }: Contents): Value[] => [
    value,
    ...entries.flatMap(({ contents }) => itemsOf(contents)),
  ];
  const within = (node: Operand['node'], contents: Contents[]): Operand[] =>
    contents.flatMap(itemsOf).map((value) => ({ node, value }));
  return [
    ...uses.command.flatMap((command) =>
      command.isReachable ? command.words.map((word) => ({ ...word, command })) : [],
    ),
    ...uses.operation.filter(({ operation }) => !/^(?:tonumber|tostring|type|argument)$/.test(operation)),
    ...uses.comparison.flatMap(({ left, right }) => [left, right]),
    ...uses.result.flatMap(({ values: { list }, contents }) =>
      list[0] ? [list[0], ...within(list[0].node, contents)] : [],
    ),
  ];
}

/** What a command's word says of the input that it is made from. */
function timeTaken(use: CommandUse): { inputs: Value[]; time: Time } | undefined {
  const at = use.roles?.time;
  const argument = at === undefined ? undefined : use.match?.values[at];
  const [, unixTime, wanted] = TIME_ARGUMENT.exec(argument?.name ?? '') ?? [];
  if (at === undefined || !wanted) return undefined;
  const why = `${argument?.token ?? use.roles?.label} takes ${unixTime ? `a Unix time in ${wanted}` : wanted}`;
  let time: Time = { unit: { name: wanted as Unit, why }, kind: { name: unixTime ? 'instant' : 'duration', why } };
  let sources = sourcesOf(use.words[at].value, (operator) => KEEPS_NUMBER.test(operator));
  const { operator, operands: [left, right] = [] } = sources.at(-1)?.derivation ?? {};
  const factor = right && (operator === '*' || operator === '/') ? numberConstant(right) : undefined;
  if (factor) {
    const { unit, kind } = scaled(time, operator === '*' ? 1 / factor : factor);
    time = { unit: unit && { ...unit, why: `the script takes it as ${unit.name}` }, kind };
    sources = sourcesOf(left, (inner) => KEEPS_NUMBER.test(inner));
  }
  return { inputs: sources.filter(isInput), time };
}

/** What a command calls one of its words, where that says what the word means. */
function roleOf(use: CommandUse, at: number): string[] {
  const name = use.match?.values[at]?.name ?? '';
  const field = name === 'value' && use.match?.values[at - 1]?.name === 'field' ? use.words[at - 1].text : undefined;
  if (at === use.roles?.time) return ['ttl', 'expire', 'expiry', 'expiration', 'timeout'];
  return field ? [toText(field)] : /^(?:score|member|value)$/.test(name) ? [name] : [];
}

function slotsOf(context: RuleContext, table: Table, kind: 'keys' | 'argv', names: (string | undefined)[]): Slot[] {
  const { chunk, uses, shared } = context;
  const read = indicesRead(context, table);
  const slots = names.map(
    (name, at): Slot => ({
      names: name ? [name] : [],
      roles: [],
      isRequired: false,
      isRead: read.has(at + 1),
      time: {},
    }),
  );
  const slotsIn = (values: Value[]): Slot[] =>
    values.flatMap(({ origin }) => (origin?.kind === kind && origin.index ? (slots[origin.index - 1] ?? []) : []));
  const isTested = optionalTest(context, table);
  const modes = shared(modeSpans);
  const functions = shared(functionSpans);
  const isInMode = ({ range }: Node): boolean => modes.some((span) => contains(span, range));
  // We do not know which functions a table of handlers leads to.
  const hasModes = modes.length > 0 || uses.index.some(({ key }) => isInput(key.value));
  for (const { node, value, command } of shared(usesOfValues)) {
    for (const slot of slotsIn(alternativesOf(value))) {
      const at = command?.words.findIndex((word) => word.node === node) ?? -1;
      if (command && at >= 0) slot.roles.push(...roleOf(command, at));
      const isInFunction = functions.some((span) => contains(span, node.range));
      const isGuarded =
        isInMode(node) ||
        (isInFunction && (hasModes || !command)) ||
        (command &&
          blocksAround(command.block).some(
            (block) => block.node !== chunk && (block.kind === 'protected' || isInMode(block.node)),
          ));
      slot.isRequired ||= !isGuarded && !isTested(slots.indexOf(slot) + 1);
    }
  }
  const timeOf = timeReader(context);
  for (const { variable, value } of uses.naming) {
    const [slot, other] = slotsIn(alternativesOf(value));
    const isOwn = alternativesOf(value).every((source) => isInput(source) || constantOf(source) !== undefined);
    if (!slot || other || !isOwn || variable.kind === 'parameter' || namesGivenTo(context, value)[0] !== variable)
      continue;
    if (!slot.names.includes(variable.name)) slot.names.push(variable.name);
    const { unit } = timeOf(value);
    slot.time.unit ??= unit && { ...unit, why: `the script takes ${unit.name}, ${unit.why}` };
  }
  const taken = new Map<Slot, Time[]>();
  for (const { inputs, time } of uses.command.flatMap((use) => timeTaken(use) ?? []))
    for (const slot of slotsIn(inputs)) cached(taken, slot, () => []).push(time);
  for (const [slot, [first, ...others]] of taken) {
    const agree = others.every(({ unit, kind }) => unit?.name === first.unit?.name && kind?.name === first.kind?.name);
    slot.time = agree ? first : {};
  }
  return slots;
}

function functionSpans({ chunk }: RuleContext): Span[] {
  return descendants(chunk).flatMap(({ type, range }) => (type === 'FunctionDeclaration' ? [range] : []));
}

function readContract(script: Script): Contract | null {
  const context = contextFor(script);
  if (!context || context.isLibrary) return null;
  const { keys, args } = inferSignature(script);
  const contract = {
    keys: { slots: slotsOf(context, context.inputs.KEYS, 'keys', keys.names), variadic: keys.variadic },
    args: { slots: slotsOf(context, context.inputs.ARGV, 'argv', args.names), variadic: args.variadic },
    replies: replyShapes(context),
  };
  // What we cannot see may test any input.
  if (!context.has('all-statements'))
    for (const slot of [...contract.keys.slots, ...contract.args.slots]) slot.isRequired = false;
  return contract;
}

const kept = new Map<string, Contract | null>();

/** There is none for a library, or a script that does not parse. It is worked out again only when the script changes. */
export function contractOf(script: Script): Contract | undefined {
  if (kept.size > MAX_KEPT) kept.clear();
  const { bytes, host, problems } = script;
  return (
    cached(kept, `${host?.comment} ${host?.parameters} ${problems.length} ${bytes}`, () => readContract(script)) ??
    undefined
  );
}
