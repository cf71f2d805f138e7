// What a script asks of its callers, and what it may answer.
import type { Chunk, FunctionDeclaration, Node } from 'luaparse';
import { blocksAround } from '../../analysis/blocks';
import { alternativesOf, sourcesOf } from '../../analysis/derivation';
import { type CommandUse, type Contents, indicesRead } from '../../analysis/uses';
import { constantOf, numberConstant, type Operand, type Table, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { cached } from '../../core/cached';
import type { Called } from '../../core/hosts/calls/call';
import { contains, descendants, pathAt, type Span } from '../../core/lua/syntax-tree';
import { type InputList, inferSignature } from '../../core/script/signature';
import { contextFor } from '../lint-script';
import { isEquality } from '../rules/conditions';
import { optionalTest } from '../rules/input-mismatch';
import type { RuleContext } from '../rules/rule';
import { TIME_ARGUMENT } from '../rules/time-unit';
import { agreed, scaled, timeReader } from '../rules/time-values';
import type { Time, Unit } from '../rules/time-words';
import { namesGivenTo } from '../rules/values';
import { replyShapes } from './reply-shapes';

/** Enough for the scripts of all open files. */
const MAX_KEPT = 1000;
/** In a script with more functions and tests of inputs, every input counts as optional. This keeps the time linear. */
const MAX_SPANS = 500;
const MAX_TIME_DEPTH = 7;

/** One position of KEYS or ARGV. */
export interface Parameter {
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

export interface Parameters {
  parameters: Parameter[];
  /** It may take more, as with `#ARGV` or `unpack(KEYS)`. */
  variadic: boolean;
}

export interface Contract {
  keys: Parameters;
  args: Parameters;
  /** Such as `integer` or `nil`. */
  replies: string[];
}

/** A test of an input, and the part of the script that it decides. */
interface Mode {
  span: Span;
  statement: Node;
  sides: Span[];
}

interface TimedInput {
  input: Value;
  time: Time;
}

const KEEPS_NUMBER = /^(?:either|tonumber|tostring|math\.(?:floor|ceil|min|max))$/;

function isInput({ origin }: Value): boolean {
  return origin?.kind === 'keys' || origin?.kind === 'argv';
}

/** Each run that gets past a test goes through one of its sides. */
function sidesOf(statement: Node, [, end]: Span): Span[] {
  if (statement.type !== 'IfStatement') return [];
  const sides = statement.clauses.map(({ range }): Span => range);
  return statement.clauses.at(-1)?.type === 'ElseClause' ? sides : [...sides, [statement.range[1], end]];
}

/** The parts of a script that run only for some values of its inputs. A caller may leave out what only they read. */
function modesOf(context: RuleContext): Mode[] {
  const { uses, chunk, bytes } = context;
  const { keys, args } = entryOf(context);
  const isCount = ({ proofs }: Value): boolean =>
    [keys, args].some(({ filled }) => proofs.measure?.filled.includes(filled));
  const isGiven = ({ value }: Operand): boolean => isCount(value) || alternativesOf(value).some(isInput);
  const isFixed = ({ value }: Operand): boolean => constantOf(value) !== undefined;
  const tests = [
    ...uses.condition.filter((use) => !use.fallback && isGiven(use)).map(({ node }) => ({ node, isChoice: true })),
    ...uses.comparison
      .filter(({ left, right }) => (isGiven(left) && isFixed(right)) || (isFixed(left) && isGiven(right)))
      .map((use) => ({ node: use.node, isChoice: isEquality(use) })),
  ];
  const distinct = [...new Map(tests.map((test) => [test.node, test])).values()];
  return distinct.slice(0, MAX_SPANS + 1).map(({ node, isChoice }): Mode => {
    const path = pathAt(chunk, node.range[0]);
    const statement = path.findLast(({ type }) => /Statement$/.test(type) && type !== 'CallStatement') ?? chunk;
    // A test that is kept in a variable may guard anything after it, and so may one that can end the script.
    const leaves =
      statement.type !== 'IfStatement' ||
      (isChoice && /\breturn\b(?! *(?:redis\.error|\{ *err))/.test(bytes.slice(...statement.range)));
    const span: Span = [node.range[1], leaves && statement !== chunk ? bytes.length : statement.range[1]];
    return { span, statement, sides: sidesOf(statement, span) };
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
    // `ARGV[3] == 'force'` is a test, which nil passes safely.
    ...uses.comparison.flatMap((use) => {
      const sides = [use.left, use.right];
      return isEquality(use) && sides.some(({ value }) => constantOf(value) !== undefined) ? [] : sides;
    }),
    ...uses.encoded.flatMap(({ node, contents }) => within(node, contents)),
    ...uses.result.flatMap(({ values: { list }, contents }) =>
      list[0] ? [list[0], ...within(list[0].node, contents)] : [],
    ),
  ];
}

/** What a command's word says of the input that it is made from. */
function timesTaken(use: CommandUse): TimedInput[] {
  const at = use.roles?.time;
  const argument = at === undefined ? undefined : use.match?.values[at];
  const [, unixTime, wanted] = TIME_ARGUMENT.exec(argument?.name ?? '') ?? [];
  if (at === undefined || !wanted) return [];
  const why = `${argument?.token ?? use.roles?.label} takes ${unixTime ? `a Unix time in ${wanted}` : wanted}`;
  const time: Time = { unit: { name: wanted as Unit, why }, kind: { name: unixTime ? 'instant' : 'duration', why } };
  return timesOfInputs(use.words[at].value, time, 0);
}

/** Goes back from a value that must be this time to the inputs that it is made from. */
function timesOfInputs(value: Value, time: Time, depth: number): TimedInput[] {
  const { operator = '', operands = [] } = value.derivation ?? {};
  const within = (parts: Value[], inner: Time): TimedInput[] =>
    depth < MAX_TIME_DEPTH ? parts.flatMap((part) => timesOfInputs(part, inner, depth + 1)) : [];
  if (KEEPS_NUMBER.test(operator)) return within(operands, time);
  const [left, right] = operator === '*' && numberConstant(operands[0]) ? operands.toReversed() : operands;
  const known = right && numberConstant(right);
  // Of two terms, either may be the Unix time.
  if (operator === '+' || operator === '-') return within(operands, known === undefined ? { unit: time.unit } : time);
  if (!known || (operator !== '*' && operator !== '/')) return isInput(value) ? [{ input: value, time }] : [];
  const { unit, kind } = scaled(time, operator === '*' ? 1 / known : known);
  return within([left], { unit: unit && { ...unit, why: `the script takes it as ${unit.name}` }, kind });
}

/** What a command calls one of its words, where that says what the word means. */
function roleOf(use: CommandUse, at: number): string[] {
  const name = use.match?.values[at]?.name ?? '';
  const field = name === 'value' && use.match?.values[at - 1]?.name === 'field' ? use.words[at - 1].text : undefined;
  if (at === use.roles?.time) return ['ttl', 'expire', 'expiry', 'expiration', 'timeout'];
  return field ? [toText(field)] : /^(?:score|member|value)$/.test(name) ? [name] : [];
}

/** The parameters among some values. */
type ParameterFinder = (values: Value[]) => Parameter[];

/** The inputs that the script uses whatever the other inputs are. */
function usedAlways(context: RuleContext): Value[] {
  const { chunk, uses, shared } = context;
  const modes = modesOf(context);
  const functions = functionSpans(context);
  if (modes.length + functions.length > MAX_SPANS) return [];
  // We do not know which functions a table of handlers leads to.
  const hasModes = modes.length > 0 || uses.index.some(({ key }) => isInput(key.value));
  // With modes, a value that is one of several may come from a mode's own input.
  const isSure = (operator = ''): boolean => !hasModes || !/^(?:either|loop)$/.test(operator);
  const sidesSeen = new Map<string, Set<number>>();
  return shared(usesOfValues).flatMap(({ node, value, command }) => {
    const blocks = command ? blocksAround(command.block).filter((block) => block.node !== chunk) : [];
    const isInFunction = (hasModes || !command) && functions.some((span) => contains(span, node.range));
    if (isInFunction || blocks.some(({ kind }) => kind === 'protected')) return [];
    const inputs = sourcesOf(value, isSure).filter((source) => isInput(source) && isSure(source.derivation?.operator));
    const places = [node, ...blocks.map((block) => block.node)];
    const [mode, ...others] =
      inputs.length > 0 ? modes.filter(({ span }) => places.some(({ range }) => contains(span, range))) : [];
    if (!mode) return inputs;
    // An input that each side of one `if` uses is needed, whichever side runs.
    const side = mode.sides.findIndex((span) => contains(span, node.range));
    if (side < 0 || others.some(({ statement }) => statement !== mode.statement)) return [];
    const seenWith = ({ origin }: Value): Set<number> =>
      cached(
        sidesSeen,
        `${mode.statement.range} ${origin?.kind} ${origin && 'index' in origin && origin.index}`,
        () => new Set(),
      );
    return inputs.filter((input) => seenWith(input).add(side).size === mode.sides.length);
  });
}

/** Notes what locals and commands call each input. */
function addNames(context: RuleContext, parametersIn: ParameterFinder): void {
  const timeOf = timeReader(context);
  for (const { variable, value } of context.uses.naming) {
    const alternatives = alternativesOf(value);
    const [parameter, other] = parametersIn(alternatives);
    const isPlain = alternatives.every((source) => isInput(source) || constantOf(source) !== undefined);
    const isFirstName = variable.kind !== 'parameter' && namesGivenTo(context, value)[0] === variable;
    if (!parameter || other || !isPlain || !isFirstName) continue;
    if (!parameter.names.includes(variable.name)) parameter.names.push(variable.name);
    const { unit } = timeOf(value);
    parameter.time.unit ??= unit && { ...unit, why: `the script takes ${unit.name}, ${unit.why}` };
  }
  for (const use of context.uses.command)
    for (const [at, { value }] of use.words.entries())
      for (const parameter of parametersIn(alternativesOf(value)))
        parameter.roles = [...new Set([...parameter.roles, ...roleOf(use, at)])];
}

/** What the commands take counts for more than a name, where they agree. */
function addTimes({ uses }: RuleContext, parametersIn: ParameterFinder): void {
  const taken = new Map<Parameter, Time[]>();
  for (const { input, time } of uses.command.flatMap(timesTaken))
    for (const parameter of parametersIn([input])) cached(taken, parameter, () => []).push(time);
  for (const [parameter, times] of taken)
    parameter.time = { unit: agreed(times.map(({ unit }) => unit)), kind: agreed(times.map(({ kind }) => kind)) };
}

function parametersOf(
  context: RuleContext,
  table: Table,
  kind: 'keys' | 'argv',
  { names, variadic }: InputList,
): Parameters {
  const read = indicesRead(context, table);
  // The names in `local a, b = unpack(ARGV)` are read with no index in the text.
  let { length } = names;
  while (read.has(length + 1)) length++;
  const parameters = Array.from(
    { length },
    (_, at): Parameter => ({
      names: names[at] ? [names[at]] : [],
      roles: [],
      isRequired: false,
      isRead: read.has(at + 1),
      time: {},
    }),
  );
  const parametersIn: ParameterFinder = (values) =>
    values.flatMap(({ origin }) => (origin?.kind === kind && origin.index ? (parameters[origin.index - 1] ?? []) : []));
  // Statements that we cannot see may test any input.
  const used = new Set(context.has('all-statements') ? parametersIn(context.shared(usedAlways)) : []);
  const isTested = optionalTest(context, table);
  for (const [at, parameter] of parameters.entries()) parameter.isRequired = used.has(parameter) && !isTested(at + 1);
  addNames(context, parametersIn);
  addTimes(context, parametersIn);
  return { parameters, variadic };
}

/** Where a run starts: the script itself, or the one function of a library that was run. */
function entryOf({ uses, chunk, inputs }: RuleContext): {
  main: Chunk | FunctionDeclaration;
  keys: Table;
  args: Table;
} {
  const { callback, keys = inputs.KEYS, args = inputs.ARGV } = uses.registration.find((run) => run.keys) ?? {};
  return { main: callback?.callee.closure?.node ?? chunk, keys, args };
}

function functionSpans(context: RuleContext): Span[] {
  const { main } = entryOf(context);
  return descendants(context.chunk).flatMap((node) =>
    node.type === 'FunctionDeclaration' && node !== main ? [node.range] : [],
  );
}

function readContract({ script, functionName }: Called): Contract | null {
  const context = contextFor(script, functionName);
  if (!context || context.isLibrary !== (functionName !== undefined)) return null;
  const { main, keys, args } = entryOf(context);
  if (context.isLibrary && main === context.chunk) return null;
  const whole = inferSignature(script);
  const signature = whole.functions.find(({ name }) => name === functionName) ?? whole;
  return {
    keys: parametersOf(context, keys, 'keys', signature.keys),
    args: parametersOf(context, args, 'argv', signature.args),
    replies: replyShapes(context, main.body),
  };
}

const kept = new Map<string, Contract | null>();

/** There is none for a whole library, or a script that does not parse. It is worked out again only when the script changes. */
export function contractOf(called: Called): Contract | undefined {
  if (kept.size > MAX_KEPT) kept.clear();
  const { bytes, host, problems, parameters } = called.script;
  const key = `${called.functionName} ${host?.comment} ${parameters} ${problems.length} ${bytes}`;
  return cached(kept, key, () => readContract(called)) ?? undefined;
}
